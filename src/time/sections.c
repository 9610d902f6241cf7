#include "time/sections.h"

#include "base/order.h"
#include "base/unknown.h"
#include "model/pytorch.h"

#include <stdlib.h>
#include <string.h>

/* A schedule that waits or warms up leaves this step out, and then nothing in the trace is cold. */
#define COLD_STEP_NAME "ProfilerStep#0"

/* The first step of that name that takes any time. */
static struct time_range find_cold_step(const struct trace *trace)
{
    ARRAY_EACH (step, trace->steps) {
        if (step->span.end > step->time && strcmp(trace_span_name(trace, step), COLD_STEP_NAME) == 0)
            return time_range_of_span(step);
    }
    return (struct time_range){0};
}

void section_times_open(struct section_times *times, struct timing *timing, const struct trace *trace,
                        struct time_range range)
{
    *times = (struct section_times){
        .timing = timing,
        .range = range,
        .cold_step = find_cold_step(trace),
        .has_steps = trace->steps.count > 0,
        .has_gpu_work = trace->has.gpu_work,
        .unrecorded = cycles_time_in_gaps(&trace->cycles, range.from, range.to),
    };
    *ARRAY_PUSH(times->sections) = (struct section_sums){0}; /* SECTION_ALL */
}

uint32_t section_times_section(struct section_times *times, const char *name)
{
    uint32_t section = timing_section(times->timing, name);
    while (times->sections.count <= section)
        *ARRAY_PUSH(times->sections) = (struct section_sums){0};
    return section;
}

struct placement section_times_add_call(struct section_times *times, const char *name,
                                        const struct record *phase)
{
    uint32_t section = section_times_section(times, name);
    struct section_sums *sums = &times->sections.items[section];
    struct placement placement = section_times_place(times, section, phase->time);
    if (!times->has_steps)
        placement.early = sums->calls_in_trace == 0;

    sums->calls_in_trace++;
    if (time_range_meets(times->range, phase))
        section_times_sums(times, placement)->calls++;
    return placement;
}

void section_times_add_host_span(struct section_times *times, struct placement placement,
                                 const struct record *span)
{
    struct placement_sums *sums = section_times_sums(times, placement);
    time_union_add(&sums->host, times->range, span);
}

void section_times_add_gpu_work(struct section_times *times, struct placement placement,
                                const struct record *work)
{
    struct placement_sums *sums = section_times_sums(times, placement);
    time_union_add(&sums->gpu, times->range, work);
    sums->gpu_share += time_union_add(&times->gpu, times->range, work);
}

/* The tables */

/* A phase that is called only once has no warm call to compare with, so its one call is not cold. */
static void warm_single_calls(struct section_times *times)
{
    ARRAY_EACH (section, times->sections) {
        if (section->calls_in_trace != 1)
            continue;
        section->later = section->early;
        section->early = (struct placement_sums){0};
    }
}

static int64_t cold_wall_time(const struct section_times *times)
{
    if (times->has_steps)
        return time_range_overlap(times->range, times->cold_step.from, times->cold_step.to);

    int64_t first_calls = 0;
    ARRAY_EACH (section, times->sections)
        first_calls += section->early.wall_share;
    return first_calls;
}

static const struct placement_sums *sums_in_state(const struct section_sums *section, enum timing_state state)
{
    return state == STATE_COLD ? &section->early : &section->later;
}

/* The row of the whole run. Its GPU time sums the shares, since the sections' own unions may overlap. */
static struct total_time sum_sections(const struct section_times *times, enum timing_state state,
                                      int64_t wall)
{
    int64_t cpu = 0;
    int64_t gpu_busy = 0;
    ARRAY_EACH (section, times->sections) {
        const struct placement_sums *sums = sums_in_state(section, state);
        cpu += sums->cpu;
        gpu_busy += sums->gpu_share;
    }
    return (struct total_time){
        .section = SECTION_ALL,
        .state = state,
        .record = UNKNOWN,
        .wall = wall,
        .cpu = cpu,
        .gpu_busy = times->has_gpu_work ? gpu_busy : UNKNOWN,
        .details = NAME_NONE,
    };
}

