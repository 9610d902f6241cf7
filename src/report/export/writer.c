#include "report/export/writer.h"

#include "base/buffer.h"
#include "base/unknown.h"
#include "model/trace.h"
#include "read/chrome/annex.h"
#include "read/chrome/events/categories.h"
#include "read/chrome/header.h"
#include "read/chrome/values.h"

#include <string.h>

#define COUNTER_SUFFIX " memory"

/* What every event has. */
struct event_head {
    const char *type;
    const char *name;
    uint32_t thread;
    int64_t time;
};

/* The events keep their raw totals, so a reader needs the cycles to give them the same levels. */
static void write_mark(struct trace_writer *writer, const struct export_request *request)
{
    cycle_list cycles = {0};
    ARRAY_EACH (cycle, request->trace->cycles)
        if (export_holds_cycle(request, cycle))
            *ARRAY_PUSH(cycles) = *cycle;
    header_write_export_mark(writer->json, trace_is_complete(writer->trace), &cycles);
    free(cycles.items);
}

void trace_writer_open(struct trace_writer *writer, const struct export_request *request)
{
    writer->trace = request->trace;
    export_sink_open(&writer->sink, request);
    writer->json = json_writer_new(&writer->sink.text, JSON_COMPACT);

    json_begin_object(writer->json);
    write_mark(writer, request);
    annex_write_header(writer->trace, writer->json);
    json_break_line(writer->json, 0);
    json_write_text(writer->json, "traceEvents");
    json_begin_array(writer->json);
}

void trace_writer_close(struct trace_writer *writer)
{
    json_break_line(writer->json, 0);
    json_end_array(writer->json);
    json_end_object(writer->json);
    json_writer_free(writer->json);
    buffer_add(&writer->sink.text, "\n");
    export_sink_close(&writer->sink);
}

/* Leaves the event's object open. */
static void begin_event(struct trace_writer *writer, struct event_head head)
{
    struct json_writer *json = writer->json;
    struct thread_name thread = trace_thread_name(writer->trace, head.thread);
    json_break_line(json, 0);
    json_begin_object(json);
    json_write_text_member(json, "ph", head.type);
    json_write_text_member(json, "name", head.name);
    json_write_text(json, "pid");
    values_write_identifier(json, thread.process);
    json_write_text(json, "tid");
    values_write_identifier(json, thread.thread);
    json_write_text(json, "ts");
    values_write_time(json, head.time);
}

static void begin_span(struct trace_writer *writer, const struct record *span, const char *type, int64_t time)
{
    begin_event(writer, (struct event_head){
                            .type = type,
                            .name = trace_span_name(writer->trace, span),
                            .thread = span->thread,
                            .time = time,
                        });
    const char *category = categories_name(span);
    if (category)
        json_write_text_member(writer->json, "cat", category);
}

void trace_writer_add_span(struct trace_writer *writer, const struct record *span)
{
    begin_span(writer, span, "X", span->time);
    json_write_text(writer->json, "dur");
    values_write_time(writer->json, span->span.end - span->time);
    json_end_object(writer->json);
}

void trace_writer_add_span_start(struct trace_writer *writer, const struct record *span)
{
    begin_span(writer, span, "B", span->time);
    json_end_object(writer->json);
}

void trace_writer_add_span_end(struct trace_writer *writer, const struct record *span)
{
    begin_span(writer, span, "E", span->span.end);
    json_end_object(writer->json);
}

void trace_writer_add_memory_event(struct trace_writer *writer, const struct record *event)
{
    struct json_writer *json = writer->json;
    begin_event(writer, (struct event_head){
                            .type = "i",
                            .name = event->kind == RECORD_FAILURE ? "[OutOfMemory]" : "[memory]",
                            .thread = trace_thread_of(writer->trace, event),
                            .time = event->time,
                        });
    json_write_text_member(json, "cat", "cpu_instant_event");
    json_write_text_member(json, "s", "t"); /* the scope of the instant is its thread */

    struct device_key device = writer->trace->devices.items[event->device].key;
    if (device_is_shared(device))
        device = trace_find_cpu(writer->trace)->key;
    json_write_text(json, "args");
    json_begin_object(json);
    json_write_integer_member(json, "Device Type", device.type);
    json_write_integer_member(json, "Device Id", device.id);
    json_write_integer_member(json, "Bytes", event->memory.bytes);
    if (event->flags & RECORD_HAS_ADDRESS)
        json_write_integer_member(json, "Addr", (int64_t)event->memory.address);
    if (event->memory.total != UNKNOWN)
        json_write_integer_member(json, "Total Allocated", event->memory.total);
    if (event->memory.reserved != UNKNOWN)
        json_write_integer_member(json, "Total Reserved", event->memory.reserved);
    json_end_object(json);
    json_end_object(json);
}

/* A viewer makes a track for each process, so a device's samples stand under its first thread, unless they
 * are of several processes. */
static uint32_t counter_thread(const struct trace *trace, const struct device *device, uint32_t cause)
{
    if (cause != NAME_NONE && names_count(&trace->processes) > 1)
        return cause;
    const struct device *cpu = trace_find_cpu(trace);
    if (device_is_shared(device->key) && cpu)
        device = cpu;
    return trace_thread_of(trace, device->events > 0 ? &device->first : &device->first_failure);
}

void trace_writer_add_counter(struct trace_writer *writer, size_t device, int64_t time, struct level level,
                              uint32_t cause)
{
    struct json_writer *json = writer->json;
    const struct device *measured = &writer->trace->devices.items[device];
    char name[DEVICE_NAME_SIZE + sizeof COUNTER_SUFFIX];
    char *name_end = stpcpy(name, measured->name);
    memcpy(name_end, COUNTER_SUFFIX, sizeof COUNTER_SUFFIX);
    begin_event(writer, (struct event_head){
                            .type = "C",
                            .name = name,
                            .thread = counter_thread(writer->trace, measured, cause),
                            .time = time,
                        });

    json_write_text(json, "args");
    json_begin_object(json);
    json_write_integer_member(json, "allocated", level.allocated);
    /* The CPU's allocator reserves nothing, and always gives 0. */
    if (level.reserved > 0)
        json_write_integer_member(json, "reserved", level.reserved);
    json_end_object(json);
    json_end_object(json);
}
