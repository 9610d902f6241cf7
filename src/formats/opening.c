#include "formats/opening.h"

#include "json/lookahead.h"

static enum opening_kind kind_at_start(struct lookahead *ahead)
{
    if (ahead->start == ahead->end)
        return OPENING_BLANK;
    char first = *ahead->start;
    const char *after = lookahead_skip_separators(ahead, ahead->start + 1);
    char second = lookahead_peek(ahead, after);
    bool stands_alone = after == ahead->end;

    if (first == '{' && (second == '"' || second == '}' || stands_alone))
        return OPENING_OBJECT;
    if (first == '[' && (second == '{' || second == ']' || stands_alone))
        return OPENING_ARRAY_OF_OBJECTS;
    if (first == '[' && second == '[')
        return OPENING_ARRAY_OF_ARRAYS;
    return OPENING_OTHER;
}

struct opening opening_of(struct slice head)
{
    struct lookahead ahead = lookahead_of_whole(head);
    ahead.start = lookahead_skip_space(&ahead, ahead.start);
    return (struct opening){.kind = kind_at_start(&ahead), .text = slice_between(ahead.start, ahead.end)};
}