static void add_total_row(const struct section_times *times, uint32_t section, enum timing_state state)
{
    const struct placement_sums *sums = sums_in_state(&times->sections.items[section], state);
    if (sums->host.length == 0 && sums->gpu.length == 0)
        return;
    *ARRAY_PUSH(times->timing->totals) = (struct total_time){
        .section = section,
        .state = state,
        .record = UNKNOWN,
        .wall = sums->host.length,
        .cpu = sums->cpu,
        .gpu_busy = times->has_gpu_work ? sums->gpu.length : UNKNOWN,
        .details = NAME_NONE,
    };
}

static void add_phase_row(const struct section_times *times, uint32_t section, enum timing_state state)
{
    struct timing *timing = times->timing;
    const struct placement_sums *sums = sums_in_state(&times->sections.items[section], state);
    if (sums->wall_share == 0 && sums->calls == 0)
        return;

    /* (backward) and (forward and other) are no spans of the trace, so they have no calls to count. */
    bool has_calls = times->sections.items[section].calls_in_trace > 0;
    uint32_t name = names_add(&timing->names, names_slice(&timing->sections, section));
    *ARRAY_PUSH(timing->phases) = (struct phase_time){
        .state = state,
        .record = UNKNOWN,
        .name = name,
        .count = has_calls ? sums->calls : UNKNOWN,
        .total = sums->wall_share,
    };
}

static void add_rows_of_state(const struct section_times *times, enum timing_state state, int64_t wall)
{
    struct timing *timing = times->timing;
    struct total_time whole = sum_sections(times, state, wall);
    *ARRAY_PUSH(timing->totals) = whole;

    size_t first_phase = timing->phases.count;
    for (uint32_t section = 0; section < times->sections.count; section++) {
        if (section == SECTION_ALL)
            continue;
        add_total_row(times, section, state);
        add_phase_row(times, section, state);
    }
    timing_close_phases(timing, first_phase, &whole);
}

void section_times_close(struct section_times *times)
{
    if (!times->has_steps)
        warm_single_calls(times);
    int64_t cold = cold_wall_time(times);
    int64_t warm = time_range_length(times->range) - times->unrecorded - cold;

    if (cold > 0)
        add_rows_of_state(times, STATE_COLD, cold);
    /* A range without any time still gets a total, of 0. */
    if (warm > 0 || cold == 0)
        add_rows_of_state(times, STATE_WARM, warm);
    free(times->sections.items);
}

/* An end before every time of a trace, for what has not run yet. */
#define NEVER_RAN (-LATEST_TIME)

/* A phase that is no span of the trace, but runs as long as any of its operators does. */
static struct running_phase implied_phase(struct section_times *times, const char *name)
{
    uint32_t section = section_times_section(times, name);
    return (struct running_phase){.placement = {.section = section}, .end = NEVER_RAN};
}

void phase_shares_open(struct phase_shares *shares, const struct trace *trace, struct section_times *times)
{
    *shares = (struct phase_shares){.trace = trace, .times = times, .clock = times->range.from};
    shares->forward_and_other = implied_phase(times, PHASE_FORWARD);
    shares->backward = implied_phase(times, PHASE_BACKWARD);

    size_t thread_count = names_count(&trace->threads);
    shares->threads = alloc_zeroed(thread_count, sizeof *shares->threads);
    for (size_t i = 0; i < thread_count; i++)
        shares->threads[i] = (struct thread_phases){.outermost.end = NEVER_RAN, .backward_end = NEVER_RAN};
    shares->main_thread = &shares->threads[trace_main_thread(trace)];
    for (uint32_t i = 0; i < names_count(&trace->names); i++)
        if (pytorch_is_lightning_phase(names_text(&trace->names, i)))
            shares->is_lightnings = true;
}

