#include "analysis/memory/owners/frames.h"

#include "base/names.h"
#include "base/order.h"
#include "store/cursor.h"
#include "store/record.h"

#include <stdlib.h>

/* So that a stack of one or two frames is not searched for ended ones at nearly every push. */
enum { SPARE_FRAMES = 16 };

/* Spans need not nest, so a frame that has ended may lie under others that have not. Ended frames therefore
 * stay until the thread is asked about or its stack has doubled, and then go all at once. */
struct thread_frames {
    frame_stack stack;
    int64_t first_end;    /* the earliest end on the stack, before which there is nothing to drop */
    size_t crowded_count; /* the size at which the stack is cleared without being asked about */
};

struct frame_finder {
    const struct trace *trace;
    struct cursor *cursor;
    const struct record *next;     /* the first span that has not been looked at; NULL at the end */
    struct thread_frames *threads; /* by the trace's number */
    uint32_t main_thread;
};

static enum stack_frame_kind kind_of(const struct trace *trace, const struct record *span)
{
    if (span->kind == RECORD_FRAME)
        return STACK_FRAME_PYTHON;
    if (span->kind == RECORD_LAUNCH)
        return STACK_FRAME_LAUNCH;
    if (trace_is_operator(trace, span))
        return STACK_FRAME_OPERATOR;
    return STACK_FRAME_OTHER;
}

static struct stack_frame frame_of(const struct trace *trace, const struct record *span)
{
    struct stack_frame frame = {
        .name = trace_span_name(trace, span),
        .kind = kind_of(trace, span),
        .is_phase = (span->flags & RECORD_PHASE) != 0,
        .end = span->span.end,
    };
    if (span->span.shapes != NAME_NONE)
        frame.shapes = names_text(&trace->shapes, span->span.shapes);
    return frame;
}

static void drop_ended(struct thread_frames *thread, int64_t time)
{
    struct stack_frame *frames = thread->stack.items;
    size_t count = thread->stack.count;
    size_t kept = 0;
    int64_t first_end = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        if (frames[i].end <= time)
            continue;
        first_end = MINIMUM(first_end, frames[i].end);
        frames[kept] = frames[i];
        kept++;
    }
    thread->stack.count = kept;
    thread->first_end = first_end;
    thread->crowded_count = 2 * kept + SPARE_FRAMES;
}

static void push_span(struct frame_finder *finder, const struct record *span, int64_t time)
{
    struct thread_frames *thread = &finder->threads[span->thread];
    if (thread->stack.count >= thread->crowded_count)
        drop_ended(thread, time);
    *ARRAY_PUSH(thread->stack) = frame_of(finder->trace, span);
    thread->first_end = MINIMUM(thread->first_end, span->span.end);
}

static void take_spans_until(struct frame_finder *finder, int64_t time)
{
    const struct record *span = finder->next;
    while (span && span->time <= time) {
        /* Most spans start and end between two questions, and never become frames. */
        if (span->span.end > time)
            push_span(finder, span, time);
        span = cursor_next(finder->cursor);
    }
    finder->next = span;
}

static const frame_stack *open_frames(struct thread_frames *thread, int64_t time)
{
    if (thread->first_end <= time)
        drop_ended(thread, time);
    return &thread->stack;
}

struct frame_finder *frames_open(struct trace *trace)
{
    uint32_t thread_count = names_count(&trace->threads);
    struct frame_finder *finder = alloc_zeroed(1, sizeof *finder);
    *finder = (struct frame_finder){
        .trace = trace,
        .cursor = trace_open_host_spans(trace),
        .threads = alloc_zeroed(thread_count, sizeof *finder->threads),
        .main_thread = trace_main_thread(trace),
    };
    for (uint32_t i = 0; i < thread_count; i++)
        finder->threads[i] = (struct thread_frames){.first_end = INT64_MAX, .crowded_count = SPARE_FRAMES};
    finder->next = cursor_next(finder->cursor);
    return finder;
}

struct frames frames_at(struct frame_finder *finder, struct occasion occasion)
{
    take_spans_until(finder, occasion.time);
    const frame_stack *own = open_frames(&finder->threads[occasion.thread], occasion.time);
    const frame_stack *main_thread = open_frames(&finder->threads[finder->main_thread], occasion.time);
    return (struct frames){.own = own, .main_thread = main_thread};
}

void frames_close(struct frame_finder *finder)
{
    uint32_t thread_count = names_count(&finder->trace->threads);
    for (uint32_t i = 0; i < thread_count; i++)
        free(finder->threads[i].stack.items);
    free(finder->threads);
    cursor_close(finder->cursor);
    free(finder);
}
