#include "time/from_trace.h"

#include "base/map.h"
#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"
#include "model/pytorch.h"
#include "model/time_range.h"
#include "time/launches.h"
#include "time/sections.h"

#include <stdlib.h>

/* span_names: what the timing of a trace needs to know of each span's name.
 * Millions of spans share a few hundred names, so each name is looked at once, when it is first asked for. */

struct span_name {
    bool known;            /* the other fields are set */
    bool launches_nothing; /* a call of this name into the GPU's runtime only asks or waits */
    uint32_t number;       /* in the timing's names, where all steps share one */
};

struct span_names {
    const struct trace *trace;
    struct timing *timing;
    struct span_name *by_number; /* by the trace's name numbers */
};

/* Steps stand together under this name, or each would have a row of its own. */
#define ALL_STEPS_NAME "ProfilerStep*"

/* Out of line, so that the usual way through span_names_of saves no registers. */
__attribute__((noinline)) static const struct span_name *learn_name(struct span_names *names,
                                                                    const struct record *span)
{
    const char *text = trace_span_name(names->trace, span);
    if (span->flags & RECORD_STEP)
        text = ALL_STEPS_NAME;

    struct span_name *name = &names->by_number[span->span.name];
    name->known = true;
    /* Programs make such calls by the million, and they would push the true launches out of memory. */
    name->launches_nothing = pytorch_launches_nothing(text);
    name->number = names_add(&names->timing->names, slice_of(text));
    return name;
}

/* The trace and the timing must outlive `names`. */
static void span_names_open(struct span_names *names, const struct trace *trace, struct timing *timing)
{
    *names = (struct span_names){.trace = trace, .timing = timing};
    names->by_number = alloc_zeroed(names_count(&trace->names), sizeof *names->by_number);
}

/* Adds the name to the timing's if it is new there. The result is valid until span_names_close. */
static const struct span_name *span_names_of(struct span_names *names, const struct record *span)
{
    const struct span_name *name = &names->by_number[span->span.name];
    if (name->known)
        return name;
    return learn_name(names, span);
}

/* Frees what `names` holds. The texts are the timing's. */
static void span_names_close(struct span_names *names)
{
    free(names->by_number);
}

/* self_time: the count, self time and total time of the host's spans: the CPU's rows of a timing's
 * operators. Each instant of a thread is the self time of the open span that started last, so none is counted
 * twice, even where spans cross. Memory follows the number of threads and names, and the depth of nesting. */

/* A step, a phase or an operator, with what is known of it. */
struct host_call {
    const struct record *span;
    uint32_t name; /* in the timing's names */
    struct placement placement;
    bool is_operator;
};

struct self_time {
    struct timing *timing;
    struct section_times *times;
    struct call_stack *stacks; /* by the trace's thread numbers */
    size_t thread_count;
    struct recent_row *recent_rows; /* by the trace's name numbers */
};

/* So many open calls are searched for one of the same name. Without a bound, a trace whose spans all nest
 * would take quadratic time. */
enum { DEEPEST_RECURSION = 1000 };

struct open_call {
    int64_t end;
    uint32_t name; /* in the timing's names */
    uint32_t row;  /* in the timing's operators */
    struct placement placement;
    bool is_operator;
};

struct call_stack {
    /* By start. Where spans cross, one that has ended stays until those after it have ended too. */
    ARRAY(struct open_call) calls;
    int64_t clock; /* the thread's time is given out up to here */
};

/* The row of a name's last call. Most calls are in the same section as the last, and so need no search. */
struct recent_row {
    bool known;
    uint32_t section;
    uint32_t row;
};

/* Rows go to `timing`, and self time also to the sections of `times`. Both must outlive `self`. */
static void self_time_open(struct self_time *self, const struct trace *trace, struct timing *timing,
                           struct section_times *times)
{
    *self = (struct self_time){.timing = timing, .times = times};
    self->thread_count = names_count(&trace->threads);
    self->stacks = alloc_zeroed(self->thread_count, sizeof *self->stacks);
    self->recent_rows = alloc_zeroed(names_count(&trace->names), sizeof *self->recent_rows);
}

