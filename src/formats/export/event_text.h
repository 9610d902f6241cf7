/* event_text.h - puts the JSON of one event together. An export has millions, which yajl's generator would
 * take five times as long for. What they start with is written through it once, and then kept. */
#ifndef TRACEPEAK_FORMATS_EXPORT_EVENT_TEXT_H
#define TRACEPEAK_FORMATS_EXPORT_EVENT_TEXT_H

#include "base/buffer.h"
#include "model/trace.h"

/* Every event has these members. */
struct event_head {
    char type;
    const char *name;
    uint32_t thread;
    int64_t time;
};

/* Empty when zeroed. Callers append an event's other members to `text`. */
struct event_text {
    struct buffer text;
    struct names keys;           /* of each type, thread and name */
    ARRAY(struct buffer) starts; /* by the number of the key */
};

/* Replaces the text by that of an open object with those members. All calls are for one trace. */
void event_text_begin(struct event_text *event, const struct trace *trace, struct event_head head);

/* Each appends `key`, which has its comma, quotes and colon, and then the value. */
void event_text_add_string(struct event_text *event, const char *key, const char *value);

static inline void event_text_add_integer(struct event_text *event, const char *key, int64_t value)
{
    buffer_add_slice(&event->text, slice_of(key));
    buffer_add_integer(&event->text, value);
}

void event_text_free(struct event_text *event);

#endif
