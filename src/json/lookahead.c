#include "json/lookahead.h"

enum { LONGEST_KEY = 4096 };

struct lookahead lookahead_of(const struct read_buffer *tape)
{
    size_t held = read_buffer_held(tape);
    return (struct lookahead){tape->next, tape->next + MINIMUM(held, LARGEST_EVENT), false,
                              tape->ended && held <= LARGEST_EVENT};
}

bool lookahead_widen(struct lookahead *view, struct read_buffer *tape)
{
    if (!view->starved || tape->ended || read_buffer_held(tape) > LARGEST_EVENT)
        return false;
    read_buffer_more(tape);
    *view = lookahead_of(tape);
    return true;
}

const char *lookahead_skip_space(struct lookahead *view, const char *at)
{
    while (text_is_space(lookahead_peek(view, at)))
        at++;
    return at;
}

const char *lookahead_skip_separators(struct lookahead *view, const char *at)
{
    while (text_is_space(lookahead_peek(view, at)) || lookahead_peek(view, at) == ',')
        at++;
    return at;
}

const char *lookahead_key(struct lookahead *view, const char *at, struct slice *key)
{
    if (lookahead_peek(view, at) != '"')
        return NULL;
    const char *end = at + 1;
    for (char c; (c = lookahead_peek(view, end)) != '"'; end += c == '\\' ? 2 : 1)
        if ((unsigned char)c < ' ' || end - at > LONGEST_KEY)
            return NULL;
    *key = slice_between(at + 1, end);
    end = lookahead_skip_space(view, end + 1);
    return lookahead_peek(view, end) == ':' ? end + 1 : NULL;
}
