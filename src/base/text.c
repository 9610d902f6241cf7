#include "base/text.h"

#include "base/text_match.h"

#include <glib.h>
#include <string.h>

#define REPLACEMENT_UTF8 "\xef\xbf\xbd"
#define ELLIPSIS "..."

enum {
    REPLACEMENT = 0xfffd,
    FIRST_BEYOND_ASCII = 0x80,
    FILE_NAME_BYTES = 200, /* file systems allow 255 */
};

struct character {
    uint32_t code;
    struct slice bytes; /* always valid UTF-8 */
};

size_t text_decode(struct slice text, uint32_t *character)
{
    /* ASCII is the common case, and GLib would take NUL for the end of the text. */
    unsigned char first = (unsigned char)text.data[0];
    if (first < FIRST_BEYOND_ASCII) {
        *character = first;
        return 1;
    }
    gunichar code = g_utf8_get_char_validated(text.data, (gssize)text.length);
    if (!g_unichar_validate(code)) {
        *character = REPLACEMENT;
        return 0;
    }
    *character = code;
    return (size_t)g_unichar_to_utf8(code, NULL);
}

/* Returns the first character, and moves past it. NUL, or a byte that is not UTF-8, comes back as U+FFFD. */
static struct character next_character(struct slice *text)
{
    uint32_t code;
    size_t length = text_decode(*text, &code);
    if (length == 0 || code == 0) {
        *text = slice_after(*text, 1);
        return (struct character){.code = REPLACEMENT, .bytes = slice_of(REPLACEMENT_UTF8)};
    }
    struct slice bytes = {.data = text->data, .length = length};
    *text = slice_after(*text, length);
    return (struct character){.code = code, .bytes = bytes};
}

bool text_is_control(uint32_t character)
{
    if (character < ' ')
        return true;
    if (character < 0x7f)
        return false;
    bool steers_terminal = character < 0xa0;                           /* DEL and the C1 controls */
    bool breaks_line = character == 0x2028 || character == 0x2029;     /* line and paragraph separators */
    bool sets_direction = character >= 0x202a && character <= 0x202e;  /* embeddings and overrides */
    bool isolates = character >= 0x2066 && character <= 0x2069;        /* their newer form */
    bool is_noncharacter = character >= 0xfdd0 && character <= 0xfdef; /* for a program's own use */
    bool ends_plane = (character & 0xffff) >= 0xfffe;                  /* U+FFFE, U+FFFF, U+1FFFE, ... */
    return steers_terminal || breaks_line || sets_direction || isolates || is_noncharacter || ends_plane;
}

void text_repair(struct buffer *out, struct slice text)
{
    /* g_utf8_make_valid does the same, but in memory of its own, and aborts if it gets none. */
    while (text.length > 0) {
        const char *valid_end;
        bool valid = g_utf8_validate(text.data, (gssize)text.length, &valid_end);
        struct slice good = slice_between(text.data, valid_end);
        buffer_add_slice(out, good);
        if (valid)
            return;
        buffer_add(out, REPLACEMENT_UTF8);
        text = slice_after(text, good.length + 1);
    }
}

/* How many bytes at the start are printable ASCII. In most texts, all are. */
static size_t plain_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isprint(text[length]))
        length++;
    return length;
}

void text_printable(struct buffer *out, const char *text, bool ascii)
{
    size_t plain = plain_length(text);
    buffer_append(out, text, plain);
    struct slice rest = slice_of(text + plain);
    while (rest.length > 0) {
        struct character character = next_character(&rest);
        bool is_ascii = character.code < FIRST_BEYOND_ASCII;
        if (is_ascii && text_is_space((char)character.code))
            buffer_add(out, " ");
        else if (text_is_control(character.code) || (ascii && !is_ascii))
            buffer_add(out, "?");
        else
            buffer_add_slice(out, character.bytes);
    }
}

