#include "formats/chrome/values.h"

#include "base/text.h"
#include "json/members.h"
#include "json/parser.h"

#include <stdio.h>

enum { NANOSECONDS_IN_A_MICROSECOND = 1000 };

enum { HIGH_SURROGATES = 0xd800, LOW_SURROGATES = 0xdc00, AFTER_SURROGATES = 0xe000, ESCAPE_LENGTH = 6 };

void values_append_time(struct buffer *out, int64_t time)
{
    /* The sign stands apart, since the whole part of -0.500 has none. */
    if (time < 0)
        buffer_add_byte(out, '-');
    buffer_add_integer(out, llabs(time) / NANOSECONDS_IN_A_MICROSECOND);
    /* The leading 1 keeps the zeros, and then gives way to the point. */
    buffer_add_integer(out, NANOSECONDS_IN_A_MICROSECOND + llabs(time) % NANOSECONDS_IN_A_MICROSECOND);
    out->data[out->length - strlen(".000")] = '.';
}

void values_write_identifier(struct json_writer *writer, struct slice text)
{
    int64_t number;
    if (decimal_integer(text, &number))
        json_write_integer(writer, number);
    else
        json_write_slice(writer, text);
}

static const char *find_gap(const char *at, const char *end)
{
    while (at < end && !json_is_gap(*at)) {
        if (*at == '"')
            at = json_skip_string(at);
        else
            at++;
    }
    return at;
}

/* The UTF-16 unit of the escape \uXXXX at the start of valid JSON; 0 if something else starts there. */
static uint32_t escaped_unit(struct slice text)
{
    if (!slice_starts(text, "\\u"))
        return 0;
    char digits[] = {text.data[2], text.data[3], text.data[4], text.data[5], '\0'};
    return (uint32_t)strtoul(digits, NULL, 16);
}

static bool is_surrogate(uint32_t unit)
{
    return unit >= HIGH_SURROGATES && unit < AFTER_SURROGATES;
}

/* Appends the character for the surrogate that starts the text, and returns the length of its escapes. */
static size_t append_surrogates(struct buffer *out, struct slice text)
{
    struct slice rest = slice_after(text, ESCAPE_LENGTH);
    bool is_pair = escaped_unit(text) < LOW_SURROGATES && is_surrogate(escaped_unit(rest)) &&
                   escaped_unit(rest) >= LOW_SURROGATES;
    if (!is_pair) {
        buffer_add(out, "\xef\xbf\xbd"); /* U+FFFD */
        return ESCAPE_LENGTH;
    }
    char quoted[sizeof "\"\\ud83d\\ude00\""];
    snprintf(quoted, sizeof quoted, "\"%.*s\"", 2 * ESCAPE_LENGTH, text.data);
    struct buffer character = {0};
    json_unquote(slice_of(quoted), &character);
    buffer_add_slice(out, buffer_slice(&character));
    buffer_free(&character);
    return 2 * ESCAPE_LENGTH;
}

/* Perfetto refuses an escape such as \ud83d, which is how Python writes any emoji. */
static void append_without_surrogates(struct buffer *out, struct slice text)
{
    const char *end = text.data + text.length;
    const char *copied = text.data;
    const char *at = text.data;
    while ((at = memchr(at, '\\', (size_t)(end - at)))) {
        if (!is_surrogate(escaped_unit(slice_between(at, end)))) {
            at += strlen("\\n");
            continue;
        }
        text_repair(out, slice_between(copied, at));
        at += append_surrogates(out, slice_between(at, end));
        copied = at;
    }
    text_repair(out, slice_between(copied, end));
}

void values_append_compact(struct buffer *out, struct slice valid)
{
    const char *end = valid.data + valid.length;
    const char *at = valid.data;
    while (at < end) {
        const char *gap = find_gap(at, end);
        append_without_surrogates(out, slice_between(at, gap));
        at = gap;
        while (at < end && json_is_gap(*at))
            at++;
    }
}
