/* members.h - finds the members of an object in text that is known to be valid JSON, without allocating.
 * Values are given as they are written. Time is linear in the text that is passed. */
#ifndef TRACEPEAK_JSON_MEMBERS_H
#define TRACEPEAK_JSON_MEMBERS_H

#include "base/buffer.h"

#include <stdbool.h>

struct json_member {
    struct slice key; /* with its quotes */
    struct slice value;
};

/* Moves `member`, which is zeroed at first, to the next one of `object`. Returns false after the last, and
 * for a value that is no object. */
bool json_next_member(struct slice object, struct json_member *member);

/* A string's contents, or a number; empty for any other value. The result is a part of `value`, or of `space`
 * if it had escapes. */
struct slice json_scalar_text(struct slice value, struct buffer *space);

/* The place after the string that opens at `quote`. */
static inline const char *json_skip_string(const char *quote)
{
    const char *at = quote + 1;
    while (*at != '"') {
        if (*at == '\\')
            at++;
        at++;
    }
    return at + 1;
}

/* Outside its strings, valid JSON has no other bytes this low than white space. */
static inline bool json_is_gap(char byte)
{
    return (unsigned char)byte <= ' ';
}

#endif