/* What the main thread works for at `time`, or NULL. */
static const struct running_phase *main_phase(const struct phase_shares *shares, int64_t time)
{
    if (shares->main_thread->outermost.end > time)
        return &shares->main_thread->outermost;
    for (size_t depth = shares->loops.count; depth > 0; depth--)
        if (shares->loops.items[depth - 1].end > time)
            return &shares->loops.items[depth - 1];
    return NULL;
}

/* The placement of time that goes to `phase` at `time`. */
static struct placement place_in(const struct phase_shares *shares, const struct running_phase *phase,
                                 int64_t time)
{
    /* A phase may run across an edge of the cold step, so with steps the time decides, not the call. */
    if (shares->times->has_steps)
        return section_times_place(shares->times, phase->placement.section, time);
    return phase->placement;
}

/* Sharing out the wall time */

/* Only the first that still runs can win, so ended ones are dropped only when the list has doubled. */
static void add_off_main(struct phase_shares *shares, struct running_phase added)
{
    if (shares->off_main.count >= shares->crowded_count) {
        size_t kept = 0;
        ARRAY_EACH (phase, shares->off_main) {
            if (phase->end <= shares->clock)
                continue;
            shares->off_main.items[kept] = *phase;
            kept++;
        }
        shares->off_main.count = kept;
        shares->first_running = 0;
        shares->crowded_count = 2 * kept + 1;
    }
    *ARRAY_PUSH(shares->off_main) = added;
}

static const struct running_phase *first_off_main(struct phase_shares *shares)
{
    for (; shares->first_running < shares->off_main.count; shares->first_running++)
        if (shares->off_main.items[shares->first_running].end > shares->clock)
            return &shares->off_main.items[shares->first_running];
    return NULL;
}

/* The phase that gets the instant at the clock, by the rules in the header; NULL if none does. */
static const struct running_phase *winning_phase(struct phase_shares *shares)
{
    const struct running_phase *on_main = main_phase(shares, shares->clock);
    if (on_main)
        return on_main;
    const struct running_phase *off_main = first_off_main(shares);
    if (off_main)
        return off_main;
    if (shares->backward.end > shares->clock)
        return &shares->backward;
    if (shares->forward_and_other.end > shares->clock)
        return &shares->forward_and_other;
    return NULL;
}

/* The first time after `time` at which warm turns to cold or back; LATEST_TIME if there is none. */
static int64_t next_change_of_state(struct time_range cold_step, int64_t time)
{
    if (time < cold_step.from)
        return cold_step.from;
    if (time < cold_step.to)
        return cold_step.to;
    return LATEST_TIME;
}

/* Call it before a phase starts or grows at `time`, or the phase would get time from before then. */
static void share_until(struct phase_shares *shares, int64_t time)
{
    struct section_times *times = shares->times;
    time = MINIMUM(time, times->range.to);
    while (shares->clock < time) {
        const struct running_phase *phase = winning_phase(shares);
        if (!phase) {
            shares->clock = time;
            return;
        }
        int64_t change_of_state = next_change_of_state(times->cold_step, shares->clock);
        int64_t until = MINIMUM(time, phase->end);
        until = MINIMUM(until, change_of_state);

        struct placement placement = place_in(shares, phase, shares->clock);
        section_times_sums(times, placement)->wall_share += until - shares->clock;
        shares->clock = until;
    }
}

/* Placing spans */

static void start_outermost_phase(struct phase_shares *shares, struct thread_phases *thread,
                                  const struct record *span)
{
    share_until(shares, span->time);
    const char *name = trace_span_name(shares->trace, span);
    struct placement placement = section_times_add_call(shares->times, name, span);
    thread->outermost = (struct running_phase){.placement = placement, .end = span->span.end};

    /* The clock stands still outside the range, so a phase from there would never be dropped again. */
    if (thread != shares->main_thread && time_range_meets(shares->times->range, span))
        add_off_main(shares, thread->outermost);
}

