#include "model/forward_passes.h"

#include "base/order.h"
#include "model/pytorch.h"

#include <stdlib.h>
#include <string.h>

enum sign {
    SIGN_NONE,
    SIGN_CALL,
    SIGN_WEIGHTS,
    SIGN_TOKENS,
    SIGN_OPTIMIZER_STEP,
    SIGN_LOOP, /* some other work of the loop, which no forward pass has in it */
};

static enum sign sign_of(const char *name)
{
    if (pytorch_is_module(name) || pytorch_is_named_forward(name))
        return SIGN_CALL;
    if (pytorch_looks_up_tokens(name))
        return SIGN_TOKENS;
    if (pytorch_applies_weights(name))
        return SIGN_WEIGHTS;
    if (pytorch_is_optimizer_step(name))
        return SIGN_OPTIMIZER_STEP;
    return pytorch_is_loop_phase(slice_of(name)) ? SIGN_LOOP : SIGN_NONE;
}

bool forward_passes_is_mark(const char *name)
{
    return strcmp(name, FORWARD_PASS_NAME) == 0 || strcmp(name, FORWARD_PASS_WITHOUT_GRAPH_NAME) == 0;
}

void forward_passes_open(struct forward_passes *passes, const struct trace *trace)
{
    *passes = (struct forward_passes){
        .signs = alloc_zeroed(names_count(&trace->names), sizeof *passes->signs),
        .threads = alloc_zeroed(names_count(&trace->threads), sizeof *passes->threads),
        .thread_count = names_count(&trace->threads),
        .optimizer_until = -LATEST_TIME,
    };
    for (uint32_t i = 0; i < names_count(&trace->names); i++) {
        passes->signs[i] = (uint8_t)sign_of(names_text(&trace->names, i));
        if (passes->signs[i] == SIGN_CALL)
            passes->names_calls = true;
    }
}

/* Makes the span a pass, or a part of the last one. `can_grow` is whether the next may join it in turn. */
static void add_work(struct forward_passes *passes, const struct record *span, bool can_grow)
{
    if (passes->list.count > 0 && (passes->can_grow || span->time < ARRAY_LAST(passes->list).to)) {
        ARRAY_LAST(passes->list).to = MAXIMUM(ARRAY_LAST(passes->list).to, span->span.end);
    } else {
        *ARRAY_PUSH(passes->list) =
            (struct forward_pass){.from = span->time, .to = span->span.end, .name = span->span.name};
        passes->has_applied_weights = false;
    }
    passes->can_grow = can_grow;
}

static void add_operator(struct forward_passes *passes, const struct record *span, enum sign sign)
{
    /* An optimizer such as Muon multiplies matrices too, but autograd does not record that. */
    if (span->time < passes->optimizer_until && span->span.correlation < 0)
        return;
    if (sign == SIGN_TOKENS && passes->has_applied_weights)
        passes->can_grow = false;
    add_work(passes, span, true);
    if (sign == SIGN_WEIGHTS)
        passes->has_applied_weights = true;
}

void forward_passes_add(struct forward_passes *passes, const struct trace *trace, const struct record *span)
{
    const struct record *node = open_nodes_at(&passes->threads[span->thread], span->time);
    enum sign sign = passes->signs[span->span.name];
    if (span->flags & RECORD_BACKWARD) {
        open_nodes_add(&passes->threads[span->thread], span);
        passes->can_grow = false;
    } else if (node) {
        bool is_recorded = span->kind == RECORD_OPERATOR && span->span.correlation >= 0 &&
                           !open_nodes_is_work(node, span, &trace->names);
        if (is_recorded || sign == SIGN_CALL)
            add_work(passes, span, true);
    } else if (sign == SIGN_CALL) {
        passes->can_grow = false;
        add_work(passes, span, false);
    } else if (sign == SIGN_OPTIMIZER_STEP || sign == SIGN_LOOP || (span->flags & RECORD_STEP)) {
        passes->can_grow = false;
        if (sign == SIGN_OPTIMIZER_STEP)
            passes->optimizer_until = span->span.end;
    } else if (sign != SIGN_NONE && !passes->names_calls && trace_is_operator(trace, span)) {
        add_operator(passes, span, sign);
    }

    bool shows_graph =
        span->kind == RECORD_OPERATOR
            ? span->span.correlation >= 0
            : span->kind == RECORD_ANNOTATION && strcmp(trace_span_name(trace, span), FORWARD_PASS_NAME) == 0;
    if (shows_graph && passes->list.count > 0 && span->time < ARRAY_LAST(passes->list).to) {
        ARRAY_LAST(passes->list).has_graph = true;
        passes->has_any_graph = true;
    }
}

void forward_passes_find(struct forward_passes *passes, struct trace *trace)
{
    forward_passes_open(passes, trace);
    struct cursor *cursor = trace_open_host_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor)))
        forward_passes_add(passes, trace, span);
    cursor_close(cursor);
}

/* One process may have been profiled with Python frames, and another without. */
static void note_processes_with_frames(struct forward_passes *by_process, struct trace *trace,
                                       const uint32_t *processes)
{
    for (uint32_t i = 0; i < names_count(&trace->processes); i++)
        by_process[i].names_calls = false;
    struct cursor *cursor = trace_open_host_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor))) {
        uint32_t process = processes[span->thread];
        if (process != NAME_NONE && by_process[process].signs[span->span.name] == SIGN_CALL)
            by_process[process].names_calls = true;
    }
    cursor_close(cursor);
}

void forward_passes_find_by_process(struct forward_passes *by_process, struct trace *trace)
{
    /* The tables by name and by thread serve all processes. */
    struct forward_passes tables;
    forward_passes_open(&tables, trace);
    size_t count = MAXIMUM(names_count(&trace->processes), 1);
    for (size_t i = 0; i < count; i++)
        by_process[i] = tables;

    uint32_t *processes = trace_find_processes(trace);
    if (count > 1)
        note_processes_with_frames(by_process, trace, processes);
    struct cursor *cursor = trace_open_host_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor)))
        if (processes[span->thread] != NAME_NONE)
            forward_passes_add(&by_process[processes[span->thread]], trace, span);
    cursor_close(cursor);
    free(processes);

    for (size_t i = 0; i < count; i++)
        by_process[i] =
            (struct forward_passes){.list = by_process[i].list, .has_any_graph = by_process[i].has_any_graph};
    forward_passes_free(&tables);
}

void forward_passes_copy(struct forward_passes *copy, const struct forward_passes *passes)
{
    /* The last one may have grown. */
    if (copy->list.count > 0)
        copy->list.count--;
    for (size_t i = copy->list.count; i < passes->list.count; i++)
        *ARRAY_PUSH(copy->list) = passes->list.items[i];
    copy->has_any_graph = passes->has_any_graph;
}

size_t forward_passes_begun(const struct forward_passes *passes, int64_t time)
{
    size_t low = 0;
    size_t high = passes->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (passes->list.items[middle].from <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void forward_passes_free(struct forward_passes *passes)
{
    free(passes->list.items);
    free(passes->signs);
    for (uint32_t i = 0; i < passes->thread_count; i++)
        free(passes->threads[i].items);
    free(passes->threads);
    *passes = (struct forward_passes){0};
}
