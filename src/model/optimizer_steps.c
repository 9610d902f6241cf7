#include "model/optimizer_steps.h"

#include "base/unknown.h"
#include "model/pytorch.h"

#include <stdlib.h>

struct optimizer_span {
    struct time_range range;
    int64_t backward_end;  /* of the last backward pass that ends in it; UNKNOWN if none does */
    bool follows_backward; /* a node has started since the span before, or starts in this one */
    bool is_in_node;
};

typedef ARRAY(struct optimizer_span) optimizer_span_list;

/* An optimizer may wrap another, and their steps are then one. Returns false for such an inner one. */
static bool add_span(optimizer_span_list *spans, struct optimizer_span span)
{
    if (spans->count > 0 && span.range.from < ARRAY_LAST(*spans).range.to) {
        struct time_range *last = &ARRAY_LAST(*spans).range;
        last->to = MAXIMUM(last->to, span.range.to);
        return false;
    }
    *ARRAY_PUSH(*spans) = span;
    return true;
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

static void keep_steps(struct optimizer_steps *steps, const optimizer_span_list *spans, bool has_closures)
{
    size_t last_to_end = SIZE_MAX;
    ARRAY_EACH (span, *spans) {
        /* One without a backward pass was cut off in its closure, by the start or the end of the trace. */
        if (has_closures && span->backward_end == UNKNOWN)
            continue;
        struct optimizer_step step = {
            .start = span->range.from, .range = span->range, .ends_loop_step = !span->is_in_node};
        if (has_closures)
            step.range.from = span->backward_end;
        if (step.ends_loop_step) {
            if (last_to_end != SIZE_MAX && steps->has_backward && !span->follows_backward)
                steps->list.items[last_to_end].ends_loop_step = false;
            else
                steps->loop_step_count++;
            last_to_end = steps->list.count;
        }
        *ARRAY_PUSH(steps->list) = step;
    }
}

/* A first step alone has a backward pass, and no optimizer steps before the last one ends. */
static bool may_be_first(const struct optimizer_steps *steps, const struct trace *trace)
{
    /* `record` sees the steps of a compiled optimizer too, which leave no span. */
    if (trace->producer == PRODUCER_RECORD && trace->steps.count > 1)
        return false;
    return steps->has_backward &&
           (steps->list.count == 0 || steps->list.items[0].range.from >= steps->backward_end);
}

struct optimizer_steps optimizer_steps_find(struct trace *trace)
{
    struct optimizer_steps steps = {.backward_end = -LATEST_TIME};
    optimizer_span_list spans = {0};
    bool has_closures = false;
    bool has_new_node = false;
    struct cursor *cursor = trace_open_loop_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor))) {
        if (trace_is_backward(trace, span)) {
            if (steps.has_backward && span->time >= steps.backward_end &&
                end_backward_pass(&spans, steps.backward_end))
                has_closures = true;
            steps.has_backward = true;
            steps.backward_end = MAXIMUM(steps.backward_end, span->span.end);
            if (spans.count > 0 && span->time < ARRAY_LAST(spans).range.to)
                ARRAY_LAST(spans).follows_backward = true;
            else
                has_new_node = true;
        } else if (pytorch_is_optimizer_step(trace_span_name(trace, span))) {
            struct optimizer_span found = {.range = time_range_of_span(span),
                                           .backward_end = UNKNOWN,
                                           .follows_backward = has_new_node,
                                           .is_in_node = span->span.end <= steps.backward_end};
            if (add_span(&spans, found) && !found.is_in_node)
                has_new_node = false;
        }
    }
    cursor_close(cursor);
    if (steps.has_backward && end_backward_pass(&spans, steps.backward_end))
        has_closures = true;

    keep_steps(&steps, &spans, has_closures);
    steps.may_be_first = may_be_first(&steps, trace);
    free(spans.items);
    return steps;
}

int64_t optimizer_steps_closure_end(const struct optimizer_steps *steps, int64_t start)
{
    size_t begun = 0;
    size_t too_late = steps->list.count;
    while (begun < too_late) {
        size_t middle = begun + (too_late - begun) / 2;
        if (steps->list.items[middle].start <= start)
            begun = middle + 1;
        else
            too_late = middle;
    }
    return begun > 0 ? MAXIMUM(steps->list.items[begun - 1].range.from, start) : start;
}

void optimizer_steps_imply(struct trace *trace)
{
    struct optimizer_steps steps = optimizer_steps_find(trace);
    /* A snapshot's work is its GPUs' histories, and that of pinned memory may start long before. */
    struct extent run = trace->work;
    if (!trace->is_snapshot)
        extent_merge(&run, trace->memory);
    int64_t start = run.start;
    ARRAY_EACH (step, steps.list) {
        if (!step->ends_loop_step)
            continue;
        /* No step reaches across the gap between two cycles. */
        if (trace->cycles.count > 1) {
            size_t cycle = cycles_find(&trace->cycles, step->range.to - 1);
            start = MAXIMUM(start, trace->cycles.items[cycle].extent.start);
        }
        char *name = alloc_printf(IMPLIED_STEP "%zu", trace->steps.count + 1);
        *ARRAY_PUSH(trace->steps) = (struct record){
            .kind = RECORD_ANNOTATION,
            .flags = RECORD_STEP,
            .time = MINIMUM(start, step->range.from),
            .thread = trace->main_thread,
            .span = {.end = step->range.to,
                     .name = names_add(&trace->names, slice_of(name)),
                     .correlation = UNKNOWN,
                     .shapes = NAME_NONE},
        };
        free(name);
        start = step->range.to;
    }
    trace->has.implied_steps = trace->steps.count > 0;
    free(steps.list.items);
}
