#include "analysis/compare/profile.h"

#include "analysis/memory/steps.h"
#include "analysis/time/time_range.h"
#include "base/map.h"
#include "base/order.h"
#include "base/unknown.h"

#include <stdlib.h>

/* A span of the host, with the time that it is taken to last. */
struct timed_span {
    struct launcher launcher;
    int64_t time;
};

typedef ARRAY(struct timed_span) timed_span_list;

static struct timed_span time_on_host(const struct record *span)
{
    struct time_range range = time_range_of_span(span);
    return (struct timed_span){.launcher = {.range = range}, .time = time_range_length(range)};
}

static int compare_times(const void *a, const void *b)
{
    const struct timed_span *first = a;
    const struct timed_span *second = b;
    if (first->time != second->time)
        return ORDER(first->time, second->time);
    /* Spans of one length differ in GPU time, so the choice among them must not be left to qsort. */
    return ORDER(first->launcher.range.from, second->launcher.range.from);
}

/* The lower median by time. Sorts the spans, of which there must be one. */
static struct timed_span median_span(timed_span_list *spans)
{
    ARRAY_SORT(*spans, compare_times);
    return spans->items[(spans->count - 1) / 2];
}

static void set_times(const struct trace *trace, struct stretch *stretch, const struct timed_span *span)
{
    stretch->time = span->time;
    stretch->gpu_busy = trace->has.gpu_work ? span->launcher.work.length : UNKNOWN;
}

/* The whole run */

/* The steps are all of the trace's, in order, and have their work. */
static void follow_gpu(timed_span_list *steps)
{
    int64_t previous_end = -LATEST_TIME;
    ARRAY_EACH (step, *steps) {
        int64_t start = MAXIMUM(step->launcher.range.from, previous_end);
        int64_t end = MAXIMUM(step->launcher.range.to, start);
        if (step->launcher.work.any)
            end = MAXIMUM(end, step->launcher.work.until);
        step->time = end - start;
        previous_end = end;
    }
}

/* A step that the window cuts off would bring in time from outside it. */
static void keep_steps_within(timed_span_list *steps, struct window window)
{
    size_t kept = 0;
    ARRAY_EACH (step, *steps) {
        struct time_range range = step->launcher.range;
        if (range.from < window.from || range.from > window.to || range.to > window.to + 1)
            continue;
        steps->items[kept] = *step;
        kept++;
    }
    steps->count = kept;
}

static void measure_all_work(struct trace *trace, struct window window, struct stretch *whole)
{
    struct time_range range = time_range_in_window(trace->work.any ? trace->work : trace->memory, window);
    whole->time = time_range_length(range) - cycles_time_in_gaps(&trace->cycles, range.from, range.to);
    if (!trace->has.gpu_work)
        return;
    struct time_union busy = {0};
    struct cursor *cursor = trace_open_gpu_spans(trace);
    const struct record *work;
    while ((work = cursor_next(cursor)))
        time_union_add(&busy, range, work);
    cursor_close(cursor);
    whole->gpu_busy = busy.length;
}

static void measure_whole(struct trace *trace, struct window window, timed_span_list *steps,
                          struct profile *profile)
{
    follow_gpu(steps);
    keep_steps_within(steps, window);
    profile->per_step = steps->count > 0;
    if (!profile->per_step) {
        measure_all_work(trace, window, &profile->whole);
        return;
    }
    struct timed_span median = median_span(steps);
    set_times(trace, &profile->whole, &median);
    profile->shortest_step = steps->items[0].time;
    profile->longest_step = ARRAY_LAST(*steps).time;
}

/* Phases */

/* Adds a phase that has no span yet. */
static void add_phase(struct profile *profile, const char *name)
{
    struct stretch phase = {.time = UNKNOWN, .gpu_busy = UNKNOWN};
    phase.name = alloc_text(name);
    phase.peaks = alloc_zeroed(profile->device_count, sizeof *phase.peaks);
    phase.rises = alloc_zeroed(profile->device_count, sizeof *phase.rises);
    /* Not 0, because levels are negative where a trace without totals frees what came before it. */
    for (size_t device = 0; device < profile->device_count; device++)
        phase.peaks[device] = INT64_MIN;
    *ARRAY_PUSH(profile->phases) = phase;
}

