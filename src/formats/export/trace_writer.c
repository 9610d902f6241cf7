#include "formats/export/trace_writer.h"

#include "base/buffer.h"
#include "base/order.h"
#include "base/unknown.h"
#include "formats/chrome/categories.h"
#include "formats/chrome/chrome.h"
#include "formats/chrome/counters.h"
#include "formats/chrome/export_info.h"
#include "formats/chrome/values.h"
#include "formats/export/export.h"
#include "model/levels.h"
#include "model/split.h"
#include "model/trace.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

/* The levels that a window starts from */

/* An export needs opening levels if it is a window, or if its source has some itself. */
static bool needs_openings(const struct export_request *request)
{
    ARRAY_EACH (device, request->trace->devices)
        if (device->has_opening)
            return true;
    bool is_window = request->window.from != WINDOW_WHOLE.from || request->window.to != WINDOW_WHOLE.to;
    return request->trace->memory.any && is_window;
}

/* When the window's memory starts. */
static int64_t opening_time(const struct export_request *request)
{
    struct window window = request->window;
    return MINIMUM(MAXIMUM(window.from, request->trace->memory.start), window.to);
}

/* The opening levels get the time of the window's first event, so that they do not move the export's time
 * zero. */
static int64_t find_time(const struct export_request *request)
{
    struct levels levels;
    levels_open(&levels, request->trace);
    levels_skip_to(&levels, request->window.from);
    bool has_event = levels.next && levels.next->time <= request->window.to;
    int64_t time = has_event ? levels.next->time : opening_time(request);
    levels_close(&levels);
    return time;
}

/* Devices are compared by name, since the copy of one process numbers them afresh. */
static bool is_chosen(const struct export_request *request, const struct device *device)
{
    for (size_t i = 0; i < request->trace->devices.count; i++)
        if (request->chosen[i] && strcmp(request->trace->devices.items[i].name, device->name) == 0)
            return true;
    return false;
}

struct opening_search {
    const struct export_request *request;
    bool of_all_devices;
    int64_t time;
    struct export_info *info;
};

/* `trace` has one process. */
static void add_openings(const struct opening_search *search, struct trace *trace)
{
    struct levels levels;
    levels_open(&levels, trace);
    levels_skip_to(&levels, search->request->window.from);
    struct slice process = trace_process(trace);
    for (size_t i = 0; i < trace->devices.count; i++) {
        const struct device *device = &trace->devices.items[i];
        bool is_met = device_has_records(device) || (device_is_shared(device->key) && levels.has_met_shared);
        if (!is_met || device_is_counter(device->key))
            continue;
        if (!search->of_all_devices && !is_chosen(search->request, device))
            continue;
        *ARRAY_PUSH(search->info->openings) = (struct opening_level){
            .device = device->key,
            .process = alloc_printf("%.*s", (int)process.length, process.data),
            .time = search->time,
            /* The events keep their raw totals. */
            .allocated = levels.now[i].allocated + levels.now[i].drift,
            .reserved = levels.now[i].reserved,
            .is_sum = !device_has_totals(device),
        };
    }
    levels_close(&levels);
}

/* Adds an opening level for each device of each process. Counters need none, since their samples give it.
 * Devices that are not chosen get one only with `of_all_devices`. Returns false and fills `error` if a store
 * fails. */
static bool find_openings(const struct export_request *request, bool of_all_devices, struct export_info *info,
                          struct error *error)
{
    struct opening_search search = {
        .request = request, .of_all_devices = of_all_devices, .time = find_time(request), .info = info};
    uint32_t process_count = names_count(&request->trace->processes);
    if (process_count < 2) {
        add_openings(&search, request->trace);
        return true;
    }
    struct split *split = split_open(request->trace);
    bool found = true;
    for (uint32_t process = 0; process < process_count && found; process++) {
        struct trace part = {0};
        found = split_take(split, process, &part, error);
        if (found) {
            add_openings(&search, &part);
            found = trace_check(&part, error);
        }
        trace_free(&part);
    }
    split_close(split);
    return found;
}