/* The phase of the trace that a thread works for at `time`, or NULL. */
static const struct running_phase *enclosing_phase(const struct phase_shares *shares,
                                                   const struct thread_phases *thread, int64_t time)
{
    if (thread->outermost.end > time)
        return &thread->outermost;
    /* On a GPU, autograd runs the backward pass on a thread of its own, while the user's annotation of that
     * pass waits on the main thread. */
    return main_phase(shares, time);
}

/* What a thread works for at `time`, if there is no enclosing phase. */
static struct running_phase *implied_phase_at(struct phase_shares *shares, const struct thread_phases *thread,
                                              int64_t time)
{
    if (thread->backward_end > time)
        return &shares->backward;
    return &shares->forward_and_other;
}

/* Lightning runs the training step and the backward pass inside the optimizer's step, as its closure. */
static bool is_loop(const struct phase_shares *shares, const struct record *span)
{
    const char *name = trace_span_name(shares->trace, span);
    return shares->is_lightnings && (pytorch_is_lightning_loop(name) || pytorch_is_optimizer_step(name));
}

static struct placement start_loop(struct phase_shares *shares, const struct record *span)
{
    share_until(shares, span->time);
    while (shares->loops.count > 0 && ARRAY_LAST(shares->loops).end <= span->time)
        shares->loops.count--;
    const char *name = trace_span_name(shares->trace, span);
    struct running_phase loop = {
        .placement = section_times_add_call(shares->times, name, span),
        .end = span->span.end,
    };
    *ARRAY_PUSH(shares->loops) = loop;
    return place_in(shares, &loop, span->time);
}

static struct placement take_phase(struct phase_shares *shares, const struct record *span)
{
    struct thread_phases *thread = &shares->threads[span->thread];
    if (thread == shares->main_thread && thread->outermost.end <= span->time && is_loop(shares, span))
        return start_loop(shares, span);
    if (thread->outermost.end <= span->time)
        start_outermost_phase(shares, thread, span);
    return place_in(shares, &thread->outermost, span->time);
}

static struct placement take_operator(struct phase_shares *shares, const struct record *span)
{
    const struct thread_phases *thread = &shares->threads[span->thread];
    const struct running_phase *enclosing = enclosing_phase(shares, thread, span->time);
    if (enclosing)
        return place_in(shares, enclosing, span->time);

    struct running_phase *implied = implied_phase_at(shares, thread, span->time);
    if (span->span.end > implied->end) {
        share_until(shares, span->time);
        implied->end = span->span.end;
    }
    return place_in(shares, implied, span->time);
}

void phase_shares_start_backward(struct phase_shares *shares, const struct record *span)
{
    struct thread_phases *thread = &shares->threads[span->thread];
    thread->backward_end = MAXIMUM(thread->backward_end, span->span.end);
}

struct placement phase_shares_take_span(struct phase_shares *shares, const struct record *span)
{
    /* A step holds all the phases, so it belongs to none of them. */
    if (span->flags & RECORD_STEP)
        return section_times_place(shares->times, SECTION_ALL, span->time);
    if (span->flags & RECORD_PHASE)
        return take_phase(shares, span);
    return take_operator(shares, span);
}

struct placement phase_shares_place_instant(struct phase_shares *shares, uint32_t thread, int64_t time)
{
    const struct thread_phases *phases = &shares->threads[thread];
    const struct running_phase *phase = enclosing_phase(shares, phases, time);
    if (!phase)
        phase = implied_phase_at(shares, phases, time);
    return place_in(shares, phase, time);
}

void phase_shares_close(struct phase_shares *shares)
{
    share_until(shares, shares->times->range.to);
    free(shares->threads);
    free(shares->loops.items);
    free(shares->off_main.items);
}
