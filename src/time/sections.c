#include "time/sections.h"

#include "base/order.h"
#include "base/unknown.h"
#include "model/pytorch.h"

#include <stdlib.h>
#include <string.h>

/* A schedule that waits or warms up leaves this step out, and then nothing in the trace is cold. */
#define COLD_STEP_NAME "ProfilerStep#0"

/* An end before every time of a trace, for what has not run yet. */
#define NEVER_RAN (-LATEST_TIME)

/* Returns the range of the first ProfilerStep#0 that takes any time, or an empty one. */
static struct time_range find_cold_step(const struct trace *trace)
{
    ARRAY_EACH (step, trace->steps) {
        if (step->span.end > step->time && strcmp(trace_span_name(trace, step), COLD_STEP_NAME) == 0)
            return time_range_of_span(step);
    }
    return (struct time_range){0};
}

static uint32_t find_or_add_section(struct sections *sections, const char *name)
{
    uint32_t section = timing_section(sections->timing, name);
    while (sections->sums.count <= section)
        *ARRAY_PUSH(sections->sums) = (struct section_sums){0};
    return section;
}

/* An implied phase is no span of the trace, but runs as long as any of its operators does. */
static struct running_phase implied_phase(struct sections *sections, const char *name)
{
    uint32_t section = find_or_add_section(sections, name);
    return (struct running_phase){.placement = {.section = section}, .end = NEVER_RAN};
}

void sections_open(struct sections *sections, const struct trace *trace, struct timing *timing,
                   struct time_range range)
{
    *sections = (struct sections){
        .trace = trace,
        .timing = timing,
        .range = range,
        .cold_step = find_cold_step(trace),
        .has_steps = trace_has_step_spans(trace),
        .clock = range.from,
    };
    *ARRAY_PUSH(sections->sums) = (struct section_sums){0}; /* SECTION_ALL */
    sections->forward_and_other = implied_phase(sections, PHASE_FORWARD);
    sections->backward = implied_phase(sections, PHASE_BACKWARD);

    size_t thread_count = names_count(&trace->threads);
    sections->threads = alloc_zeroed(thread_count, sizeof *sections->threads);
    for (size_t i = 0; i < thread_count; i++)
        sections->threads[i] = (struct thread_phases){.outermost.end = NEVER_RAN, .backward_end = NEVER_RAN};
    sections->main_thread = &sections->threads[trace_main_thread(trace)];
    for (uint32_t i = 0; i < names_count(&trace->names); i++)
        if (pytorch_is_lightning_phase(names_text(&trace->names, i)))
            sections->uses_lightning = true;
}

/* Sharing out the wall time */

/* What the main thread works for at `time`, or NULL. */
static const struct running_phase *main_phase(const struct sections *sections, int64_t time)
{
    if (sections->main_thread->outermost.end > time)
        return &sections->main_thread->outermost;
    for (size_t depth = sections->loops.count; depth > 0; depth--)
        if (sections->loops.items[depth - 1].end > time)
            return &sections->loops.items[depth - 1];
    return NULL;
}

/* The placement of time that goes to `phase` at `time`. */
static struct placement place_in(const struct sections *sections, const struct running_phase *phase,
                                 int64_t time)
{
    /* A phase may run across an edge of the cold step, so with steps the time decides, not the call. */
    if (sections->has_steps)
        return sections_place(sections, phase->placement.section, time);
    return phase->placement;
}

/* Adds a phase of another thread. Only the first that still runs can win, so ended ones are dropped only when
 * the list has doubled. */
static void add_off_main(struct sections *sections, struct running_phase added)
{
    if (sections->off_main.count >= sections->crowded_count) {
        size_t kept = 0;
        ARRAY_EACH (phase, sections->off_main) {
            if (phase->end <= sections->clock)
                continue;
            sections->off_main.items[kept] = *phase;
            kept++;
        }
        sections->off_main.count = kept;
        sections->first_running = 0;
        sections->crowded_count = 2 * kept + 1;
    }
    *ARRAY_PUSH(sections->off_main) = added;
}

/* The phase that gets the instant at the clock, by the rules in the header; NULL if none does. */
static const struct running_phase *winning_phase(struct sections *sections)
{
    const struct running_phase *on_main = main_phase(sections, sections->clock);
    if (on_main)
        return on_main;
    for (; sections->first_running < sections->off_main.count; sections->first_running++)
        if (sections->off_main.items[sections->first_running].end > sections->clock)
            return &sections->off_main.items[sections->first_running];
    if (sections->backward.end > sections->clock)
        return &sections->backward;
    if (sections->forward_and_other.end > sections->clock)
        return &sections->forward_and_other;
    return NULL;
}