bool export_loses_correction(const struct export_request *request)
{
    const struct trace *trace = request->trace;
    const struct device *cpu = trace_find_cpu(trace);
    if (!cpu || request->window.from <= trace->memory.start)
        return false;
    ARRAY_EACH (restart, trace->restarts) {
        if (&trace->devices.items[restart->device] != cpu || restart->time > request->window.to)
            continue;
        bool is_in_window = restart->time >= request->window.from;
        if (restart->drift != 0 || (is_in_window && !restart->continues))
            return true;
    }
    return false;
}

/* Writing single events */

#define COUNTER_SUFFIX " memory"

static bool make_info(const struct export_request *request, bool has_all_devices, struct export_info *info,
                      struct error *error)
{
    info->is_incomplete = !trace_is_complete(request->trace);
    info->is_of_counters = request->trace->has.counters;
    info->lacks = request->lacks & (LACK_START | LACK_END | LACK_GPU_MEMORY | LACK_WEIGHTS | LACK_STEP_TIMES |
                                    LACK_REST | LACK_FINISH);
    if (window_cuts_memory(request->trace, request->window))
        info->lacks |= LACK_REST;
    if (info->lacks & LACK_REST)
        info->lacks |= request->lacks & LACK_SIGN_OF_WEIGHTS;
    info->has_cut_spans = request->trace->cut_until >= request->window.from;
    info->cut_until = request->trace->cut_until;
    /* The events keep their raw totals, so a reader needs the cycles to give them the same levels. */
    ARRAY_EACH (cycle, request->trace->cycles)
        if (export_holds_cycle(request, cycle))
            *ARRAY_PUSH(info->cycles) = *cycle;
    return !needs_openings(request) || find_openings(request, has_all_devices, info, error);
}

bool trace_writer_open(struct trace_writer *writer, const struct export_request *request,
                       bool has_all_devices, struct error *error)
{
    struct export_info info = {0};
    if (!make_info(request, has_all_devices, &info, error)) {
        export_info_free(&info);
        return false;
    }
    *writer = (struct trace_writer){.trace = request->trace};
    export_sink_open(&writer->sink, request);
    writer->json = json_writer_new(&writer->sink.text, JSON_COMPACT);

    json_begin_object(writer->json);
    export_info_write(&info, writer->json);
    export_info_free(&info);
    chrome_write_header(writer->trace, writer->json);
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
    event_text_free(&writer->event);
    buffer_add(&writer->sink.text, "\n");
    export_sink_close(&writer->sink);
}

/* Writes the event that has been put together, after closing it with those braces. */
static void end_event(struct trace_writer *writer, const char *braces)
{
    buffer_add(&writer->event.text, braces);
    json_break_line(writer->json, 0);
    json_write_screened(writer->json, buffer_slice(&writer->event.text));
}

static void add_name(struct trace_writer *writer, const char *kind, uint32_t thread, const char *name)
{
    event_text_begin(&writer->event, writer->trace,
                     (struct event_head){.type = 'M', .name = kind, .thread = thread});
    event_text_add_string(&writer->event, ",\"args\":{\"name\":", name);
    end_event(writer, "}}");
}

/* The events that name the processes and threads for a viewer, if the trace was read with WANT_THREAD_NAMES.
 */
static void add_thread_names(struct trace_writer *writer)
{
    const struct trace *trace = writer->trace;
    if (chrome_write_metadata(trace, writer->json) || !trace->is_snapshot)
        return;
    /* A snapshot names none, and has only the two threads that its reader made. */
    add_name(writer, "process_name", trace_main_thread(trace), "memory snapshot");
    for (uint32_t thread = 0; thread < names_count(&trace->threads); thread++)
        add_name(writer, "thread_name", thread, thread == trace_main_thread(trace) ? "main" : "backward");
}

static void begin_span(struct trace_writer *writer, const struct record *span, char type, int64_t time)
{
    event_text_begin(&writer->event, writer->trace,
                     (struct event_head){
                         .type = type,
                         .name = trace_span_name(writer->trace, span),
                         .thread = span->thread,
                         .time = time,
                     });
}

