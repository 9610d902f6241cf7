#include "time/profile.h"

#include "base/map.h"
#include "base/order.h"
#include "base/unknown.h"
#include "memory/steps.h"
#include "model/time_range.h"
#include "model/window.h"

#include <stdlib.h>
#include <string.h>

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

/* Sorts the spans, of which there must be at least one, and returns the lower median by time. */
static struct timed_span median_span(timed_span_list *spans)
{
    ARRAY_SORT(*spans, compare_times);
    return spans->items[(spans->count - 1) / 2];
}

static void set_times(const struct trace *trace, struct profile_part *part, const struct timed_span *span)
{
    part->time = span->time;
    part->gpu_busy = trace->has.gpu_work ? span->launcher.work.length : UNKNOWN;
}

/* The whole run */

/* Makes each step last until the GPU work that it launched has ended. The steps must be all of the trace's,
 * in order, and have their work. */
static void extend_steps_to_gpu_work(timed_span_list *steps)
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

/* Drops the steps that the window cuts, which would bring in time from outside it. */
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

/* Drops the spans that began before the history did, which would seem fast ones. They stay if there is no
 * other span, unless the history has lost entries. The spans must be in order. */
static void drop_cut_spans(const struct trace *trace, timed_span_list *spans)
{
    size_t cut = 0;
    while (cut < spans->count && spans->items[cut].launcher.range.from <= trace->cut_until)
        cut++;
    if (cut == 0 || (cut == spans->count && !(trace->lacks & LACK_START)))
        return;
    spans->count -= cut;
    memmove(spans->items, spans->items + cut, spans->count * sizeof *spans->items);
}

static void measure_all_work(struct trace *trace, struct window window, struct profile_part *whole)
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
    extend_steps_to_gpu_work(steps);
    keep_steps_within(steps, window);
    profile->per_step = steps->count > 0;
    if (!profile->per_step) {
        if (!(trace->lacks & LACK_START) || window.from > trace->cut_until)
            measure_all_work(trace, window, &profile->whole);
        return;
    }
    /* The last prof.step() of a loop opens one more step, in which the program does nothing but stop. */
    const struct launcher *last = &ARRAY_LAST(*steps).launcher;
    if (steps->count > 1 && last->range.from > trace->memory.end && !last->work.any)
        steps->count--;
    drop_cut_spans(trace, steps);
    if (steps->count == 0)
        return;
    struct timed_span median = median_span(steps);
    set_times(trace, &profile->whole, &median);
    profile->shortest_step = steps->items[0].time;
    profile->longest_step = ARRAY_LAST(*steps).time;
}

/* Phases */

struct phase_sweep {
    const record_list *spans;
    const struct map *places;
    struct profile *profile;
};

static void add_span_levels(void *context, size_t place, const struct step_levels *by_device, bool has_events)
{
    (void)has_events;
    const struct phase_sweep *sweep = context;
    uint32_t phase_place = map_get(sweep->places, sweep->spans->items[place].span.name);
    struct profile_part *phase = &sweep->profile->phases.items[phase_place];
    for (size_t device = 0; device < sweep->profile->device_count; device++) {
        const struct step_levels *during = &by_device[device];
        phase->peaks[device] = MAXIMUM(phase->peaks[device], during->peak);
        phase->rises[device] = MAXIMUM(phase->rises[device], during->peak - during->start);
    }
}

static int compare_names_and_starts(const void *a, const void *b)
{
    const struct record *first = a;
    const struct record *second = b;
    if (first->span.name != second->span.name)
        return ORDER(first->span.name, second->span.name);
    return ORDER(first->time, second->time);
}