/* Shares out the wall time up to `time`. Call this before a phase starts or grows there, or the phase would
 * get time from before then. */
static void share_until(struct sections *sections, int64_t time)
{
    time = MINIMUM(time, sections->range.to);
    while (sections->clock < time) {
        const struct running_phase *phase = winning_phase(sections);
        if (!phase) {
            sections->clock = time;
            return;
        }
        int64_t until = MINIMUM(time, phase->end);
        /* A share ends where warm turns to cold, or back. */
        if (sections->clock < sections->cold_step.from)
            until = MINIMUM(until, sections->cold_step.from);
        else if (sections->clock < sections->cold_step.to)
            until = MINIMUM(until, sections->cold_step.to);

        struct placement placement = place_in(sections, phase, sections->clock);
        sections_sums(sections, placement)->wall_share += until - sections->clock;
        sections->clock = until;
    }
}

/* Placing spans */

/* Counts a call of an outermost phase in the section of that name, and returns the call's placement. */
static struct placement count_phase_call(struct sections *sections, const char *name,
                                         const struct record *phase)
{
    uint32_t section = find_or_add_section(sections, name);
    struct section_sums *sums = &sections->sums.items[section];
    struct placement placement = sections_place(sections, section, phase->time);
    if (!sections->has_steps)
        placement.early = sums->calls_in_trace == 0;

    sums->calls_in_trace++;
    if (time_range_meets(sections->range, phase))
        sections_sums(sections, placement)->calls++;
    return placement;
}

/* The phase of the trace that a thread works for at `time`, or NULL. */
static const struct running_phase *enclosing_phase(const struct sections *sections,
                                                   const struct thread_phases *thread, int64_t time)
{
    if (thread->outermost.end > time)
        return &thread->outermost;
    /* On a GPU, autograd runs the backward pass on a thread of its own, while the user's annotation of that
     * pass waits on the main thread. */
    return main_phase(sections, time);
}

/* What a thread works for at `time`, if there is no enclosing phase. */
static struct running_phase *implied_phase_at(struct sections *sections, const struct thread_phases *thread,
                                              int64_t time)
{
    if (thread->backward_end > time)
        return &sections->backward;
    return &sections->forward_and_other;
}

static struct placement place_phase(struct sections *sections, const struct record *span)
{
    struct thread_phases *thread = &sections->threads[span->thread];
    if (thread->outermost.end > span->time)
        return place_in(sections, &thread->outermost, span->time);

    share_until(sections, span->time);
    const char *name = trace_span_name(sections->trace, span);
    struct running_phase phase = {.placement = count_phase_call(sections, name, span), .end = span->span.end};

    /* Lightning runs the training step and the backward pass inside the optimizer's step, as its closure. */
    bool is_loop = thread == sections->main_thread && sections->uses_lightning &&
                   (pytorch_is_lightning_loop(name) || pytorch_is_optimizer_step(name));
    if (is_loop) {
        while (sections->loops.count > 0 && ARRAY_LAST(sections->loops).end <= span->time)
            sections->loops.count--;
        *ARRAY_PUSH(sections->loops) = phase;
    } else {
        thread->outermost = phase;
        /* The clock stands still outside the range, so a phase from there would never be dropped again. */
        if (thread != sections->main_thread && time_range_meets(sections->range, span))
            add_off_main(sections, phase);
    }
    return place_in(sections, &phase, span->time);
}

static struct placement place_operator(struct sections *sections, const struct record *span)
{
    const struct thread_phases *thread = &sections->threads[span->thread];
    const struct running_phase *enclosing = enclosing_phase(sections, thread, span->time);
    if (enclosing)
        return place_in(sections, enclosing, span->time);

    struct running_phase *implied = implied_phase_at(sections, thread, span->time);
    if (span->span.end > implied->end) {
        share_until(sections, span->time);
        implied->end = span->span.end;
    }
    return place_in(sections, implied, span->time);
}

struct placement sections_add_span(struct sections *sections, const struct record *span)
{
    /* Whatever starts on this thread while such a span runs is part of the backward pass. */
    if (span->flags & RECORD_BACKWARD) {
        struct thread_phases *thread = &sections->threads[span->thread];
        thread->backward_end = MAXIMUM(thread->backward_end, span->span.end);
    }

    /* A step holds all the phases, so it belongs to none of them. */
    struct placement placement;
    if (span->flags & RECORD_STEP)
        placement = sections_place(sections, SECTION_ALL, span->time);
    else if (span->flags & RECORD_PHASE)
        placement = place_phase(sections, span);
    else
        placement = place_operator(sections, span);
    time_union_add(&sections_sums(sections, placement)->host, sections->range, span);
    return placement;
}

