#include "json/lookahead.h"

#include "base/order.h"
#include "base/text_match.h"

/* This limit keeps a search for keys in damaged text from running on at each stray quote. */
enum { LONGEST_KEY = 4096 };

struct lookahead lookahead_of(const struct read_buffer *input)
{
    size_t held = read_buffer_held(input);
    return (struct lookahead){
        .start = input->next,
        .end = input->next + MINIMUM(held, LARGEST_EVENT),
        .whole = input->ended && held <= LARGEST_EVENT,
    };
}

struct lookahead lookahead_of_whole(struct slice text)
{
    return (struct lookahead){.start = text.data, .end = text.data + text.length, .whole = true};
}

bool lookahead_widen(struct lookahead *ahead, struct read_buffer *input)
{
    if (!ahead->starved)
        return false;
    if (input->ended || read_buffer_held(input) > LARGEST_EVENT)
        return false;
    read_buffer_more(input);
    *ahead = lookahead_of(input);
    return true;
}

const char *lookahead_skip_space(struct lookahead *ahead, const char *at)
{
    while (text_is_space(lookahead_peek(ahead, at)))
        at++;
    return at;
}

const char *lookahead_skip_separators(struct lookahead *ahead, const char *at)
{
    while (lookahead_is_separator(lookahead_peek(ahead, at)))
        at++;
    return at;
}

/* Returns NULL if the string at `opening` cannot be a key. */
static const char *find_closing_quote(struct lookahead *ahead, const char *opening)
{
    const char *at = opening + 1;
    for (;;) {
        char byte = lookahead_peek(ahead, at);
        if (byte == '"')
            return at;
        /* The end of the lookahead reads as NUL, and so ends the search here too. */
        if ((unsigned char)byte < ' ' || at - opening > LONGEST_KEY)
            return NULL;
        if (byte == '\\')
            at++;
        at++;
    }
}

const char *lookahead_key(struct lookahead *ahead, const char *at, struct slice *key)
{
    if (lookahead_peek(ahead, at) != '"')
        return NULL;
    const char *closing = find_closing_quote(ahead, at);
    if (!closing)
        return NULL;
    *key = slice_between(at + 1, closing);
    const char *colon = lookahead_skip_space(ahead, closing + 1);
    if (lookahead_peek(ahead, colon) != ':')
        return NULL;
    return colon + 1;
}

/* Which JSON value a text starts with, judged by its first two tokens alone */

static enum json_start_kind kind_at_start(struct lookahead *ahead)
{
    if (ahead->start == ahead->end)
        return JSON_START_BLANK;
    char first = *ahead->start;
    const char *after = lookahead_skip_separators(ahead, ahead->start + 1);
    char second = lookahead_peek(ahead, after);
    bool stands_alone = after == ahead->end;

    if (first == '{' && (second == '"' || second == '}' || stands_alone))
        return JSON_START_OBJECT;
    if (first == '[' && (second == '{' || second == ']' || stands_alone))
        return JSON_START_ARRAY_OF_OBJECTS;
    if (first == '[' && second == '[')
        return JSON_START_ARRAY_OF_ARRAYS;
    return JSON_START_OTHER;
}

struct json_start lookahead_json_start(struct slice head)
{
    struct lookahead ahead = lookahead_of_whole(head);
    ahead.start = lookahead_skip_space(&ahead, ahead.start);
    return (struct json_start){.kind = kind_at_start(&ahead), .text = slice_between(ahead.start, ahead.end)};
}
