#include "json/lookahead.h"

enum { LONGEST_KEY = 4096 };

struct view view_of(const struct tape *tape)
{
    size_t held = tape_held(tape);
    return (struct view){tape->next, tape->next + MINIMUM(held, LARGEST_EVENT), false,
                         tape->ended && held <= LARGEST_EVENT};
}

bool view_widen(struct view *view, struct tape *tape)
{
    if (!view->starved || tape->ended || tape_held(tape) > LARGEST_EVENT)
        return false;
    tape_more(tape);
    *view = view_of(tape);
    return true;
}

const char *view_skip_space(struct view *view, const char *at)
{
    while (text_is_space(view_peek(view, at)))
        at++;
    return at;
}

const char *view_skip_separators(struct view *view, const char *at)
{
    while (text_is_space(view_peek(view, at)) || view_peek(view, at) == ',')
        at++;
    return at;
}

const char *view_key(struct view *view, const char *at, struct slice *key)
{
    if (view_peek(view, at) != '"')
        return NULL;
    const char *end = at + 1;
    for (char c; (c = view_peek(view, end)) != '"'; end += c == '\\' ? 2 : 1)
        if ((unsigned char)c < ' ' || end - at > LONGEST_KEY)
            return NULL;
    *key = slice_between(at + 1, end);
    end = view_skip_space(view, end + 1);
    return view_peek(view, end) == ':' ? end + 1 : NULL;
}
