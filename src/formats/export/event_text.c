#include "formats/export/event_text.h"

#include "formats/chrome/values.h"
#include "json/writer.h"

#include <stdlib.h>

static struct buffer write_start(const struct trace *trace, struct event_head head)
{
    struct buffer start = {0};
    struct thread_name thread = trace_thread_name(trace, head.thread);
    struct json_writer *json = json_writer_new(&start, JSON_COMPACT);
    json_begin_object(json);
    json_write_text_member(json, "ph", (char[]){head.type, '\0'});
    json_write_text_member(json, "name", head.name);
    json_write_text(json, "pid");
    values_write_identifier(json, thread.process);
    json_write_text(json, "tid");
    values_write_identifier(json, thread.thread);
    json_writer_free(json);
    buffer_add(&start, ",\"ts\":");
    return start;
}

void event_text_begin(struct event_text *event, const struct trace *trace, struct event_head head)
{
    struct buffer *text = &event->text;
    text->length = 0;
    buffer_add_byte(text, head.type);
    buffer_append(text, &head.thread, sizeof head.thread);
    buffer_add(text, head.name);
    uint32_t number = names_add(&event->keys, buffer_slice(text));
    if (number == event->starts.count)
        *ARRAY_PUSH(event->starts) = write_start(trace, head);

    text->length = 0;
    buffer_add_slice(text, buffer_slice(&event->starts.items[number]));
    values_append_time(text, head.time);
}

void event_text_add_string(struct event_text *event, const char *key, const char *value)
{
    buffer_add(&event->text, key);
    struct json_writer *json = json_writer_new(&event->text, JSON_COMPACT);
    json_write_text(json, value);
    json_writer_free(json);
}

void event_text_free(struct event_text *event)
{
    ARRAY_EACH (start, event->starts)
        buffer_free(start);
    free(event->starts.items);
    names_free(&event->keys);
    buffer_free(&event->text);
}