/* wcwidth would tie the layout to the locale. */
static size_t width_of(uint32_t character)
{
    if (character < FIRST_BEYOND_ASCII)
        return 1;
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

size_t text_width(const char *text)
{
    size_t width = plain_length(text);
    struct slice rest = slice_of(text + width);
    while (rest.length > 0) {
        struct character character = next_character(&rest);
        width += width_of(character.code);
    }
    return width;
}

/* Appends the text with dots in place of the columns from `gap_start` up to `gap_end`. */
static void add_with_gap(struct buffer *out, const char *text, size_t gap_start, size_t gap_end)
{
    size_t column = 0;
    bool has_dots = false;
    struct slice rest = slice_of(text);
    while (rest.length > 0) {
        struct character character = next_character(&rest);
        size_t next_column = column + width_of(character.code);
        if (next_column <= gap_start || column >= gap_end) {
            buffer_add_slice(out, character.bytes);
        } else if (!has_dots) {
            buffer_add(out, ELLIPSIS);
            has_dots = true;
        }
        column = next_column;
    }
}

/* Whether the text has a Python frame such as "some/long/path/model.py(12): forward", with or without its
 * line. The end of a frame matters most. */
static bool has_frame(const char *text)
{
    return strstr(text, ".py(") || strstr(text, ".py: ");
}

/* Returns the column of the first slash of a frame's path from `earliest` on, since half a folder's name
 * tells nothing. Without such a slash, it returns `earliest`. */
static size_t start_of_kept_frame(const char *text, size_t earliest)
{
    size_t column = 0;
    struct slice rest = slice_of(text);
    while (rest.length > 0) {
        if (column >= earliest && rest.data[0] == '/')
            return has_frame(rest.data) ? column : earliest;
        column += width_of(next_character(&rest).code);
    }
    return earliest;
}

void text_shorten(struct buffer *out, const char *text, size_t width)
{
    size_t whole = text_width(text);
    if (whole <= width) {
        buffer_add(out, text);
        return;
    }
    size_t kept = 0;
    if (width > strlen(ELLIPSIS))
        kept = width - strlen(ELLIPSIS);

    if (has_frame(text)) {
        add_with_gap(out, text, 0, start_of_kept_frame(text, whole - kept));
        return;
    }
    size_t head = kept / 2;
    size_t tail = kept - head;
    add_with_gap(out, text, head, whole - tail);
}

void text_file_name(struct buffer *out, const char *text)
{
    size_t start = out->length;
    struct slice rest = slice_of(text);

    /* ".name" would be hidden, and "-name" taken for an option. */
    if (text[0] == '.' || text[0] == '-') {
        buffer_add(out, "_");
        rest = slice_after(rest, 1);
    }
    while (rest.length > 0 && out->length - start < FILE_NAME_BYTES) {
        struct character character = next_character(&rest);
        uint32_t code = character.code;
        if (text_is_control(code) || code == '/' || code == '\\' || code == REPLACEMENT)
            buffer_add(out, "_");
        else
            buffer_add_slice(out, character.bytes);
    }
    if (out->length == start)
        buffer_add(out, "_");
}

void text_markup(struct buffer *out, const char *text)
{
    struct buffer printable = {0};
    text_printable(&printable, text, false);
    char *escaped = g_markup_escape_text(buffer_text(&printable), -1);
    buffer_add(out, escaped);
    g_free(escaped);
    buffer_free(&printable);
}

void text_shell_word(struct buffer *out, const char *text)
{
    if (text[0] != '\0' && text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./:")] == '\0') {
        buffer_add(out, text);
        return;
    }
    char *quoted = g_shell_quote(text);
    buffer_add(out, quoted);
    g_free(quoted);
}

void text_link_address(struct buffer *out, const char *path)
{
    char *address = g_uri_escape_string(path, "/", false);
    buffer_add(out, address);
    g_free(address);
}

void text_copy_fitting(char *out, size_t size, const char *text)
{
    g_strlcpy(out, text, size);
    const char *valid_end;
    g_utf8_validate(out, -1, &valid_end);
    out[valid_end - out] = '\0';
}
