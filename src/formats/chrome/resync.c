/* In the samples, ^ marks the byte that is being judged, and \n is a line break.
 * tests/unit/formats/chrome/test_resync.c tries each of them. */
#include "formats/chrome/resync.h"

#include "base/text_match.h"
#include "formats/chrome/fields.h"

#include <string.h>

/* Where a brace seems to be. */
enum position {
    POSITION_INSIDE_EVENT,
    POSITION_BETWEEN_EVENTS,
    POSITION_UNCLEAR,
};

/* The place after the last byte before `at` that is not white space, or the start of the text. */
static const char *skip_space_backwards(const struct lookahead *ahead, const char *at)
{
    while (at > ahead->start && text_is_space(at[-1]))
        at--;
    return at;
}

/* What the text before a brace says of it. The rules are in the order of their weight. */
static enum position position_by_text_before(const struct lookahead *ahead, const char *brace)
{
    const char *gap = skip_space_backwards(ahead, brace);
    /* A brace with no text before it may well start an event. */
    if (gap == ahead->start)
        return POSITION_BETWEEN_EVENTS;

    /* A value or an item belongs to an event, however much it looks like one itself:
     *
     *     "args": {"ph": "X"}        "inputs": [{"ph": "X"}]
     *             ^                             ^                  */
    if (gap[-1] == ':' || gap[-1] == '[')
        return POSITION_INSIDE_EVENT;

    /* Most writers start a line with each event, and damage to the line before does not change that:
     *
     *     "name": "aten::a\n  {"ph": "X"
     *                         ^               */
    if (memchr(gap, '\n', (size_t)(brace - gap)))
        return POSITION_BETWEEN_EVENTS;

    /* A name that is JSON itself, written without escapes:
     *
     *     "name": "{"ph": "X"}, {
     *              ^                  */
    if (gap[-1] == '"')
        return POSITION_INSIDE_EVENT;

    /* On one line, an event follows the end of another, with or without its comma:
     *
     *     "ts": 1}, {"ph": "X"        "ts": 1}{"ph": "X"
     *               ^                         ^               */
    if (gap[-1] == ',')
        gap = skip_space_backwards(ahead, gap - 1);
    if (gap > ahead->start && gap[-1] == '}')
        return POSITION_BETWEEN_EVENTS;
    return POSITION_UNCLEAR;
}

/* POSITION_INSIDE_EVENT unless an object that could be an event opens at `at`. */
static enum position position_of(struct lookahead *ahead, const char *at)
{
    if (*at != '{')
        return POSITION_INSIDE_EVENT;

    /* An event starts with a key, and the braces in the name of a kernel do not:
     *
     *     "name": "f<{a}, {lambda()#1}>", "ph": "X"
     *                     ^                              */
    struct slice key;
    if (!lookahead_key(ahead, lookahead_skip_space(ahead, at + 1), &key))
        return POSITION_INSIDE_EVENT;

    /* Where the text before it says nothing, that key must be one that events have:
     *
     *     "name": "run {"lr": 1, "ph": 2}]
     *                  ^                       */
    enum position position = position_by_text_before(ahead, at);
    if (position == POSITION_UNCLEAR && field_of_event_key(key) == FIELD_NONE)
        return POSITION_INSIDE_EVENT;
    return position;
}

/* Returns false at the end of the text, and at the next brace that could open an event. That brace will get a
 * search of its own, so stopping there keeps all the searches together linear. */
static bool is_within_candidate(struct lookahead *ahead, const char *at)
{
    return lookahead_has(ahead, at) && position_of(ahead, at) == POSITION_INSIDE_EVENT;
}

static bool is_type_key(struct lookahead *ahead, const char *at)
{
    /* The first letter rules out most quotes, and saves reading a key at each. */
    if (*at != '"' || lookahead_peek(ahead, at + 1) != 'p')
        return false;
    struct slice key;
    return lookahead_key(ahead, at, &key) && slice_is(key, "ph");
}

/* Every event has a "ph", and other lists of objects, such as the devices in the header, have none:
 *
 *     {"id": 0}, {"id": 1}, {"ph": "X"
 *                ^                          */
static bool type_key_follows(struct lookahead *ahead, const char *brace)
{
    for (const char *at = brace + 1; is_within_candidate(ahead, at); at++) {
        if (is_type_key(ahead, at))
            return true;
    }
    return false;
}