void trace_writer_add_span(struct trace_writer *writer, const struct record *span)
{
    begin_span(writer, span, 'X', span->time);
    const char *category = categories_name(span);
    if (category)
        buffer_printf(&writer->event.text, ",\"cat\":\"%s\"", category);
    buffer_add(&writer->event.text, ",\"dur\":");
    values_append_time(&writer->event.text, span->span.end - span->time);
    end_event(writer, "}");
}

/* Perfetto pairs a B with an E by name and category, and the other half is copied as it stands. */
static void add_half(struct trace_writer *writer, const struct record *span, char type, int64_t time)
{
    begin_span(writer, span, type, time);
    const char *category = names_text(&writer->trace->names, span->span.category);
    if (category[0] != '\0')
        event_text_add_string(&writer->event, ",\"cat\":", category);
    end_event(writer, "}");
}

void trace_writer_add_span_start(struct trace_writer *writer, const struct record *span)
{
    add_half(writer, span, 'B', span->time);
}

void trace_writer_add_span_end(struct trace_writer *writer, const struct record *span)
{
    add_half(writer, span, 'E', span->span.end);
}

/* An allocation, a free or a failed request, from a trace that was read with WANT_BLOCKS. */
static void add_memory_event(struct trace_writer *writer, const struct record *event)
{
    struct event_text *text = &writer->event;
    event_text_begin(text, writer->trace,
                     (struct event_head){
                         .type = 'i',
                         .name = event->kind == RECORD_FAILURE ? "[OutOfMemory]" : "[memory]",
                         .thread = trace_thread_of(writer->trace, event),
                         .time = event->time,
                     });
    /* The scope of the instant is its thread. */
    buffer_add(&text->text, ",\"cat\":\"cpu_instant_event\",\"s\":\"t\"");

    struct device_key device = writer->trace->devices.items[event->device].key;
    if (device_is_shared(device))
        device = trace_find_cpu(writer->trace)->key;
    event_text_add_integer(text, ",\"args\":{\"Device Type\":", device.type);
    event_text_add_integer(text, ",\"Device Id\":", device.id);
    event_text_add_integer(text, ",\"Bytes\":", event->memory.bytes);
    if (event->flags & RECORD_HAS_ADDRESS)
        event_text_add_integer(text, ",\"Addr\":", (int64_t)event->memory.address);
    if (event->memory.total != UNKNOWN)
        event_text_add_integer(text, ",\"Total Allocated\":", event->memory.total);
    if (event->memory.reserved != UNKNOWN)
        event_text_add_integer(text, ",\"Total Reserved\":", event->memory.reserved);
    end_event(writer, "}}");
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

/* A sample of the counter that a viewer draws for the device with that number. `cause` is the
 * thread of the event that set the level, or NAME_NONE. */
static void add_counter(struct trace_writer *writer, size_t device, int64_t time, struct level level,
                        uint32_t cause)
{
    struct event_text *text = &writer->event;
    const struct device *measured = &writer->trace->devices.items[device];
    char name[DEVICE_NAME_SIZE + sizeof COUNTER_SUFFIX];
    char *name_end = stpcpy(name, measured->name);
    bool is_read_back = device_is_counter(measured->key);
    if (!is_read_back)
        memcpy(name_end, COUNTER_SUFFIX, sizeof COUNTER_SUFFIX);
    event_text_begin(text, writer->trace,
                     (struct event_head){
                         .type = 'C',
                         .name = name,
                         .thread = counter_thread(writer->trace, measured, cause),
                         .time = time,
                     });
    if (is_read_back)
        buffer_add(&text->text, ",\"cat\":\"" COUNTERS_EXPORT_CATEGORY "\"");

    event_text_add_integer(text, ",\"args\":{\"allocated\":", level.allocated);
    /* The CPU's allocator reserves nothing, and always gives 0. Another's 0 must be written, or a viewer
     * would keep the value before it. */
    if (level.reserved > 0 || (level.reserved == 0 && !device_is_cpu(measured->key)))
        event_text_add_integer(text, ",\"reserved\":", level.reserved);
    end_event(writer, "}}");
}

/* The memory of the window */

/* Whether the device's track would otherwise start late, or not at all. */
static bool needs_opening_sample(const struct export_request *request, const struct device *device)
{
    if (device->events > 0 && device->first.time > request->window.to)
        return true;
    /* A counter's samples are read back, so none may come from before it existed. */
    if (device_is_counter(device->key))
        return device->first.time < request->window.from || device->first.memory.bytes != 0;
    return request->window.from > request->trace->memory.start;
}

static int64_t time_of_opening_sample(const struct export_request *request, const struct device *device)
{
    int64_t time = opening_time(request);
    if (device_is_counter(device->key) && device->first.time <= request->window.to)
        return MAXIMUM(time, device->first.time);
    return time;
}

void trace_writer_add_memory(struct trace_writer *writer, const struct export_request *request,
                             enum export_memory_detail detail)
{
    struct window window = request->window;
    struct levels levels;
    levels_open(&levels, request->trace);
    levels_skip_to(&levels, window.from);

    for (size_t i = 0; i < request->trace->devices.count; i++) {
        const struct device *device = &request->trace->devices.items[i];
        if (request->chosen[i] && needs_opening_sample(request, device))
            add_counter(writer, i, time_of_opening_sample(request, device), levels.now[i], NAME_NONE);
    }

    struct change change;
    while (levels_step(&levels, window.to, &change)) {
        export_sink_drain(&writer->sink);
        if (writer->sink.failed)
            break;
        const struct record *event = &change.event;
        /* Other kinds of change have no event in a trace, and a counter has only its samples. */
        bool is_event =
            !request->trace->has.counters && (change.kind == CHANGE_REAL || change.kind == CHANGE_FAILED);
        uint16_t listed = export_listed_device(request, event->device);
        if (is_event && request->chosen[listed] && detail == EXPORT_COUNTERS_AND_EVENTS)
            add_memory_event(writer, event);
        if (change.kind != CHANGE_FAILED && request->chosen[event->device])
            add_counter(writer, event->device, event->time, levels.now[event->device],
                        is_event ? trace_thread_of(request->trace, event) : NAME_NONE);
    }
    levels_close(&levels);
}

/* The small trace, which is written from the records alone */

struct span_writer {
    struct trace_writer *writer;
    struct cursor *events;
    const struct record *next_event; /* the first that is not before the end of `nodes`; NULL at the end */
    struct record nodes;             /* those that have been joined and not yet written, if `has_nodes` */
    bool has_nodes;
    ARRAY(int64_t) ends; /* of the steps and phases so far, but for those that end before `nodes` do */
};

static void write_nodes(struct span_writer *sweep)
{
    if (sweep->has_nodes)
        trace_writer_add_span(sweep->writer, &sweep->nodes);
    sweep->has_nodes = false;
}

static bool any_span_ends_before(struct span_writer *sweep, int64_t time)
{
    size_t kept = 0;
    bool found = false;
    ARRAY_EACH (end, sweep->ends) {
        if (*end < sweep->nodes.span.end)
            continue;
        if (*end < time)
            found = true;
        sweep->ends.items[kept] = *end;
        kept++;
    }
    sweep->ends.count = kept;
    return found;
}

/* Whether every memory event would lie inside or outside the backward pass as before, and the nodes inside or
 * outside each step and phase. */
static bool can_join(struct span_writer *sweep, const struct record *node)
{
    if (!sweep->has_nodes || node->thread != sweep->nodes.thread)
        return false;
    if (any_span_ends_before(sweep, node->span.end))
        return false;
    while (sweep->next_event && sweep->next_event->time < sweep->nodes.span.end)
        sweep->next_event = cursor_next(sweep->events);
    return !sweep->next_event || sweep->next_event->time >= node->time;
}

static void add_backward_node(struct span_writer *sweep, const struct record *node, uint32_t name)
{
    if (can_join(sweep, node)) {
        sweep->nodes.span.end = MAXIMUM(sweep->nodes.span.end, node->span.end);
        return;
    }
    /* Threads that run nodes side by side are each written as they are. */
    if (sweep->has_nodes && node->time < sweep->nodes.span.end) {
        struct record beside = *node;
        beside.span.name = name;
        trace_writer_add_span(sweep->writer, &beside);
        return;
    }
    write_nodes(sweep);
    sweep->nodes = *node;
    sweep->nodes.span.name = name;
    sweep->has_nodes = true;
}

static void write_step_or_phase(struct trace_writer *writer, struct trace *trace, struct record span)
{
    /* An inferred step is renamed, because only the profiler's name reads back as a step. */
    if ((span.flags & RECORD_STEP) &&
        slice_starts(names_slice(&trace->names, span.span.name), IMPLIED_STEP)) {
        char *name = alloc_printf("Profiler%s", trace_span_name(trace, &span));
        span.span.name = names_add(&trace->names, slice_of(name));
        free(name);
    }
    trace_writer_add_span(writer, &span);
}

static void write_loop_spans(struct trace_writer *writer, struct trace *trace, struct window window)
{
    uint32_t name_of_nodes = names_add(&trace->names, slice_of(CATEGORIES_BACKWARD_NAME));
    struct span_writer sweep = {.writer = writer, .events = trace_open_memory_events(trace)};
    sweep.next_event = cursor_next(sweep.events);

    struct cursor *cursor = trace_open_loop_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor))) {
        export_sink_drain(&writer->sink);
        if (writer->sink.failed)
            break;
        if (span->time > window.to || span->span.end <= window.from)
            continue;
        if (span->flags & RECORD_BACKWARD) {
            add_backward_node(&sweep, span, name_of_nodes);
            continue;
        }
        if (forward_passes_is_mark(trace_span_name(trace, span)))
            continue;
        /* Joined nodes must not reach into a step or a phase that they were outside of. */
        if (span->time >= sweep.nodes.span.end)
            write_nodes(&sweep);
        *ARRAY_PUSH(sweep.ends) = span->span.end;
        write_step_or_phase(writer, trace, *span);
    }
    free(sweep.ends.items);
    write_nodes(&sweep);
    cursor_close(cursor);
    cursor_close(sweep.events);
}

