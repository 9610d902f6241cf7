/* lookahead.h - looks ahead in a read buffer, with a result that does not depend on how the input was cut
 * into reads. A function that reaches the end of a lookahead marks it as starved. Its caller then widens it
 * and asks again, until the answer is settled, the text ends, or the limit of one event is reached:
 *
 *     struct lookahead ahead = lookahead_of(input);
 *     do {
 *         value = lookahead_key(&ahead, ahead.start, &key);
 *     } while (lookahead_widen(&ahead, input));
 *
 * Each widening at least doubles the text, so all the rounds together cost about twice the last one. */
#ifndef TRACEPEAK_JSON_LOOKAHEAD_H
#define TRACEPEAK_JSON_LOOKAHEAD_H

#include "base/buffer.h"
#include "input/read_buffer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* No lookahead is wider than this many bytes. */
enum { LARGEST_EVENT = 16 << 20 };

/* Borrows its text. */
struct lookahead {
    const char *start;
    const char *end;
    bool starved; /* something at or past `end` was asked for */
    bool whole;   /* the text ends at `end` */
};

/* What `input` holds from its next byte on, up to LARGEST_EVENT bytes. Reads nothing. */
struct lookahead lookahead_of(const struct read_buffer *input);

/* A lookahead over a text that is all there. It is not for lookahead_widen. */
struct lookahead lookahead_of_whole(struct slice text);

/* If `ahead` is starved and can grow, reads more, starts it afresh and returns true.
 * Earlier pointers into the text are then stale. A failed read ends the text, and sticks in `input`. */
bool lookahead_widen(struct lookahead *ahead, struct read_buffer *input);

/* Whether the byte at `at` can be read. If not, `ahead` is starved. */
static inline bool lookahead_has(struct lookahead *ahead, const char *at)
{
    if (at < ahead->end)
        return true;
    ahead->starved = true;
    return false;
}

/* The byte at `at`. Past the end it is NUL, and `ahead` is starved. */
static inline char lookahead_peek(struct lookahead *ahead, const char *at)
{
    if (!lookahead_has(ahead, at))
        return '\0';
    return *at;
}

/* The first place at or after `at` that is not white space. It may be the end. */
const char *lookahead_skip_space(struct lookahead *ahead, const char *at);

/* The first place at or after `at` that is neither white space nor a comma. */
const char *lookahead_skip_separators(struct lookahead *ahead, const char *at);

/* If `"KEY":` stands at `at`, sets `key` to the text between the quotes, with its escapes as they are, and
 * returns the place after the colon. Returns NULL otherwise, and if the key holds a control byte or is longer
 * than 4 KiB. */
const char *lookahead_key(struct lookahead *ahead, const char *at, struct slice *key);

/* Whether the byte is white space or a comma. One test of a set of bits, since it runs between all events. */
static inline bool lookahead_is_separator(char byte)
{
    const uint64_t separators = UINT64_C(1) << ' ' | UINT64_C(1) << '\n' | UINT64_C(1) << '\r' |
                                UINT64_C(1) << '\t' | UINT64_C(1) << ',';
    return (unsigned char)byte <= ',' && (separators >> byte & 1);
}

/* Moves `input` past any amount of white space and commas, reading as needed, and returns the number of
 * commas. Afterwards `input` holds at least one byte, unless the text has ended. */
static inline size_t lookahead_pass_separators(struct read_buffer *input)
{
    size_t commas = 0;
    for (;;) {
        const char *at = input->next;
        /* The NUL after the buffer's text stops this. */
        while (lookahead_is_separator(*at)) {
            if (*at == ',')
                commas++;
            at++;
        }
        input->next = at;
        if (at < input->end || input->ended)
            return commas;
        read_buffer_more(input);
    }
}

/* Which JSON value a text starts with, judged by its first two tokens alone */

enum json_start_kind {
    JSON_START_BLANK,            /* nothing but white space */
    JSON_START_OBJECT,           /* {"a    {}    { and no more */
    JSON_START_ARRAY_OF_OBJECTS, /* [{     []    [ and no more */
    JSON_START_ARRAY_OF_ARRAYS,  /* [[ */
    JSON_START_OTHER,            /* such as the log line "[12:00:01] loading" */
};

struct json_start {
    enum json_start_kind kind;
    struct slice text; /* the rest of the head, from its first token on */
};

/* `head` is the start of a text. Stray commas between the two tokens are passed over. */
struct json_start lookahead_json_start(struct slice head);

#endif
