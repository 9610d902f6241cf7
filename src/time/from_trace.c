#include "time/from_trace.h"

#include "base/map.h"
#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"
#include "model/pytorch.h"
#include "model/time_range.h"
#include "model/window.h"
#include "time/launches.h"
#include "time/sections.h"

#include <stdlib.h>

/* Steps stand together under this name, or each would have a row of its own. */
#define ALL_STEPS_NAME "ProfilerStep*"

/* At most this many open calls are searched for one of the same name. Without a bound, a trace whose spans
 * all nest would take quadratic time. */
enum { DEEPEST_RECURSION = 1000 };

/* The GPU's clock may run behind the host's, so that work seems to start before its launch. Work whose launch
 * is not yet seen therefore waits, and all later work with it, until the host is this much further on. The
 * bound in launches is far below LAUNCHES_REMEMBERED, so the later work's launches are not forgotten
 * meanwhile. */
#define LONGEST_WAIT SECOND
enum { MOST_LAUNCHES_WAITED = 1 << 13 };

/* The values of `seen_shapes`. A pair that was never seen is absent. */
enum { SEEN_OUTSIDE_RANGE, SEEN_IN_RANGE };

/* Millions of spans share a few hundred names, so each name is looked at once, when it is first asked for. */
struct span_name {
    bool known;            /* the other fields are set */
    bool launches_nothing; /* a call of this name into the GPU's runtime only asks or waits */
    uint32_t number;       /* in the timing's names, where all steps share one */
};

struct open_call {
    int64_t end;
    uint32_t name; /* in the timing's names */
    uint32_t row;  /* in the timing's operators */
    struct placement placement;
    bool is_operator;
};

struct call_stack {
    /* The calls are ordered by start. Where spans cross, one that has ended stays until those after it have
     * ended too. */
    ARRAY(struct open_call) calls;
    int64_t clock; /* the thread's time is given out up to here */
};

/* The row of a name's last call. Most calls are in the same section as the last, and so need no search. */
struct recent_row {
    bool known;
    uint32_t section;
    uint32_t row;
};

struct shape_row {
    bool exists;
    uint32_t place; /* in the timing's shapes */
};

struct sweep {
    const struct trace *trace;
    struct timing *timing;
    struct sections sections;
    struct span_name *names; /* by the trace's name numbers */

    /* Time on the CPU. */
    struct call_stack *stacks;      /* by the trace's thread numbers */
    struct recent_row *recent_rows; /* by the trace's name numbers */

    /* First calls. */
    struct map seen_shapes;       /* from a name and its shapes to where they were seen */
    struct shape_row *shape_rows; /* by the trace's name numbers */

    /* Time on the GPU. */
    bool by_kernel;            /* rows are named after the work itself, not the operator that launched it */
    uint32_t no_operator_name; /* in the timing's names, for a launch outside any operator */
    uint32_t no_launch_name;   /* likewise, for work whose launch is not found */
    struct launches launches;
    struct cursor *gpu_cursor;
    const struct record *next_work; /* NULL after the last */
    size_t launches_waited;         /* since work began to wait for its launch */
};

/* Names */

/* This function is out of line, so that the usual way through name_of saves no registers. */
__attribute__((noinline)) static const struct span_name *learn_name(struct sweep *sweep,
                                                                    const struct record *span)
{
    const char *text = trace_span_name(sweep->trace, span);
    if (span->flags & RECORD_STEP)
        text = ALL_STEPS_NAME;

    struct span_name *name = &sweep->names[span->span.name];
    name->known = true;
    /* Programs make calls that launch nothing by the million, and those would push the true launches out of
     * memory. */
    name->launches_nothing = pytorch_launches_nothing(text);
    name->number = names_add(&sweep->timing->names, slice_of(text));
    return name;
}

/* Returns what is known of the span's name, which it adds to the timing's names if it is new there. */
static const struct span_name *name_of(struct sweep *sweep, const struct record *span)
{
    const struct span_name *name = &sweep->names[span->span.name];
    if (name->known)
        return name;
    return learn_name(sweep, span);
}

/* Time on the CPU. Each instant of a thread is the self time of the open span that started last, so none is
 * counted twice, even where spans cross. */

/* Gives the thread's time up to `time` to its open calls, and closes those on top that end by then. */
static void add_self_time_until(struct sweep *sweep, struct call_stack *stack, int64_t time)
{
    while (stack->calls.count > 0) {
        const struct open_call *call = &ARRAY_LAST(stack->calls);
        int64_t until = MINIMUM(call->end, time);
        int64_t own_time = time_range_overlap(sweep->sections.range, stack->clock, until);
        sweep->timing->operators.items[call->row].self += own_time;
        sections_sums(&sweep->sections, call->placement)->cpu += own_time;

        if (call->end > time)
            break;
        stack->clock = MAXIMUM(stack->clock, call->end);
        stack->calls.count--;
    }
    stack->clock = time;
}