struct placement sections_place_instant(struct sections *sections, uint32_t thread, int64_t time)
{
    const struct thread_phases *phases = &sections->threads[thread];
    const struct running_phase *phase = enclosing_phase(sections, phases, time);
    if (!phase)
        phase = implied_phase_at(sections, phases, time);
    return place_in(sections, phase, time);
}

void sections_add_gpu_work(struct sections *sections, struct placement placement, const struct record *work)
{
    struct placement_sums *sums = sections_sums(sections, placement);
    time_union_add(&sums->gpu, sections->range, work);
    sums->gpu_share += time_union_add(&sections->gpu, sections->range, work);
}

/* The tables */

static const struct placement_sums *sums_in_state(const struct section_sums *section, enum timing_state state)
{
    return state == STATE_COLD ? &section->early : &section->later;
}

/* Returns the row of the whole run. Its GPU time sums the shares, since the sections' own unions may
 * overlap. */
static struct total_time sum_sections(const struct sections *sections, enum timing_state state, int64_t wall)
{
    int64_t cpu = 0;
    int64_t gpu_busy = 0;
    ARRAY_EACH (section, sections->sums) {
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
        .gpu_busy = sections->trace->has.gpu_work ? gpu_busy : UNKNOWN,
        .details = NAME_NONE,
    };
}

static void add_total_row(const struct sections *sections, uint32_t section, enum timing_state state)
{
    const struct placement_sums *sums = sums_in_state(&sections->sums.items[section], state);
    if (sums->host.length == 0 && sums->gpu.length == 0)
        return;
    *ARRAY_PUSH(sections->timing->totals) = (struct total_time){
        .section = section,
        .state = state,
        .record = UNKNOWN,
        .wall = sums->host.length,
        .cpu = sums->cpu,
        .gpu_busy = sections->trace->has.gpu_work ? sums->gpu.length : UNKNOWN,
        .details = NAME_NONE,
    };
}

static void add_phase_row(const struct sections *sections, uint32_t section, enum timing_state state)
{
    struct timing *timing = sections->timing;
    const struct placement_sums *sums = sums_in_state(&sections->sums.items[section], state);
    if (sums->wall_share == 0 && sums->calls == 0)
        return;

    /* (backward) and (forward and other) are no spans of the trace, so they have no calls to count. */
    bool has_calls = sections->sums.items[section].calls_in_trace > 0;
    uint32_t name = names_add(&timing->names, names_slice(&timing->sections, section));
    *ARRAY_PUSH(timing->phases) = (struct phase_time){
        .state = state,
        .record = UNKNOWN,
        .name = name,
        .count = has_calls ? sums->calls : UNKNOWN,
        .total = sums->wall_share,
    };
}

static void add_rows_of_state(const struct sections *sections, enum timing_state state, int64_t wall)
{
    struct timing *timing = sections->timing;
    struct total_time whole = sum_sections(sections, state, wall);
    *ARRAY_PUSH(timing->totals) = whole;

    size_t first_phase = timing->phases.count;
    for (uint32_t section = 0; section < sections->sums.count; section++) {
        if (section == SECTION_ALL)
            continue;
        add_total_row(sections, section, state);
        add_phase_row(sections, section, state);
    }
    timing_close_phases(timing, first_phase, &whole);
}

void sections_close(struct sections *sections)
{
    struct time_range range = sections->range;
    share_until(sections, range.to);

    int64_t cold = 0;
    if (sections->has_steps) {
        cold = time_range_overlap(range, sections->cold_step.from, sections->cold_step.to);
    } else {
        ARRAY_EACH (section, sections->sums) {
            /* A phase that is called only once has no warm call to compare with, so that call is not cold. */
            if (section->calls_in_trace == 1) {
                section->later = section->early;
                section->early = (struct placement_sums){0};
            }
            cold += section->early.wall_share;
        }
    }
    int64_t unrecorded = cycles_time_in_gaps(&sections->trace->cycles, range.from, range.to);
    int64_t warm = time_range_length(range) - unrecorded - cold;

    if (cold > 0)
        add_rows_of_state(sections, STATE_COLD, cold);
    /* A range without any time still gets a total, of 0. */
    if (warm > 0 || cold == 0)
        add_rows_of_state(sections, STATE_WARM, warm);

    free(sections->sums.items);
    free(sections->threads);
    free(sections->loops.items);
    free(sections->off_main.items);
}
