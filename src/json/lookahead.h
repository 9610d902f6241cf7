/* lookahead.h - looking ahead on a tape, with a result that does not depend on how the input was cut into
 * reads. A function that reaches the end of its view marks it starved. Its caller then widens the view and
 * calls it again, until the answer is settled, the text ends, or the limit of one event is reached. */
#ifndef TRACEPEAK_JSON_LOOKAHEAD_H
#define TRACEPEAK_JSON_LOOKAHEAD_H

#include "base/text.h"
#include "input/read_buffer.h"

enum { LARGEST_EVENT = 16 << 20, DEEPEST_NESTING = 1000 };

struct lookahead {
    const char *start, *end;
    bool starved;
    bool whole; /* the text ends at `end` */
};

struct lookahead lookahead_of(const struct read_buffer *tape);
/* Whether the view was starved and has become wider; if so, earlier pointers into it are stale. */
bool lookahead_widen(struct lookahead *view, struct read_buffer *tape);

static inline bool lookahead_has(struct lookahead *view, const char *at)
{
    view->starved |= at >= view->end;
    return at < view->end;
}

/* NUL past the end. */
static inline char lookahead_peek(struct lookahead *view, const char *at)
{
    if (!lookahead_has(view, at))
        return '\0';
    return *at;
}

const char *lookahead_skip_space(struct lookahead *view, const char *at);
/* White space and commas. */
const char *lookahead_skip_separators(struct lookahead *view, const char *at);
/* If `"KEY":` stands at `at`, gives the key and returns what follows the colon; else NULL. */
const char *lookahead_key(struct lookahead *view, const char *at, struct slice *key);

/* Moves the tape past any amount of white space and commas, and returns the number of commas. */
static inline size_t lookahead_pass_separators(struct read_buffer *tape)
{
    size_t commas = 0;
    for (;;) {
        const char *at = tape->next;
        const uint64_t separators =
            UINT64_C(1) << ' ' | UINT64_C(1) << ',' | 1 << '\n' | 1 << '\r' | 1 << '\t';
        for (; (unsigned char)*at <= ',' && (separators >> *at & 1); at++)
            commas += *at == ',';
        tape->next = at;
        if (at < tape->end || tape->ended)
            return commas;
        read_buffer_more(tape);
    }
}

#endif