/* Whether the brace at `closing` is followed by another event, or by the end of the list or text. */
static bool list_goes_on_after(struct lookahead *ahead, const char *closing)
{
    const char *next = lookahead_skip_separators(ahead, closing + 1);
    if (!lookahead_has(ahead, next))
        return true;
    return *next == '{' || *next == ']';
}

/* An object amid other text may be an event that was written over the end of another, or only part of a name.
 * What follows its closing brace tells them apart:
 *
 *     "dur": 1{"ph": "X", "args": {}}, {        "name": "log {"ph": "X"} twice"
 *             ^ an event                                     ^ none                */
static bool is_whole_event(struct lookahead *ahead, const char *brace)
{
    bool has_type = false;
    size_t depth = 1;
    for (const char *at = brace + 1; is_within_candidate(ahead, at); at++) {
        if (!has_type && is_type_key(ahead, at))
            has_type = true;
        if (*at == '{')
            depth++;
        else if (*at == '}')
            depth--;
        if (depth == 0)
            return list_goes_on_after(ahead, at) && has_type;
    }
    return false;
}

bool resync_is_event(struct lookahead *ahead, const char *at)
{
    switch (position_of(ahead, at)) {
    case POSITION_BETWEEN_EVENTS:
        return type_key_follows(ahead, at);
    case POSITION_UNCLEAR:
        return is_whole_event(ahead, at);
    case POSITION_INSIDE_EVENT:
        break;
    }
    return false;
}

const char *resync_next_event(struct lookahead *ahead, const char *from)
{
    for (const char *at = from; lookahead_has(ahead, at); at++) {
        if (*at == '{' && resync_is_event(ahead, at))
            return at;
    }
    return NULL;
}

bool resync_is_opening(struct lookahead *ahead, const char *at)
{
    if (*at != '[')
        return false;
    const char *first = lookahead_skip_space(ahead, at + 1);
    return lookahead_peek(ahead, first) == '{' && type_key_follows(ahead, first);
}

/* After the list comes the document's next key, its closing brace, nothing, or without a comma whatever was
 * appended to the file. A bracket that is followed by anything else is a stray one:
 *
 *     ], "traceName": "a"}        ]\n[{"ph": "X"        ], {"ph": "X"
 *     ^ closes                    ^ closes              ^ does not        */
bool resync_is_closing(struct lookahead *ahead, const char *at)
{
    const char *next = lookahead_skip_separators(ahead, at + 1);
    if (!lookahead_has(ahead, next))
        return true;
    if (*next == '[' || *next == '{')
        return !memchr(at, ',', (size_t)(next - at));
    return *next == '}' || *next == '"';
}

/* A whole document ends with a brace or a bracket. Any other text was cut, whatever brackets it holds:
 *
 *     "args": {"a": [{}], "b": 12        */
static bool ends_like_a_document(const struct lookahead *ahead)
{
    const char *end = skip_space_backwards(ahead, ahead->end);
    if (end == ahead->start)
        return false;
    return end[-1] == '}' || end[-1] == ']';
}

/* The list's bracket comes after an event's brace or a trailing comma, and one in an event after an item:
 *
 *     "Input Dims": [8], "ts": ?}]}
 *                     ^ no       ^ yes        */
static bool follows_an_event(const struct lookahead *ahead, const char *bracket)
{
    const char *gap = skip_space_backwards(ahead, bracket);
    if (gap == ahead->start)
        return false;
    return gap[-1] == '}' || gap[-1] == ',';
}

const char *resync_closing(struct lookahead *ahead)
{
    /* Reading stopped between two events, so this bracket is in none. */
    if (*ahead->start == ']')
        return ahead->start;
    if (!ends_like_a_document(ahead))
        return NULL;
    for (const char *at = ahead->start; at < ahead->end; at++) {
        if (*at != ']' || !follows_an_event(ahead, at) || !resync_is_closing(ahead, at))
            continue;
        /* With a "ph" still to come, the bracket lay in an event, and the text was cut after that:
         *
         *     "args": {"a": [{}]}, "ph": "X"}
         *                      ^                  */
        if (slice_holds(slice_between(at, ahead->end), "\"ph\""))
            return NULL;
        return at;
    }
    return NULL;
}
