#include "analysis/compare/profile.h"

#include "analysis/memory/steps.h"
#include "analysis/time/time_range.h"
#include "base/map.h"
#include "base/order.h"
#include "base/unknown.h"

#include <stdlib.h>

/* GPU time
 *
 * A stretch's busy time is the GPU's busy time up to its end, less that up to its start. So one sweep over
 * the work serves all stretches, however they overlap. */

enum edge_side { EDGE_START, EDGE_END };

struct stretch_edge {
    int64_t time;
    enum edge_side side;
    struct stretch *stretch;
};

typedef ARRAY(struct stretch_edge) stretch_edge_list;

/* Sets the stretch's time, and notes its edges. It must not move until measure_gpu_time is done. */
static void set_range(struct stretch *stretch, struct time_range range, stretch_edge_list *edges)
{
    stretch->time = time_range_length(range);
    *ARRAY_PUSH(*edges) = (struct stretch_edge){.time = range.from, .side = EDGE_START, .stretch = stretch};
    *ARRAY_PUSH(*edges) = (struct stretch_edge){.time = range.to, .side = EDGE_END, .stretch = stretch};
}

static int compare_edges(const void *a, const void *b)
{
    const struct stretch_edge *first = a;
    const struct stretch_edge *second = b;
    return ORDER(first->time, second->time);
}

static void measure_gpu_time(struct trace *trace, stretch_edge_list *edges)
{
    ARRAY_SORT(*edges, compare_edges);
    ARRAY_EACH (edge, *edges)
        edge->stretch->gpu_busy = 0;

    /* Not the window: a phase that starts in it is measured to its own end. */
    const struct time_range all_time = {.from = -LATEST_TIME, .to = LATEST_TIME};
    struct time_union busy = {0};
    struct cursor *cursor = trace_open_gpu_spans(trace);
    const struct record *work = cursor_next(cursor);

    ARRAY_EACH (edge, *edges) {
        while (work && work->time < edge->time) {
            time_union_add(&busy, all_time, work);
            work = cursor_next(cursor);
        }
        int64_t busy_so_far = time_union_length_before(&busy, all_time, edge->time);
        if (edge->side == EDGE_START)
            edge->stretch->gpu_busy -= busy_so_far;
        else
            edge->stretch->gpu_busy += busy_so_far;
    }
    cursor_close(cursor);
}

/* The median span */

static int compare_lengths(const void *a, const void *b)
{
    struct time_range first = time_range_of_span(a);
    struct time_range second = time_range_of_span(b);
    if (time_range_length(first) != time_range_length(second))
        return ORDER(time_range_length(first), time_range_length(second));
    /* Spans of one length differ in GPU time, so the choice among them must not be left to qsort. */
    return ORDER(first.from, second.from);
}

/* The lower median by length. Reorders the spans, of which there must be one. */
static struct time_range median_span(record_list *spans)
{
    ARRAY_SORT(*spans, compare_lengths);
    return time_range_of_span(&spans->items[(spans->count - 1) / 2]);
}

/* The whole run */

static void measure_whole(struct trace *trace, struct window window, struct profile *profile,
                          stretch_edge_list *edges)
{
    record_list steps = {0};
    window_find_spans(trace, window, NULL, SIZE_MAX, &steps);
    /* A step that the window cuts off would bring in time from outside it. */
    while (steps.count > 0 && ARRAY_LAST(steps).span.end > window.to + 1)
        steps.count--;

    profile->per_step = steps.count > 0;
    struct time_range range;
    if (profile->per_step)
        range = median_span(&steps);
    else if (trace->work.any)
        range = time_range_in_window(trace->work, window);
    else
        range = time_range_in_window(trace->memory, window);
    set_range(&profile->whole, range, edges);
    free(steps.items);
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
    struct step_levels *levels = steps_measure(trace, summary, spans);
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

static void measure_phase_times(const record_list *spans, const struct map *places, struct profile *profile,
                                stretch_edge_list *edges)
{
    record_list *by_phase = alloc_zeroed(profile->phases.count, sizeof *by_phase);
    ARRAY_EACH (span, *spans) {
        uint32_t place = map_get(places, span->span.name);
        *ARRAY_PUSH(by_phase[place]) = *span;
    }
    for (size_t place = 0; place < profile->phases.count; place++) {
        struct time_range median = median_span(&by_phase[place]);
        set_range(&profile->phases.items[place], median, edges);
        free(by_phase[place].items);
    }
    free(by_phase);
}

static void measure_phases(struct trace *trace, struct window window, const struct summary *summary,
                           const char *pattern, struct profile *profile, stretch_edge_list *edges)
{
    record_list spans = {0};
    window_find_spans(trace, window, pattern, SIZE_MAX, &spans);

    struct map places = {0};
    add_phases(trace, &spans, profile, &places);
    measure_phase_memory(trace, summary, &spans, &places, profile);
    measure_phase_times(&spans, &places, profile, edges);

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
    stretch_edge_list edges = {0};
    measure_whole(trace, window, profile, &edges);
    if (pattern)
        measure_phases(trace, window, summary, pattern, profile, &edges);
    if (trace->has.gpu_work)
        measure_gpu_time(trace, &edges);
    free(edges.items);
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
