#include "formats/export/writer.h"

#include "base/buffer.h"
#include "base/unknown.h"
#include "formats/chrome/categories.h"
#include "formats/chrome/chrome.h"
#include "formats/chrome/counters.h"
#include "formats/chrome/mark.h"
#include "formats/chrome/values.h"
#include "formats/export/openings.h"
#include "model/trace.h"

#include <string.h>

#define COUNTER_SUFFIX " memory"

/* What every event has. */
struct event_head {
    const char *type;
    const char *name;
    uint32_t thread;
    int64_t time;
};

static bool make_mark(const struct export_request *request, bool has_all_devices, struct export_mark *mark,
                      struct error *error)
{
    mark->is_incomplete = !trace_is_complete(request->trace);
    mark->is_of_counters = request->trace->has.counters;
    mark->lacks = request->lacks &
                  (LACK_START | LACK_END | LACK_GPU_MEMORY | LACK_WEIGHTS | LACK_STEP_TIMES | LACK_REST);
    if (window_cuts_memory(request->trace, request->window))
        mark->lacks |= LACK_REST;
    if (mark->lacks & LACK_REST)
        mark->lacks |= request->lacks & LACK_SIGN_OF_WEIGHTS;
    mark->has_cut_spans = request->trace->cut_until >= request->window.from;
    mark->cut_until = request->trace->cut_until;
    /* The events keep their raw totals, so a reader needs the cycles to give them the same levels. */
    ARRAY_EACH (cycle, request->trace->cycles)
        if (export_holds_cycle(request, cycle))
            *ARRAY_PUSH(mark->cycles) = *cycle;
    return !export_needs_openings(request) || export_find_openings(request, has_all_devices, mark, error);
}

bool trace_writer_open(struct trace_writer *writer, const struct export_request *request,
                       bool has_all_devices, struct error *error)
{
    struct export_mark mark = {0};
    if (!make_mark(request, has_all_devices, &mark, error)) {
        mark_free(&mark);
        return false;
    }
    writer->trace = request->trace;
    export_sink_open(&writer->sink, request);
    writer->json = json_writer_new(&writer->sink.text, JSON_COMPACT);

    json_begin_object(writer->json);
    mark_write(&mark, writer->json);
    mark_free(&mark);
    file_extras_write_header(writer->trace, writer->json);
    json_break_line(writer->json, 0);
    json_write_text(writer->json, "traceEvents");
    json_begin_array(writer->json);
    return true;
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

static void add_name(struct trace_writer *writer, const char *kind, uint32_t thread, const char *name)
{
    begin_event(writer, (struct event_head){.type = "M", .name = kind, .thread = thread});
    json_write_text(writer->json, "args");
    json_begin_object(writer->json);
    json_write_text_member(writer->json, "name", name);
    json_end_object(writer->json);
    json_end_object(writer->json);
}

void trace_writer_add_thread_names(struct trace_writer *writer)
{
    const struct trace *trace = writer->trace;
    if (file_extras_write_metadata(trace, writer->json) || !trace->has.stacks)
        return;
    /* A snapshot names none, and has only the two threads that its reader made. */
    add_name(writer, "process_name", trace_main_thread(trace), "memory snapshot");
    for (uint32_t thread = 0; thread < names_count(&trace->threads); thread++)
        add_name(writer, "thread_name", thread, thread == trace_main_thread(trace) ? "main" : "backward");
}

static void begin_span(struct trace_writer *writer, const struct record *span, const char *type, int64_t time)
{
    begin_event(writer, (struct event_head){
                            .type = type,
                            .name = trace_span_name(writer->trace, span),
                            .thread = span->thread,
                            .time = time,
                        });
}

void trace_writer_add_span(struct trace_writer *writer, const struct record *span)
{
    begin_span(writer, span, "X", span->time);
    const char *category = categories_name(span);
    if (category)
        json_write_text_member(writer->json, "cat", category);
    json_write_text(writer->json, "dur");
    values_write_time(writer->json, span->span.end - span->time);
    json_end_object(writer->json);
}

/* Perfetto pairs a B with an E by name and category, and the other half is copied as it stands. */
static void add_half(struct trace_writer *writer, const struct record *span, const char *type, int64_t time)
{
    begin_span(writer, span, type, time);
    const char *category = names_text(&writer->trace->names, span->span.category);
    if (category[0] != '\0')
        json_write_text_member(writer->json, "cat", category);
    json_end_object(writer->json);
}

void trace_writer_add_span_start(struct trace_writer *writer, const struct record *span)
{
    add_half(writer, span, "B", span->time);
}

void trace_writer_add_span_end(struct trace_writer *writer, const struct record *span)
{
    add_half(writer, span, "E", span->span.end);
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
    if (device->events > 0)
        return trace_thread_of(trace, &device->first);
    return trace_thread_of(trace, device->has_opening ? &device->opening : &device->first_failure);
}

void trace_writer_add_counter(struct trace_writer *writer, size_t device, int64_t time, struct level level,
                              uint32_t cause)
{
    struct json_writer *json = writer->json;
    const struct device *measured = &writer->trace->devices.items[device];
    char name[DEVICE_NAME_SIZE + sizeof COUNTER_SUFFIX];
    char *name_end = stpcpy(name, measured->name);
    bool is_read_back = device_is_counter(measured->key);
    if (!is_read_back)
        memcpy(name_end, COUNTER_SUFFIX, sizeof COUNTER_SUFFIX);
    begin_event(writer, (struct event_head){
                            .type = "C",
                            .name = name,
                            .thread = counter_thread(writer->trace, measured, cause),
                            .time = time,
                        });
    if (is_read_back)
        json_write_text_member(json, "cat", PRODUCERS_EXPORT_CATEGORY);

    json_write_text(json, "args");
    json_begin_object(json);
    json_write_integer_member(json, "allocated", level.allocated);
    /* The CPU's allocator reserves nothing, and always gives 0. Another's 0 must be written, or a viewer
     * would keep the value before it. */
    if (level.reserved > 0 || (level.reserved == 0 && !device_is_cpu(measured->key)))
        json_write_integer_member(json, "reserved", level.reserved);
    json_end_object(json);
    json_end_object(json);
}
