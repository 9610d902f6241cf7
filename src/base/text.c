#include "base/text.h"

#include "base/alloc.h"

#include <fnmatch.h>

#define REPLACEMENT "\xef\xbf\xbd"

size_t text_decode(struct slice text, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf8   ? 0
                    : bytes[0] >= 0xf0 ? 4
                    : bytes[0] >= 0xe0 ? 3
                    : bytes[0] >= 0xc0 ? 2
                                       : 0;
    if (!length || length > text.length)
        return 0;
    uint32_t value = bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fu);
    }
    *character = value;
    return value < least[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff) ? 0 : length;
}

/* Takes one character off the front. A byte that is not UTF-8 comes back as U+FFFD. */
static struct slice take(struct slice *text, uint32_t *character)
{
    size_t length = text_decode(*text, character);
    struct slice taken = {text->data, length};
    if (!length || !*character) {
        taken = slice_of(REPLACEMENT);
        *character = 0xfffd;
        length = 1;
    }
    text->data += length;
    text->length -= length;
    return taken;
}

void text_repair(struct buffer *out, struct slice text)
{
    while (text.length) {
        size_t plain = 0;
        while (plain < text.length && (signed char)text.data[plain] > 0)
            plain++;
        buffer_append(out, text.data, plain);
        text = (struct slice){text.data + plain, text.length - plain};
        if (text.length) {
            uint32_t character;
            struct slice taken = take(&text, &character);
            buffer_append(out, taken.data, taken.length);
        }
    }
}

/* Includes the characters that break lines or reorder text, and those that XML forbids. */
bool text_is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069) || (c >= 0xfdd0 && c <= 0xfdef) || (c & 0xfffe) == 0xfffe;
}

void text_printable(struct buffer *out, const char *text, bool ascii)
{
    for (struct slice rest = slice_of(text); rest.length;) {
        uint32_t character;
        struct slice taken = take(&rest, &character);
        if (character < 0x80 && text_is_space((char)character))
            taken = slice_of(" ");
        else if (text_is_control(character) || (ascii && character >= 0x80))
            taken = slice_of("?");
        buffer_append(out, taken.data, taken.length);
    }
}

/* wcwidth would tie the layout to the locale; these ranges cover accents, East Asian text and emoji. */
static size_t width_of(uint32_t c)
{
    if ((c >= 0x300 && c <= 0x36f) || (c >= 0x200b && c <= 0x200f) || (c >= 0xfe00 && c <= 0xfe0f))
        return 0;
    bool wide = (c >= 0x1100 && c <= 0x115f) || (c >= 0x2e80 && c <= 0xa4cf) ||
                (c >= 0xac00 && c <= 0xd7a3) || (c >= 0xf900 && c <= 0xfaff) ||
                (c >= 0xff00 && c <= 0xff60) || (c >= 0x1f300 && c <= 0x3fffd);
    return wide ? 2 : 1;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (struct slice rest = slice_of(text); rest.length;) {
        uint32_t character;
        take(&rest, &character);
        width += width_of(character);
    }
    return width;
}

void text_shorten(struct buffer *out, const char *text, size_t width)
{
    size_t whole = text_width(text);
    if (whole <= width) {
        buffer_add(out, text);
        return;
    }
    /* Of a Python frame, the file, line and function at its end matter most. */
    size_t kept = width > 3 ? width - 3 : 0, head = strstr(text, ".py(") ? 0 : kept / 2,
           tail_start = whole - (kept - head);
    size_t column = 0;
    bool elided = false;
    for (struct slice rest = slice_of(text); rest.length;) {
        uint32_t character;
        struct slice taken = take(&rest, &character);
        if (column + width_of(character) <= head || column >= tail_start) {
            buffer_append(out, taken.data, taken.length);
        } else if (!elided) {
            buffer_add(out, "...");
            elided = true;
        }
        column += width_of(character);
    }
}

void text_json(struct buffer *out, struct slice text)
{
    buffer_add(out, "\"");
    while (text.length) {
        uint32_t character;
        struct slice taken = take(&text, &character);
        if (character == '"' || character == '\\')
            buffer_printf(out, "\\%c", (int)character);
        else if (character <= 0xffff && text_is_control(character))
            buffer_printf(out, "\\u%04x", character);
        else
            buffer_append(out, taken.data, taken.length);
    }
    buffer_add(out, "\"");
}

void text_file_name(struct buffer *out, const char *text)
{
    enum { LONGEST = 200 };
    size_t start = out->length;
    for (struct slice rest = slice_of(text); rest.length && out->length - start < LONGEST;) {
        uint32_t c;
        struct slice taken = take(&rest, &c);
        bool hides_or_flags = out->length == start && (c == '.' || c == '-');
        if (hides_or_flags || text_is_control(c) || c == '/' || c == '\\' || c == 0xfffd)
            taken = slice_of("_");
        buffer_append(out, taken.data, taken.length);
    }
    if (out->length == start)
        buffer_add(out, "_");
}

int text_compare_natural(const char *first, const char *second)
{
    return strverscmp(first, second);
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcasecmp(text + length - tail, suffix) == 0;
}

bool text_matches(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

size_t text_distance(const char *first, const char *second)
{
    enum { LONGEST = 40 };
    size_t rows = strnlen(first, LONGEST), columns = strnlen(second, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                best = MINIMUM(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MINIMUM(best, cost[i - 1][j - 1] + (first[i - 1] != second[j - 1]));
            }
            if (i > 1 && j > 1 && first[i - 1] == second[j - 2] && first[i - 2] == second[j - 1])
                best = MINIMUM(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

size_t text_mark_length(struct slice text)
{
    return slice_starts(text, "\xef\xbb\xbf") ? 3 : 0;
}

struct slice text_trim(struct slice text)
{
    while (text.length && text_is_space(text.data[0]))
        text = (struct slice){text.data + 1, text.length - 1};
    while (text.length && text_is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}
