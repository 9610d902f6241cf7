#include "read/chrome/recover/resync.h"

#include "read/chrome/fields.h"

enum standing { STANDS_INSIDE, STANDS_ANYWHERE, STANDS_BETWEEN };

static const char *skip_space_backwards(const struct lookahead *view, const char *at)
{
    while (at > view->start && text_is_space(at[-1]))
        at--;
    return at;
}

/* What the text before a brace says of it. */
static enum standing standing_of(const struct lookahead *view, const char *brace)
{
    const char *at = skip_space_backwards(view, brace);
    if (at == view->start)
        return STANDS_BETWEEN;
    if (at[-1] == ':' || at[-1] == '[')
        return STANDS_INSIDE;
    if (memchr(at, '\n', (size_t)(brace - at)))
        return STANDS_BETWEEN;
    if (at[-1] == '"')
        return STANDS_INSIDE;
    if (at[-1] == ',')
        at = skip_space_backwards(view, at - 1);
    return at > view->start && at[-1] == '}' ? STANDS_BETWEEN : STANDS_ANYWHERE;
}

/* STANDS_INSIDE unless an object that could be an event opens at `at`. */
static enum standing head_at(struct lookahead *view, const char *at)
{
    struct slice key;
    if (*at != '{' || !lookahead_key(view, lookahead_skip_space(view, at + 1), &key))
        return STANDS_INSIDE;
    enum standing standing = standing_of(view, at);
    return standing == STANDS_ANYWHERE && field_of_event_key(key) == FIELD_NONE ? STANDS_INSIDE : standing;
}

bool resync_is_event(struct lookahead *view, const char *at)
{
    enum standing standing = head_at(view, at);
    if (standing == STANDS_INSIDE)
        return false;
    bool typed = false;
    size_t depth = 1;
    for (const char *p = at + 1; lookahead_has(view, p) && head_at(view, p) == STANDS_INSIDE; p++) {
        struct slice key;
        typed = typed || (*p == '"' && lookahead_peek(view, p + 1) == 'p' && lookahead_key(view, p, &key) &&
                          slice_is(key, "ph"));
        if (typed && standing == STANDS_BETWEEN)
            return true;
        /* An object amid other text may be part of a name, unless an event's surroundings follow it. */
        depth += *p == '{';
        if (*p == '}' && standing == STANDS_ANYWHERE && --depth == 0) {
            const char *next = lookahead_skip_separators(view, p + 1);
            return typed && (!lookahead_has(view, next) || *next == '{' || *next == ']');
        }
    }
    return false;
}

const char *resync_next_event(struct lookahead *view, const char *from)
{
    for (const char *at = from; lookahead_has(view, at); at++)
        if (*at == '{' && resync_is_event(view, at))
            return at;
    return NULL;
}

bool resync_is_closing(struct lookahead *view, const char *at)
{
    const char *next = lookahead_skip_separators(view, at + 1);
    return !lookahead_has(view, next) || *next == '}' || *next == '"';
}

const char *resync_closing(struct lookahead *view)
{
    if (*view->start == ']')
        return view->start;
    const char *last = skip_space_backwards(view, view->end);
    if (last == view->start || (last[-1] != '}' && last[-1] != ']'))
        return NULL;
    for (const char *at = view->start; at < view->end; at++) {
        if (*at != ']')
            continue;
        /* Unlike a bracket inside an event, it is not followed by the event's own end. */
        const char *before = skip_space_backwards(view, at);
        bool after_event = before > view->start && (before[-1] == '}' || before[-1] == ',');
        struct slice rest = slice_between(at, last);
        if (after_event && resync_is_closing(view, at))
            return slice_holds(rest, "\"ph\"") ? NULL : at;
    }
    return NULL;
}

uint64_t resync_count(struct slice text, const char *needle)
{
    uint64_t count = 0;
    const char *end = text.data + text.length;
    for (const char *at = text.data; (at = memmem(at, (size_t)(end - at), needle, strlen(needle))); at++)
        count++;
    return count;
}

uint64_t resync_count_memory(struct slice text)
{
    uint64_t by_name = resync_count(text, "\"[memory]\"") + resync_count(text, "\"[OutOfMemory]\"");
    uint64_t by_device = resync_count(text, "\"Device Type\""),
             by_total = resync_count(text, "\"Total Allocated\"");
    return MAXIMUM(by_name, MAXIMUM(by_device, by_total));
}

bool resync_is_hole(struct slice text, bool parsed)
{
    /* A name can hold control bytes, but no name holds an event's length of NULs. */
    enum { LONGEST_ZEROS = 64, MOST_CONTROLS = 12 };
    size_t zeros = 0, controls = 0;
    for (size_t i = 0; i < text.length; i++) {
        zeros = text.data[i] ? 0 : zeros + 1;
        controls += (unsigned char)text.data[i] < ' ' && !text_is_space(text.data[i]);
        if (zeros > LONGEST_ZEROS || (!parsed && controls > MOST_CONTROLS))
            return true;
    }
    return false;
}