/* Counts a call of a step, a phase or an operator, and puts it on its thread's stack. Spans must come in
 * order of time, each before those inside it. Returns whether the call starts inside another of its name. */
static bool start_call(struct sweep *sweep, const struct record *span, uint32_t name,
                       struct placement placement, bool is_operator)
{
    struct call_stack *stack = &sweep->stacks[span->thread];
    add_self_time_until(sweep, stack, span->time);

    struct recent_row *recent = &sweep->recent_rows[span->span.name];
    if (!recent->known || recent->section != placement.section) {
        uint32_t place = timing_cpu_row(sweep->timing, placement.section, name);
        *recent = (struct recent_row){.known = true, .section = placement.section, .row = place};
    }

    /* The name's total already has the time that open calls of the same name cover. */
    int64_t uncounted_from = span->time;
    size_t searched = MINIMUM(stack->calls.count, DEEPEST_RECURSION);
    for (size_t i = stack->calls.count - searched; i < stack->calls.count; i++) {
        const struct open_call *outer = &stack->calls.items[i];
        if (outer->name == name)
            uncounted_from = MAXIMUM(uncounted_from, outer->end);
    }

    struct operator_time *row = &sweep->timing->operators.items[recent->row];
    if (time_range_meets(sweep->sections.range, span))
        row->count++;
    row->total += time_range_overlap(sweep->sections.range, uncounted_from, span->span.end);

    *ARRAY_PUSH(stack->calls) = (struct open_call){
        .end = span->span.end,
        .name = name,
        .row = recent->row,
        .placement = placement,
        .is_operator = is_operator,
    };
    return uncounted_from > span->time;
}

/* The innermost operator that runs on the thread at `time`, in the timing's names; NAME_NONE if none does. */
static uint32_t operator_at(struct sweep *sweep, uint32_t thread, int64_t time)
{
    struct call_stack *stack = &sweep->stacks[thread];
    add_self_time_until(sweep, stack, time);
    for (size_t depth = stack->calls.count; depth > 0; depth--) {
        const struct open_call *call = &stack->calls.items[depth - 1];
        if (call->is_operator && call->end > time)
            return call->name;
    }
    return NAME_NONE;
}

/* First calls. An operator's first call with some input shapes may compile or tune a kernel, so the table of
 * shapes keeps it apart from the later calls with them. */

/* Adds an operator's span that has shapes and lies in no other of its name. All such spans must come here in
 * order of their starts, also those outside the range. */
static void add_call_with_shapes(struct sweep *sweep, const struct record *span, uint32_t name)
{
    uint64_t key = map_pair(name, span->span.shapes);
    uint32_t seen = map_get(&sweep->seen_shapes, key);
    bool is_first_call = seen == MAP_NONE;

    if (!time_range_meets(sweep->sections.range, span)) {
        /* The call is remembered, because a window must not make a later call look like the first. */
        if (is_first_call)
            map_put(&sweep->seen_shapes, key, SEEN_OUTSIDE_RANGE);
        return;
    }

    shape_time_list *table = &sweep->timing->shapes;
    struct shape_row *found = &sweep->shape_rows[span->span.name];
    if (!found->exists) {
        *found = (struct shape_row){.exists = true, .place = (uint32_t)table->count};
        *ARRAY_PUSH(*table) = (struct shape_time){.name = name};
    }
    struct shape_time *row = &table->items[found->place];
    if (seen != SEEN_IN_RANGE) {
        map_put(&sweep->seen_shapes, key, SEEN_IN_RANGE);
        row->shapes++;
    }
    int64_t time = time_range_overlap(sweep->sections.range, span->time, span->span.end);
    if (is_first_call) {
        row->first_calls++;
        row->first += time;
    } else {
        row->steady_calls++;
        row->steady += time;
    }
}

/* Time on the GPU. Each piece of work goes to the operator and the section that launched it. The work is
 * swept in step with the host's spans, so that only recent launches need to be remembered. */

/* A launch only says whose the GPU's work is. Its own time stays with the operator around it. */
static void add_launch(struct sweep *sweep, const struct record *launch)
{
    if (launch->span.correlation == UNKNOWN || name_of(sweep, launch)->launches_nothing)
        return;

    launches_prefetch(&sweep->launches, launch->span.correlation);
    uint32_t operator_name = operator_at(sweep, launch->thread, launch->time);
    if (operator_name == NAME_NONE)
        operator_name = sweep->no_operator_name;
    struct placement placement = sections_place_instant(&sweep->sections, launch->thread, launch->time);
    uint32_t row = timing_gpu_row(sweep->timing, placement.section, operator_name);
    launches_add(&sweep->launches, launch->span.correlation,
                 (struct launch){.row = row, .early = placement.early});
    sweep->launches_waited++;
}

