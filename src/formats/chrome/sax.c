#include "formats/chrome/sax.h"

#include "base/buffer.h"

#include <stdbool.h>

/* The depths of an event's own members, and of those of its "args". */
enum { EVENT_DEPTH = 1, ARGS_DEPTH = 2 };

struct event_walk {
    struct fields *fields;
    struct field_space *space;
    bool in_args;        /* the event's latest key was "args" */
    enum field awaited;  /* the field whose value comes next or is open; else FIELD_NONE */
    int awaited_depth;   /* where that value stands */
    const char *opening; /* its first bracket, if it is an object or an array */
};

static void await_value(struct event_walk *walk, enum field field, int depth)
{
    walk->awaited = field;
    walk->awaited_depth = depth;
}

static bool is_awaited(const struct event_walk *walk, int depth)
{
    return walk->awaited != FIELD_NONE && depth == walk->awaited_depth;
}

static void set_awaited_field(struct event_walk *walk, struct slice value)
{
    fields_set(walk->fields, walk->awaited, value);
    walk->awaited = FIELD_NONE;
}

static void on_key(void *context, int depth, struct slice key)
{
    struct event_walk *walk = context;
    if (depth != EVENT_DEPTH) {
        if (walk->in_args)
            await_value(walk, field_of_args_key(key), ARGS_DEPTH);
        return;
    }

    enum field field = field_of_event_key(key);
    walk->in_args = field == FIELD_ARGS;
    if (walk->in_args) {
        /* A second "args" replaces the first as a whole. */
        walk->fields->present &= ~FIELDS_OF_ARGS;
        walk->awaited = FIELD_NONE;
    } else {
        await_value(walk, field, EVENT_DEPTH);
    }
}

static void on_scalar(void *context, int depth, struct slice text)
{
    struct event_walk *walk = context;
    if (!is_awaited(walk, depth))
        return;
    /* The text may lie in yajl's own memory, which the next string overwrites. */
    struct buffer *copy = &walk->space->text[walk->awaited];
    copy->length = 0;
    buffer_append(copy, text.data, text.length);
    set_awaited_field(walk, buffer_slice(copy));
}

static void on_open(void *context, int depth, const char *bracket)
{
    struct event_walk *walk = context;
    if (is_awaited(walk, depth))
        walk->opening = bracket;
}

static void on_close(void *context, int depth, const char *bracket)
{
    struct event_walk *walk = context;
    if (is_awaited(walk, depth))
        set_awaited_field(walk, slice_between(walk->opening, bracket + 1));
}

enum json_status sax_read_event(struct lookahead *ahead, struct fields *fields, struct field_space *space,
                                const char **stop)
{
    struct event_walk walk = {.fields = fields, .space = space, .awaited = FIELD_NONE};
    const struct json_visitor visitor = {
        .key = on_key,
        .scalar = on_scalar,
        .open = on_open,
        .close = on_close,
        .context = &walk,
        .deepest = ARGS_DEPTH,
    };
    fields->present = 0;
    return json_parse(ahead, &visitor, stop);
}