/* Gives the thread's time up to `time` to its open calls, and closes those on top that end by then. */
static void advance(struct self_time *self, struct call_stack *stack, int64_t time)
{
    while (stack->calls.count > 0) {
        const struct open_call *call = &ARRAY_LAST(stack->calls);
        int64_t until = MINIMUM(call->end, time);
        int64_t own_time = time_range_overlap(self->times->range, stack->clock, until);
        self->timing->operators.items[call->row].self += own_time;
        section_times_sums(self->times, call->placement)->cpu += own_time;

        if (call->end > time)
            break;
        stack->clock = MAXIMUM(stack->clock, call->end);
        stack->calls.count--;
    }
    stack->clock = time;
}

static uint32_t row_of(struct self_time *self, const struct host_call *call)
{
    struct recent_row *recent = &self->recent_rows[call->span->span.name];
    uint32_t section = call->placement.section;
    if (!recent->known || recent->section != section) {
        uint32_t row = timing_cpu_row(self->timing, section, call->name);
        *recent = (struct recent_row){.known = true, .section = section, .row = row};
    }
    return recent->row;
}

/* Where the call starts to add to its name's total. That has what open calls of the name cover already. */
static int64_t uncounted_from(const struct call_stack *stack, const struct host_call *call)
{
    int64_t from = call->span->time;
    size_t searched = MINIMUM(stack->calls.count, DEEPEST_RECURSION);
    for (size_t i = stack->calls.count - searched; i < stack->calls.count; i++) {
        const struct open_call *outer = &stack->calls.items[i];
        if (outer->name == call->name)
            from = MAXIMUM(from, outer->end);
    }
    return from;
}

/* This and the next must be called in order of time, and for a span before those inside it.
 * Returns whether the call starts inside another of its name. */
static bool self_time_take_call(struct self_time *self, const struct host_call *call)
{
    const struct record *span = call->span;
    struct call_stack *stack = &self->stacks[span->thread];
    advance(self, stack, span->time);

    uint32_t place = row_of(self, call);
    struct operator_time *row = &self->timing->operators.items[place];
    if (time_range_meets(self->times->range, span))
        row->count++;
    int64_t from = uncounted_from(stack, call);
    row->total += time_range_overlap(self->times->range, from, span->span.end);

    *ARRAY_PUSH(stack->calls) = (struct open_call){
        .end = span->span.end,
        .name = call->name,
        .row = place,
        .placement = call->placement,
        .is_operator = call->is_operator,
    };
    return from > span->time;
}

/* The innermost operator that runs on the thread at `time`, in the timing's names; NAME_NONE if none does. */
static uint32_t self_time_operator_at(struct self_time *self, uint32_t thread, int64_t time)
{
    struct call_stack *stack = &self->stacks[thread];
    advance(self, stack, time);
    for (size_t depth = stack->calls.count; depth > 0; depth--) {
        const struct open_call *call = &stack->calls.items[depth - 1];
        if (call->is_operator && call->end > time)
            return call->name;
    }
    return NAME_NONE;
}

/* Gives the spans that are still open the rest of their time, and frees what `self` holds. */
static void self_time_close(struct self_time *self)
{
    for (size_t thread = 0; thread < self->thread_count; thread++) {
        advance(self, &self->stacks[thread], LATEST_TIME);
        free(self->stacks[thread].calls.items);
    }
    free(self->stacks);
    free(self->recent_rows);
}

/* shape_times: tells an operator's first call with some input shapes, which may compile or tune a kernel,
 * from its later calls with them: a timing's table of shapes. Memory follows the number of distinct pairs of
 * a name and its shapes. */

struct shape_times {
    struct timing *timing;
    struct time_range range;
    struct map sightings;   /* from a name and its shapes to where they were met */
    struct shape_row *rows; /* by the trace's name numbers */
};