/* Fills the empty `medians` with the median span of each phase, in their order. It reorders the spans. */
static void find_median_spans(const struct trace *trace, record_list *spans, const struct map *places,
                              timed_span_list *medians)
{
    ARRAY_RESERVE(*medians, places->count);
    medians->count = places->count;
    ARRAY_SORT(*spans, compare_names_and_starts);
    timed_span_list of_phase = {0};
    ARRAY_EACH (span, *spans) {
        *ARRAY_PUSH(of_phase) = time_on_host(span);
        if (span != &ARRAY_LAST(*spans) && span[1].span.name == span->span.name)
            continue;
        drop_cut_spans(trace, &of_phase);
        medians->items[map_get(places, span->span.name)] =
            of_phase.count > 0 ? median_span(&of_phase) : (struct timed_span){.time = UNKNOWN};
        of_phase.count = 0;
    }
    free(of_phase.items);
}

/* Gives the phases all but their times, which are those of the `medians`. */
static bool measure_phases(struct trace *trace, struct window window, const struct summary *summary,
                           const char *pattern, struct profile *profile, timed_span_list *medians,
                           struct error *error)
{
    record_list spans = {0};
    window_find_spans(trace, window, pattern, SIZE_MAX, &spans);
    struct map places = {0}; /* from the trace's number of a name to the place of its phase */
    ARRAY_EACH (span, spans) {
        uint32_t name = span->span.name;
        if (map_get(&places, name) == MAP_NONE)
            map_put(&places, name, names_add(&profile->phase_names, names_slice(&trace->names, name)));
    }

    bool fits = steps_check_count(summary, MAXIMUM(places.count, steps_most_open(&spans)), error);
    if (fits) {
        for (size_t i = 0; i < places.count; i++) {
            struct profile_part phase = {.time = UNKNOWN, .gpu_busy = UNKNOWN};
            phase.peaks = alloc_zeroed(profile->device_count, sizeof *phase.peaks);
            phase.rises = alloc_zeroed(profile->device_count, sizeof *phase.rises);
            /* A peak can be below 0, where a trace without totals frees what came before it. */
            for (size_t device = 0; device < profile->device_count; device++)
                phase.peaks[device] = INT64_MIN;
            *ARRAY_PUSH(profile->phases) = phase;
        }
        struct phase_sweep sweep = {.spans = &spans, .places = &places, .profile = profile};
        steps_sweep(trace, summary, &spans, add_span_levels, &sweep);
        find_median_spans(trace, &spans, &places, medians);
    }
    map_free(&places);
    free(spans.items);
    return fits;
}

bool profile_measure(struct trace *trace, struct window window, const struct summary *summary,
                     const char *pattern, struct profile *profile, struct error *error)
{
    *profile = (struct profile){
        .whole = {.time = UNKNOWN, .gpu_busy = UNKNOWN},
        .device_count = summary->devices.count,
    };
    timed_span_list medians = {0};
    if (pattern && !measure_phases(trace, window, summary, pattern, profile, &medians, error))
        return false;
    timed_span_list steps = {0};
    ARRAY_EACH (step, trace->steps)
        *ARRAY_PUSH(steps) = time_on_host(step);

    launcher_list launchers = {0};
    ARRAY_EACH (step, steps)
        *ARRAY_PUSH(launchers) = &step->launcher;
    ARRAY_EACH (median, medians)
        *ARRAY_PUSH(launchers) = &median->launcher;
    profile->launches = launches_measure_work(trace, window, &launchers);
    free(launchers.items);

    if (!trace->has.no_clock) {
        measure_whole(trace, window, &steps, profile);
        for (size_t i = 0; i < medians.count; i++)
            set_times(trace, &profile->phases.items[i], &medians.items[i]);
    }
    free(steps.items);
    free(medians.items);
    return true;
}

const struct profile_part *profile_find_phase(const struct profile *profile, const char *name)
{
    uint32_t place = names_find(&profile->phase_names, slice_of(name));
    return place == NAME_NONE ? NULL : &profile->phases.items[place];
}

void profile_free(struct profile *profile)
{
    ARRAY_EACH (phase, profile->phases) {
        free(phase->peaks);
        free(phase->rises);
    }
    free(profile->phases.items);
    names_free(&profile->phase_names);
}
