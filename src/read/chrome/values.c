#include "read/chrome/values.h"

#include "base/text.h"

#include <stdio.h>

enum { NANOSECONDS_IN_A_MICROSECOND = 1000 };

void values_write_time(struct json_writer *writer, int64_t time)
{
    /* The sign stands apart, since the whole part of -0.500 has none. */
    const char *sign = time < 0 ? "-" : "";
    long long whole = llabs(time) / NANOSECONDS_IN_A_MICROSECOND;
    long long thousandths = llabs(time) % NANOSECONDS_IN_A_MICROSECOND;
    char text[sizeof "-9223372036854775.807"];
    snprintf(text, sizeof text, "%s%lld.%03lld", sign, whole, thousandths);
    json_write_valid(writer, slice_of(text));
}

void values_write_identifier(struct json_writer *writer, struct slice text)
{
    int64_t number;
    if (decimal_integer(text, &number))
        json_write_integer(writer, number);
    else
        json_write_slice(writer, text);
}

/* Outside its strings, valid JSON has no other bytes this low than white space. */
static bool is_gap(char byte)
{
    return (unsigned char)byte <= ' ';
}

/* The place after the string that opens at `quote`. It is valid, so it does close. */
static const char *skip_string(const char *quote)
{
    const char *at = quote + 1;
    while (*at != '"') {
        if (*at == '\\')
            at++;
        at++;
    }
    return at + 1;
}

static const char *find_gap(const char *at, const char *end)
{
    while (at < end && !is_gap(*at)) {
        if (*at == '"')
            at = skip_string(at);
        else
            at++;
    }
    return at;
}

void values_append_compact(struct buffer *out, struct slice valid)
{
    const char *end = valid.data + valid.length;
    const char *at = valid.data;
    while (at < end) {
        const char *gap = find_gap(at, end);
        text_repair(out, slice_between(at, gap));
        at = gap;
        while (at < end && is_gap(*at))
            at++;
    }
}