/* The values of `sightings`. A pair that was never met is absent. */
enum { MET_OUTSIDE_RANGE, MET_IN_RANGE };

struct shape_row {
    bool exists;
    uint32_t place; /* in the timing's shapes */
};

/* Calls are counted, and cut, within `range`. `timing` must outlive `shapes`. */
static void shape_times_open(struct shape_times *shapes, const struct trace *trace, struct timing *timing,
                             struct time_range range)
{
    *shapes = (struct shape_times){.timing = timing, .range = range};
    shapes->rows = alloc_zeroed(names_count(&trace->names), sizeof *shapes->rows);
}

static struct shape_time *shape_row_of(struct shape_times *shapes, const struct record *span, uint32_t name)
{
    shape_time_list *table = &shapes->timing->shapes;
    struct shape_row *row = &shapes->rows[span->span.name];
    if (!row->exists) {
        *row = (struct shape_row){.exists = true, .place = (uint32_t)table->count};
        *ARRAY_PUSH(*table) = (struct shape_time){.name = name};
    }
    return &table->items[row->place];
}

/* Takes an operator's span that has shapes and lies in no other of its name, and its number in the timing's
 * names. It must get all such spans in order of their starts, also those outside the range. */
static void shape_times_take_call(struct shape_times *shapes, const struct record *span, uint32_t name)
{
    uint64_t key = map_pair(name, span->span.shapes);
    uint32_t sighting = map_get(&shapes->sightings, key);
    bool is_first_call = sighting == MAP_NONE;

    if (!time_range_meets(shapes->range, span)) {
        /* It is remembered, because a window must not make a later call look like the first. */
        if (is_first_call)
            map_put(&shapes->sightings, key, MET_OUTSIDE_RANGE);
        return;
    }

    struct shape_time *row = shape_row_of(shapes, span, name);
    if (sighting != MET_IN_RANGE) {
        map_put(&shapes->sightings, key, MET_IN_RANGE);
        row->shapes++;
    }
    int64_t time = time_range_overlap(shapes->range, span->time, span->span.end);
    if (is_first_call) {
        row->first_calls++;
        row->first += time;
    } else {
        row->steady_calls++;
        row->steady += time;
    }
}

/* Frees what `shapes` holds. The table is the timing's. */
static void shape_times_close(struct shape_times *shapes)
{
    map_free(&shapes->sightings);
    free(shapes->rows);
}

/* gpu_time: gives each piece of GPU work to the operator and the section that launched it: the GPU's rows
 * of a timing's operators. It sweeps the work once, in step with the caller's sweep of the host's spans, so
 * that only recent launches need to be remembered. */

/* What the rows are named after. */
enum gpu_naming {
    GPU_BY_OPERATOR, /* the operator that launched the work */
    GPU_BY_KERNEL,   /* the work itself */
};

struct gpu_time {
    struct timing *timing;
    struct section_times *times;
    struct span_names *names;
    enum gpu_naming naming;
    uint32_t no_operator_name; /* in the timing's names, for a launch outside any operator */
    uint32_t no_launch_name;   /* likewise, for work whose launch is not found */
    struct launches launches;
    struct cursor *cursor;
    const struct record *next_work; /* NULL after the last */
    size_t launches_waited;         /* since work began to wait for its launch */
};

/* Only a hint that gpu_time_take_launch will follow, as launches_prefetch is. */
static inline void gpu_time_expect_launch(const struct gpu_time *gpu, const struct record *launch)
{
    launches_prefetch(&gpu->launches, launch->span.correlation);
}

/* The GPU's clock may run behind the host's, so that work seems to start before its launch. Work whose launch
 * is not yet seen therefore waits, and all later work with it, until the host is this much further on. The
 * bound in launches is far below LAUNCHES_REMEMBERED, so the later work's launches are not forgotten
 * meanwhile. */