/* Adds a phase for each name among the spans, and fills `places` with the way from a name to its phase. */
static void add_phases(const struct trace *trace, const record_list *spans, struct profile *profile,
                       struct map *places)
{
    ARRAY_EACH (span, *spans) {
        if (map_get(places, span->span.name) != MAP_NONE)
            continue;
        map_put(places, span->span.name, (uint32_t)profile->phases.count);
        add_phase(profile, trace_span_name(trace, span));
    }
}

static void measure_phase_memory(struct trace *trace, const struct summary *summary, const record_list *spans,
                                 const struct map *places, struct profile *profile)
{
    struct step_levels *levels = steps_measure(trace, summary, spans, NULL);
    for (size_t i = 0; i < spans->count; i++) {
        uint32_t place = map_get(places, spans->items[i].span.name);
        struct stretch *phase = &profile->phases.items[place];
        for (size_t device = 0; device < profile->device_count; device++) {
            const struct step_levels *during = &levels[device * spans->count + i];
            phase->peaks[device] = MAXIMUM(phase->peaks[device], during->peak);
            phase->rises[device] = MAXIMUM(phase->rises[device], during->peak - during->start);
        }
    }
    free(levels);
}

/* Appends the median span of each phase, in their order. */
static void find_median_spans(const record_list *spans, const struct map *places, size_t phase_count,
                              timed_span_list *medians)
{
    timed_span_list *by_phase = alloc_zeroed(phase_count, sizeof *by_phase);
    ARRAY_EACH (span, *spans) {
        uint32_t place = map_get(places, span->span.name);
        *ARRAY_PUSH(by_phase[place]) = time_on_host(span);
    }
    for (size_t place = 0; place < phase_count; place++) {
        *ARRAY_PUSH(*medians) = median_span(&by_phase[place]);
        free(by_phase[place].items);
    }
    free(by_phase);
}

/* Gives the phases all but their times, which are those of the `medians`. */
static void measure_phases(struct trace *trace, struct window window, const struct summary *summary,
                           const char *pattern, struct profile *profile, timed_span_list *medians)
{
    record_list spans = {0};
    window_find_spans(trace, window, pattern, SIZE_MAX, &spans);

    struct map places = {0};
    add_phases(trace, &spans, profile, &places);
    measure_phase_memory(trace, summary, &spans, &places, profile);
    find_median_spans(&spans, &places, profile->phases.count, medians);

    map_free(&places);
    free(spans.items);
}

void profile_measure(struct trace *trace, struct window window, const struct summary *summary,
                     const char *pattern, struct profile *profile)
{
    *profile = (struct profile){
        .whole = {.time = UNKNOWN, .gpu_busy = UNKNOWN},
        .device_count = summary->devices.count,
    };
    timed_span_list steps = {0};
    timed_span_list medians = {0};
    ARRAY_EACH (step, trace->steps)
        *ARRAY_PUSH(steps) = time_on_host(step);
    if (pattern)
        measure_phases(trace, window, summary, pattern, profile, &medians);

    launcher_list launchers = {0};
    ARRAY_EACH (step, steps)
        *ARRAY_PUSH(launchers) = &step->launcher;
    ARRAY_EACH (median, medians)
        *ARRAY_PUSH(launchers) = &median->launcher;
    profile->launches = launched_work_measure(trace, window, &launchers);
    free(launchers.items);

    if (!trace->has.no_clock) {
        measure_whole(trace, window, &steps, profile);
        for (size_t i = 0; i < medians.count; i++)
            set_times(trace, &profile->phases.items[i], &medians.items[i]);
    }
    free(steps.items);
    free(medians.items);
}

void profile_free(struct profile *profile)
{
    ARRAY_EACH (phase, profile->phases) {
        free(phase->name);
        free(phase->peaks);
        free(phase->rises);
    }
    free(profile->phases.items);
}
