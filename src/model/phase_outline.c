#include "model/phase_outline.h"

#include "base/order.h"
#include "model/optimizer_steps.h"
#include "model/pytorch.h"
#include "store/cursor.h"

#include <stdlib.h>

struct outline {
    const struct trace *trace;
    phase_visitor *visit;
    void *context;
    struct optimizer_steps optimizer;

    /* These are the main thread's annotations, outermost first. An optimizer's closure is one without a name.
     */
    ARRAY(struct phase_interval) open;
    int64_t clock; /* all before it has been given to a stretch */
    int64_t backward_until;
    struct phase_interval latest; /* it may yet grow, and has no name if there is none */
};

static void end_stretch(struct outline *outline)
{
    if (outline->latest.name.data)
        outline->visit(outline->context, &outline->latest);
    outline->latest.name.data = NULL;
}

static void give_time(struct outline *outline, struct slice name, int64_t from, int64_t to)
{
    from = MAXIMUM(from, outline->clock);
    if (to <= from)
        return;
    if (!outline->latest.name.data || !slice_equals(outline->latest.name, name)) {
        end_stretch(outline);
        outline->latest = (struct phase_interval){.name = name, .from = from};
    }
    outline->latest.to = to;
    outline->clock = to;
}

static bool is_annotated(const struct outline *outline)
{
    return outline->open.count > 0 && ARRAY_LAST(outline->open).name.data;
}

/* Gives the open annotations their time before `time`, and drops those that have ended by then. */
static void advance(struct outline *outline, int64_t time)
{
    while (outline->open.count > 0) {
        struct phase_interval innermost = ARRAY_LAST(outline->open);
        if (innermost.name.data)
            give_time(outline, innermost.name, innermost.from, MINIMUM(innermost.to, time));
        if (innermost.to > time)
            return;
        outline->open.count--;
    }
}

static void add_annotation(struct outline *outline, const struct record *span)
{
    const char *name = trace_span_name(outline->trace, span);
    if (pytorch_is_module(name))
        return;
    if (outline->open.count > 0 && pytorch_is_wrapper_phase(name))
        return;
    /* An annotation within a backward pass, such as gloo:all_reduce, would cut the pass into pieces. */
    if (span->time < outline->backward_until)
        return;
    /* An operator around the annotation has been given its whole time, and must give the rest back. */
    if (outline->latest.name.data && outline->clock > span->time) {
        outline->clock = MAXIMUM(span->time, outline->latest.from);
        outline->latest.to = outline->clock;
        if (outline->latest.from == outline->clock)
            outline->latest.name.data = NULL;
    }
    int64_t from = pytorch_is_optimizer_step(name)
                       ? optimizer_steps_closure_end(&outline->optimizer, span->time)
                       : span->time;
    *ARRAY_PUSH(outline->open) =
        (struct phase_interval){.name = pytorch_phase_name(name), .from = from, .to = span->span.end};
    if (from > span->time)
        *ARRAY_PUSH(outline->open) = (struct phase_interval){.from = span->time, .to = from};
}

/* Where no span times the operators, as in a snapshot or a small export, they may run whenever nothing else
 * does. */
static void give_idle_time(struct outline *outline, int64_t until)
{
    const struct trace *trace = outline->trace;
    bool times_operators = trace->has.operators && !trace->is_snapshot;
    if (times_operators || is_annotated(outline) || !trace->memory.any)
        return;
    give_time(outline, slice_of(PHASE_FORWARD), trace->memory.start, MINIMUM(until, trace->memory.end + 1));
}

static void add_span(struct outline *outline, const struct record *span)
{
    bool is_on_main_thread = span->thread == trace_main_thread(outline->trace);
    advance(outline, span->time);
    give_idle_time(outline, span->time);
    if (span->flags & RECORD_STEP) {
        end_stretch(outline);
    } else if (span->flags & RECORD_BACKWARD) {
        outline->backward_until = MAXIMUM(outline->backward_until, span->span.end);
        if (!is_annotated(outline))
            give_time(outline, slice_of(PHASE_BACKWARD), span->time, span->span.end);
    } else if (is_on_main_thread && (span->flags & RECORD_PHASE)) {
        add_annotation(outline, span);
    } else if (is_on_main_thread && !is_annotated(outline) && span->time >= outline->backward_until) {
        if (trace_is_operator(outline->trace, span))
            give_time(outline, slice_of(PHASE_FORWARD), span->time, span->span.end);
    }
}

void phase_outline_sweep(struct trace *trace, phase_visitor *visit, void *context)
{
    struct outline outline = {
        .trace = trace,
        .visit = visit,
        .context = context,
        .optimizer = optimizer_steps_find(trace),
        .clock = -LATEST_TIME,
        .backward_until = -LATEST_TIME,
    };
    struct cursor *cursor = trace_open_host_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor)))
        if (span->kind != RECORD_FRAME && span->kind != RECORD_LAUNCH)
            add_span(&outline, span);
    cursor_close(cursor);
    advance(&outline, LATEST_TIME);
    give_idle_time(&outline, LATEST_TIME);
    end_stretch(&outline);
    free(outline.open.items);
    free(outline.optimizer.list.items);
}