#define LONGEST_WAIT SECOND
enum { MOST_LAUNCHES_WAITED = 1 << 13 };

/* Rows go to `timing`, and busy time to the sections of `times`. All arguments must outlive `gpu`. */
static void gpu_time_open(struct gpu_time *gpu, struct trace *trace, struct timing *timing,
                          struct section_times *times, struct span_names *names, enum gpu_naming naming)
{
    *gpu = (struct gpu_time){.timing = timing, .times = times, .names = names, .naming = naming};
    gpu->no_operator_name = names_add(&timing->names, slice_of(OUTSIDE_OPERATORS));
    gpu->no_launch_name = names_add(&timing->names, slice_of(GPU_TIME_NO_LAUNCH));
    gpu->cursor = trace_open_gpu_spans(trace);
    gpu->next_work = cursor_next(gpu->cursor);
}

/* Takes a call into the GPU's runtime that has a correlation. `operator_name` is the operator that made it,
 * in the timing's names, or NAME_NONE. */
static void gpu_time_take_launch(struct gpu_time *gpu, const struct record *launch, uint32_t operator_name,
                                 struct placement placement)
{
    if (operator_name == NAME_NONE)
        operator_name = gpu->no_operator_name;
    uint32_t row = timing_gpu_row(gpu->timing, placement.section, operator_name);
    launches_add(&gpu->launches, launch->span.correlation,
                 (struct launch){.row = row, .early = placement.early});
    gpu->launches_waited++;
}

/* Stands in for a launch that is not found. Nothing tells its section, and the work's own start its state. */
static struct launch unknown_launch(struct gpu_time *gpu, const struct record *work)
{
    struct placement placement = section_times_place(gpu->times, SECTION_ALL, work->time);
    uint32_t row = timing_gpu_row(gpu->timing, SECTION_ALL, gpu->no_launch_name);
    return (struct launch){.row = row, .early = placement.early};
}

static void take_work(struct gpu_time *gpu, const struct record *work, struct launch launch)
{
    struct timing *timing = gpu->timing;
    uint32_t section = timing->operators.items[launch.row].section;
    section_times_add_gpu_work(gpu->times, (struct placement){.section = section, .early = launch.early},
                               work);

    uint32_t place = launch.row;
    if (gpu->naming == GPU_BY_KERNEL) {
        const struct span_name *kernel = span_names_of(gpu->names, work);
        place = timing_gpu_row(timing, section, kernel->number);
    }
    struct operator_time *row = &timing->operators.items[place];
    if (time_range_meets(gpu->times->range, work))
        row->count++;
    int64_t time = time_range_overlap(gpu->times->range, work->time, work->span.end);
    row->self += time;
    row->total += time;
}

static bool launch_may_yet_come(const struct gpu_time *gpu, const struct record *work, int64_t host_time)
{
    return host_time < work->time + LONGEST_WAIT && gpu->launches_waited < MOST_LAUNCHES_WAITED;
}

/* Takes the work that starts before `time`, up to a piece whose launch may yet come. Call it with the start
 * of each host span, before that span is taken. */
static void gpu_time_advance(struct gpu_time *gpu, int64_t time)
{
    while (gpu->next_work && gpu->next_work->time < time) {
        const struct record *work = gpu->next_work;
        struct launch launch;
        bool found = launches_find(&gpu->launches, work->span.correlation, &launch);
        if (found) {
            gpu->launches_waited = 0;
        } else {
            if (launch_may_yet_come(gpu, work, time))
                return;
            /* The count is not reset, so that a series of work without launches waits only once. */
            launch = unknown_launch(gpu, work);
        }
        take_work(gpu, work, launch);
        gpu->next_work = cursor_next(gpu->cursor);
    }
    gpu->launches_waited = 0;
}

/* Takes the rest of the work, and frees what `gpu` holds. */
static void gpu_time_close(struct gpu_time *gpu)
{
    /* This is more than LONGEST_WAIT after LATEST_TIME, so no work waits. */
    gpu_time_advance(gpu, INT64_MAX);
    cursor_close(gpu->cursor);
    launches_free(&gpu->launches);
}

