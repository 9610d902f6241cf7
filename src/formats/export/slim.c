#include "formats/export/slim.h"

#include "formats/chrome/categories.h"
#include "formats/export/memory.h"
#include "formats/export/sink.h"
#include "formats/export/writer.h"
#include "model/trace.h"
#include "store/store.h"

struct landmark_sweep {
    struct trace_writer *writer;
    struct cursor *events;
    const struct record *next_event; /* the first that is not before the end of `nodes`; NULL at the end */
    struct record nodes;             /* those that have been joined and not yet written, if `has_nodes` */
    bool has_nodes;
    ARRAY(int64_t) ends; /* of the steps and phases so far, but for those that end before `nodes` do */
};

static void write_nodes(struct landmark_sweep *sweep)
{
    if (sweep->has_nodes)
        trace_writer_add_span(sweep->writer, &sweep->nodes);
    sweep->has_nodes = false;
}

static bool any_landmark_ends_before(struct landmark_sweep *sweep, int64_t time)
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
static bool can_join(struct landmark_sweep *sweep, const struct record *node)
{
    if (!sweep->has_nodes || node->thread != sweep->nodes.thread)
        return false;
    if (any_landmark_ends_before(sweep, node->span.end))
        return false;
    while (sweep->next_event && sweep->next_event->time < sweep->nodes.span.end)
        sweep->next_event = cursor_next(sweep->events);
    return !sweep->next_event || sweep->next_event->time >= node->time;
}

static void take_node(struct landmark_sweep *sweep, const struct record *node, uint32_t name)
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
    /* Only the profiler's name reads back as a step. */
    if ((span.flags & RECORD_STEP) &&
        slice_starts(names_slice(&trace->names, span.span.name), IMPLIED_STEP)) {
        char *name = alloc_printf("Profiler%s", trace_span_name(trace, &span));
        span.span.name = names_add(&trace->names, slice_of(name));
        free(name);
    }
    trace_writer_add_span(writer, &span);
}

static void write_landmarks(struct trace_writer *writer, struct trace *trace, struct window window)
{
    uint32_t name_of_nodes = names_add(&trace->names, slice_of(CATEGORIES_BACKWARD_NAME));
    struct landmark_sweep sweep = {.writer = writer, .events = trace_open_memory_events(trace)};
    sweep.next_event = cursor_next(sweep.events);

    struct cursor *cursor = trace_open_landmarks(trace);
    const struct record *span;
    while ((span = cursor_next(cursor))) {
        export_sink_drain(&writer->sink);
        if (writer->sink.failed)
            break;
        if (span->time > window.to || span->span.end <= window.from)
            continue;
        if (span->flags & RECORD_BACKWARD) {
            take_node(&sweep, span, name_of_nodes);
            continue;
        }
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

bool export_slim_trace(const struct export_request *request, struct error *error)
{
    struct trace_writer writer;
    if (!trace_writer_open(&writer, request, false, error))
        return false;
    trace_writer_add_thread_names(&writer);
    write_landmarks(&writer, request->trace, request->window);
    export_memory(&writer, request, EXPORT_COUNTERS_AND_EVENTS);
    trace_writer_close(&writer);
    return true;
}
