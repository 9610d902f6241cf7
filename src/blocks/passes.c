#include "blocks/passes.h"

#include "base/order.h"
#include "base/unknown.h"
#include "model/pytorch.h"
#include "store/cursor.h"

#include <stdlib.h>

struct optimizer_span {
    struct time_range range;
    int64_t backward_end; /* of the last backward pass that ends in it; UNKNOWN if none does */
};

typedef ARRAY(struct optimizer_span) optimizer_span_list;

/* An optimizer may wrap another, and their steps are then one. */
static void add_optimizer_span(optimizer_span_list *spans, const struct record *span)
{
    if (spans->count > 0 && span->time < ARRAY_LAST(*spans).range.to) {
        struct time_range *last = &ARRAY_LAST(*spans).range;
        last->to = MAXIMUM(last->to, span->span.end);
        return;
    }
    *ARRAY_PUSH(*spans) = (struct optimizer_span){.range = time_range_of_span(span), .backward_end = UNKNOWN};
}

/* Returns whether the pass ends in an optimizer's step, as that of a closure does. */
static bool end_backward_pass(optimizer_span_list *spans, int64_t end)
{
    size_t count = spans->count;
    while (count > 0 && spans->items[count - 1].range.from >= end)
        count--;
    if (count == 0 || end > spans->items[count - 1].range.to)
        return false;
    spans->items[count - 1].backward_end = end;
    return true;
}

static void find_optimizer_steps(struct passes *passes, struct trace *trace)
{
    optimizer_span_list spans = {0};
    bool has_closures = false;
    struct cursor *cursor = trace_open_loop_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor))) {
        if (span->flags & RECORD_BACKWARD) {
            if (passes->has_backward && span->time >= passes->last_finish &&
                end_backward_pass(&spans, passes->last_finish))
                has_closures = true;
            passes->has_backward = true;
            passes->last_finish = MAXIMUM(passes->last_finish, span->span.end);
        } else if (pytorch_is_optimizer_step(trace_span_name(trace, span))) {
            add_optimizer_span(&spans, span);
        }
    }
    cursor_close(cursor);
    if (passes->has_backward && end_backward_pass(&spans, passes->last_finish))
        has_closures = true;
    passes->backward_end = passes->last_finish;

    ARRAY_EACH (step, spans) {
        struct time_range own = step->range;
        /* One without a backward pass was cut off in its closure, by the start or the end of the trace. */
        if (has_closures)
            own.from = step->backward_end == UNKNOWN ? own.to : step->backward_end;
        if (own.from == own.to)
            continue;
        *ARRAY_PUSH(passes->optimizer_steps) = own;
        passes->last_finish = own.to;
    }
    free(spans.items);
    if (passes->has_backward && passes->optimizer_steps.count > 0)
        passes->is_first_step = passes->optimizer_steps.items[0].from >= passes->backward_end;
}

void passes_open(struct passes *passes, struct trace *trace)
{
    *passes = (struct passes){.last_finish = -LATEST_TIME, .backward_until = -LATEST_TIME};
    find_optimizer_steps(passes, trace);
    passes->cursor = trace_open_loop_spans(trace);
    passes->next = cursor_next(passes->cursor);
}

struct loop_place passes_at(struct passes *passes, int64_t time)
{
    for (; passes->next && passes->next->time <= time; passes->next = cursor_next(passes->cursor))
        if (passes->next->flags & RECORD_BACKWARD)
            passes->backward_until = MAXIMUM(passes->backward_until, passes->next->span.end);
    struct loop_place place = {.in_backward = time < passes->backward_until};

    size_t count = passes->optimizer_steps.count;
    while (passes->steps_ended < count && passes->optimizer_steps.items[passes->steps_ended].to <= time)
        passes->steps_ended++;
    if (passes->steps_ended < count && passes->optimizer_steps.items[passes->steps_ended].from <= time)
        place.optimizer_step = (uint32_t)passes->steps_ended + 1;
    return place;
}

void passes_close(struct passes *passes)
{
    cursor_close(passes->cursor);
    free(passes->optimizer_steps.items);
}