/* The parts that share the one sweep. They point at one another, so it must not be moved once it is open. */
struct sweep {
    struct span_names names;
    struct section_times sections;
    struct phase_shares shares;
    struct self_time self;
    struct shape_times shapes;
    struct gpu_time gpu;
};

static void open_sweep(struct sweep *sweep, struct timing *timing, struct trace *trace, struct window window,
                       const struct timing_request *request)
{
    struct time_range range = time_range_in_window(trace->work, window);
    enum gpu_naming naming = request->kernels ? GPU_BY_KERNEL : GPU_BY_OPERATOR;

    span_names_open(&sweep->names, trace, timing);
    section_times_open(&sweep->sections, timing, trace, range);
    phase_shares_open(&sweep->shares, trace, &sweep->sections);
    self_time_open(&sweep->self, trace, timing, &sweep->sections);
    shape_times_open(&sweep->shapes, trace, timing, range);
    gpu_time_open(&sweep->gpu, trace, timing, &sweep->sections, &sweep->names, naming);
}

static void close_sweep(struct sweep *sweep)
{
    gpu_time_close(&sweep->gpu);
    shape_times_close(&sweep->shapes);
    self_time_close(&sweep->self);
    phase_shares_close(&sweep->shares);
    /* Only now have the others added all their time to the sections. */
    section_times_close(&sweep->sections);
    span_names_close(&sweep->names);
}

/* A launch only says whose the GPU's work is. Its own time stays with the operator around it. */
static void take_launch(struct sweep *sweep, const struct record *launch)
{
    if (launch->span.correlation == UNKNOWN)
        return;
    const struct span_name *name = span_names_of(&sweep->names, launch);
    if (name->launches_nothing)
        return;

    gpu_time_expect_launch(&sweep->gpu, launch);
    uint32_t operator_name = self_time_operator_at(&sweep->self, launch->thread, launch->time);
    struct placement placement = phase_shares_place_instant(&sweep->shares, launch->thread, launch->time);
    gpu_time_take_launch(&sweep->gpu, launch, operator_name, placement);
}

static void take_span(struct sweep *sweep, const struct trace *trace, const struct record *span)
{
    /* Python frames are not ranked, nor are spans of no known category beside PyTorch's operators. */
    bool is_operator = trace_is_operator(trace, span);
    if (!is_operator && !(span->flags & (RECORD_STEP | RECORD_PHASE)))
        return;

    const struct span_name *name = span_names_of(&sweep->names, span);
    if (span->flags & RECORD_BACKWARD)
        phase_shares_start_backward(&sweep->shares, span);
    struct placement placement = phase_shares_take_span(&sweep->shares, span);
    section_times_add_host_span(&sweep->sections, placement, span);

    struct host_call call = {
        .span = span,
        .name = name->number,
        .placement = placement,
        .is_operator = is_operator,
    };
    /* An operator that hands on to itself, as aten::sum does, has been called once. */
    bool is_nested = self_time_take_call(&sweep->self, &call);
    if (is_operator && span->span.shapes != NAME_NONE && !is_nested)
        shape_times_take_call(&sweep->shapes, span, name->number);
}

void timing_from_trace(struct timing *timing, struct trace *trace, struct window window,
                       const struct timing_request *request)
{
    struct sweep sweep;
    open_sweep(&sweep, timing, trace, window, request);

    /* Spans outside the window are swept too: they launch work inside it, and make later calls warm. */
    struct cursor *host = trace_open_host_spans(trace);
    const struct record *span;
    while ((span = cursor_next(host))) {
        gpu_time_advance(&sweep.gpu, span->time);
        if (span->kind == RECORD_LAUNCH)
            take_launch(&sweep, span);
        else
            take_span(&sweep, trace, span);
    }
    cursor_close(host);

    close_sweep(&sweep);
}