/* They get a thread of their own, since a viewer drops spans that do not nest in those of their thread. */
static void write_passes_of(struct trace_writer *writer, struct trace *trace, struct window window,
                            struct slice process, const struct forward_passes *passes)
{
    struct buffer key = {0};
    thread_key_write(&key, (struct thread_name){.process = process, .thread = slice_of("forward passes")});
    struct record written = {.kind = RECORD_ANNOTATION,
                             .flags = RECORD_PHASE,
                             .thread = names_add(&trace->threads, buffer_slice(&key))};
    buffer_free(&key);
    ARRAY_EACH (pass, passes->list) {
        export_sink_drain(&writer->sink);
        bool lacks_graph = forward_passes_lacks_graph(passes, pass);
        written.span.name = names_add(
            &trace->names, slice_of(lacks_graph ? FORWARD_PASS_WITHOUT_GRAPH_NAME : FORWARD_PASS_NAME));
        written.time = pass->from;
        written.span.end = pass->to;
        if (pass->from <= window.to && pass->to > window.from && !writer->sink.failed)
            trace_writer_add_span(writer, &written);
    }
}

static void write_forward_passes(struct trace_writer *writer, struct trace *trace, struct window window)
{
    uint32_t count = MAXIMUM(names_count(&trace->processes), 1);
    struct forward_passes *by_process = alloc_zeroed(count, sizeof *by_process);
    forward_passes_find_by_process(by_process, trace);
    for (uint32_t i = 0; i < count; i++) {
        if (by_process[i].list.count > 0) {
            struct slice process = count > 1 ? names_slice(&trace->processes, i)
                                             : trace_thread_name(trace, trace_main_thread(trace)).process;
            write_passes_of(writer, trace, window, process, &by_process[i]);
        }
        forward_passes_free(&by_process[i]);
    }
    free(by_process);
}

bool export_slim_trace(const struct export_request *request, struct error *error)
{
    struct trace_writer writer;
    if (!trace_writer_open(&writer, request, false, error))
        return false;
    add_thread_names(&writer);
    write_loop_spans(&writer, request->trace, request->window);
    write_forward_passes(&writer, request->trace, request->window);
    trace_writer_add_memory(&writer, request, EXPORT_COUNTERS_AND_EVENTS);
    trace_writer_close(&writer);
    return true;
}