static void add_gpu_work(struct sweep *sweep, const struct record *work, struct launch launch)
{
    struct timing *timing = sweep->timing;
    uint32_t section = timing->operators.items[launch.row].section;
    sections_add_gpu_work(&sweep->sections, (struct placement){.section = section, .early = launch.early},
                          work);

    uint32_t place = launch.row;
    if (sweep->by_kernel) {
        const struct span_name *kernel = name_of(sweep, work);
        place = timing_gpu_row(timing, section, kernel->number);
    }
    struct operator_time *row = &timing->operators.items[place];
    if (time_range_meets(sweep->sections.range, work))
        row->count++;
    int64_t time = time_range_overlap(sweep->sections.range, work->time, work->span.end);
    row->self += time;
    row->total += time;
}

/* Adds the work that starts before `time`, up to a piece whose launch may yet come. */
static void add_gpu_work_until(struct sweep *sweep, int64_t time)
{
    while (sweep->next_work && sweep->next_work->time < time) {
        const struct record *work = sweep->next_work;
        struct launch launch;
        if (launches_find(&sweep->launches, work->span.correlation, &launch)) {
            sweep->launches_waited = 0;
        } else if (time < work->time + LONGEST_WAIT && sweep->launches_waited < MOST_LAUNCHES_WAITED) {
            return;
        } else {
            /* Nothing tells the section of this work, and its own start says whether it is cold. The count
             * of launches is not reset, so that a series of work without launches waits only once. */
            launch = (struct launch){
                .row = timing_gpu_row(sweep->timing, SECTION_ALL, sweep->no_launch_name),
                .early = sections_place(&sweep->sections, SECTION_ALL, work->time).early,
            };
        }
        add_gpu_work(sweep, work, launch);
        sweep->next_work = cursor_next(sweep->gpu_cursor);
    }
    sweep->launches_waited = 0;
}

/* The sweep */

static void add_span(struct sweep *sweep, const struct record *span)
{
    /* Python frames are not ranked, nor are spans of no known category beside PyTorch's operators. */
    bool is_operator = trace_is_operator(sweep->trace, span);
    if (!is_operator && !(span->flags & (RECORD_STEP | RECORD_PHASE)))
        return;

    uint32_t name = name_of(sweep, span)->number;
    struct placement placement = sections_add_span(&sweep->sections, span);
    /* An operator that calls itself, as aten::sum does, has been called once. */
    bool is_nested = start_call(sweep, span, name, placement, is_operator);
    if (is_operator && span->span.shapes != NAME_NONE && !is_nested)
        add_call_with_shapes(sweep, span, name);
}

void timing_from_trace(struct timing *timing, struct trace *trace, struct window window,
                       const struct timing_request *request)
{
    size_t name_count = names_count(&trace->names);
    size_t thread_count = names_count(&trace->threads);
    struct sweep sweep = {
        .trace = trace,
        .timing = timing,
        .names = alloc_zeroed(name_count, sizeof *sweep.names),
        .stacks = alloc_zeroed(thread_count, sizeof *sweep.stacks),
        .recent_rows = alloc_zeroed(name_count, sizeof *sweep.recent_rows),
        .shape_rows = alloc_zeroed(name_count, sizeof *sweep.shape_rows),
        .by_kernel = request->kernels,
    };
    sections_open(&sweep.sections, trace, timing, time_range_in_window(trace->work, window));
    sweep.no_operator_name = names_add(&timing->names, slice_of(OUTSIDE_OPERATORS));
    sweep.no_launch_name = names_add(&timing->names, slice_of(GPU_TIME_NO_LAUNCH));
    sweep.gpu_cursor = trace_open_gpu_spans(trace);
    sweep.next_work = cursor_next(sweep.gpu_cursor);

    /* Spans outside the window are swept too: they launch work inside it, and make later calls warm. */
    struct cursor *host = trace_open_host_spans(trace);
    const struct record *span;
    while ((span = cursor_next(host))) {
        add_gpu_work_until(&sweep, span->time);
        if (span->kind == RECORD_LAUNCH)
            add_launch(&sweep, span);
        else
            add_span(&sweep, span);
    }
    cursor_close(host);

    /* INT64_MAX is more than LONGEST_WAIT after LATEST_TIME, so no work waits. */
    add_gpu_work_until(&sweep, INT64_MAX);
    cursor_close(sweep.gpu_cursor);
    /* The spans that are still open get the rest of their time. Only then are the sections complete. */
    for (size_t thread = 0; thread < thread_count; thread++) {
        add_self_time_until(&sweep, &sweep.stacks[thread], LATEST_TIME);
        free(sweep.stacks[thread].calls.items);
    }
    sections_close(&sweep.sections);

    launches_free(&sweep.launches);
    map_free(&sweep.seen_shapes);
    free(sweep.shape_rows);
    free(sweep.recent_rows);
    free(sweep.stacks);
    free(sweep.names);
}
