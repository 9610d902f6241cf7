#include "time/section_times.h"

#include "base/unknown.h"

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
