#include "blocks/passes.h"

#include "model/pytorch.h"

#include <stdlib.h>

void passes_open(struct passes *passes, struct trace *trace)
{
    *passes = (struct passes){
        .optimizer = optimizer_steps_find(trace),
        .trace = trace,
        .last_zeroing = {.from = INT64_MIN, .to = INT64_MIN},
        .cursor = trace_open_loop_spans(trace),
        .backward_until = INT64_MIN,
        .gathering_until = INT64_MIN,
        .ddp_forward_until = INT64_MIN,
    };
    passes->next = cursor_next(passes->cursor);
}

static void end_frames(struct passes *passes, int64_t time)
{
    while (passes->frames.count > 0 && ARRAY_LAST(passes->frames).end <= time)
        passes->frames.count--;
}

struct loop_place passes_at(struct passes *passes, int64_t time)
{
    for (; passes->next && passes->next->time <= time; passes->next = cursor_next(passes->cursor)) {
        const struct record *span = passes->next;
        const char *name = trace_span_name(passes->trace, span);
        uint64_t address;
        if (trace_is_backward(passes->trace, span)) {
            passes->backward_until = MAXIMUM(passes->backward_until, span->span.end);
            passes->ends_with_callback = !(span->flags & RECORD_BACKWARD);
        } else if (pytorch_states_zeroing(name)) {
            passes->last_zeroing = time_range_of_span(span);
            passes->is_told_to_keep_gradients = pytorch_states_kept_gradients(name);
        } else if (pytorch_read_workspace_frame(name, &address)) {
            if (span->time != passes->workspace_time)
                map_free(&passes->workspaces);
            passes->workspace_time = span->time;
            map_put(&passes->workspaces, address, 0);
        } else if (span->kind == RECORD_FRAME) {
            end_frames(passes, span->time);
            *ARRAY_PUSH(passes->frames) =
                (struct frame_with_purpose){.end = span->span.end, .purpose = pytorch_purpose_of_frame(name)};
        } else if (pytorch_gathers_weights(name)) {
            passes->gathering_until = MAXIMUM(passes->gathering_until, span->span.end);
        } else if (pytorch_is_ddp_forward(name)) {
            passes->ddp_forward_until = span->span.end;
        } else if (pytorch_is_zero_grad(name)) {
            passes->last_zeroing = time_range_of_span(span);
        }
    }
    struct loop_place place = {.in_backward = time < passes->backward_until,
                               .gathers_weights = time < passes->gathering_until,
                               .in_ddp_forward = time < passes->ddp_forward_until,
                               .optimizer_start = LATEST_TIME};
    end_frames(passes, time);
    if (passes->frames.count > 0)
        place.purpose = ARRAY_LAST(passes->frames).purpose;

    for (; passes->optimizer_steps_ended < passes->optimizer.list.count; passes->optimizer_steps_ended++) {
        const struct optimizer_step *step = &passes->optimizer.list.items[passes->optimizer_steps_ended];
        if (step->range.to > time) {
            place.optimizer_step = step->range.from <= time ? &step->range : NULL;
            if (step->start <= time)
                place.optimizer_start = step->start;
            place.follows_callback = passes->ends_with_callback && !place.optimizer_step;
            break;
        }
        if (step->range.to > passes->backward_until)
            passes->ends_with_callback = false;
        if (step->ends_loop_step)
            passes->loop_steps++;
    }
    place.loop_steps = passes->loop_steps;
    return place;
}

bool passes_is_workspace(const struct passes *passes, int64_t time, uint64_t address)
{
    return time == passes->workspace_time && map_get(&passes->workspaces, address) != MAP_NONE;
}

bool passes_keep_gradients(const struct passes *passes)
{
    return passes->is_told_to_keep_gradients || passes->last_zeroing.from >= passes->backward_until;
}

void passes_close(struct passes *passes)
{
    cursor_close(passes->cursor);
    free(passes->optimizer.list.items);
    free(passes->frames.items);
    map_free(&passes->workspaces);
}
