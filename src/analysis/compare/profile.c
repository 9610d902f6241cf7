#include "analysis/compare/profile.h"

#include "analysis/memory/steps.h"

/* A time at which the GPU's busy time so far is to be added to, or taken from, a sum. */
struct reading {
    int64_t time, sign;
    size_t phase; /* SIZE_MAX for the whole run */
};

typedef ARRAY(struct reading) reading_list;

static void plan_reading(reading_list *readings, size_t phase, int64_t from, int64_t to)
{
    *ARRAY_PUSH(*readings) = (struct reading){from, -1, phase};
    *ARRAY_PUSH(*readings) = (struct reading){to, 1, phase};
}

static int compare_readings(const void *a, const void *b)
{
    return ORDER(((const struct reading *)a)->time, ((const struct reading *)b)->time);
}

/* Busy time is the union of all GPU work, so streams that overlap count once. */
static void take_readings(struct trace *trace, reading_list *readings, struct profile *profile)
{
    struct cursor *cursor = trace_open_gpu_spans(trace);
    const struct record *work = cursor_next(cursor);
    int64_t busy = 0, busy_until = -LATEST_TIME;
    ARRAY_SORT(*readings, compare_readings);
    ARRAY_EACH (reading, *readings) {
        for (; work && work->time < reading->time; work = cursor_next(cursor)) {
            busy += MAXIMUM(work->span.end - MAXIMUM(work->time, busy_until), 0);
            busy_until = MAXIMUM(busy_until, work->span.end);
        }
        struct stretch *stretch =
            reading->phase == SIZE_MAX ? &profile->whole : &profile->phases.items[reading->phase];
        int64_t so_far = busy - MAXIMUM(busy_until - reading->time, 0);
        stretch->gpu_busy = (stretch->gpu_busy == UNKNOWN ? 0 : stretch->gpu_busy) + reading->sign * so_far;
    }
    cursor_close(cursor);
}

static int compare_lengths(const void *a, const void *b)
{
    const struct record *first = a, *second = b;
    int order = ORDER(first->span.end - first->time, second->span.end - second->time);
    return order ? order : ORDER(first->time, second->time);
}

/* The length of the median span, whose GPU time is then to be read. */
static int64_t plan_median(record_list *spans, size_t phase, reading_list *readings)
{
    ARRAY_SORT(*spans, compare_lengths);
    const struct record *median = &spans->items[(spans->count - 1) / 2];
    plan_reading(readings, phase, median->time, median->span.end);
    return median->span.end - median->time;
}

static void profile_phases(struct trace *trace, const record_list *spans, const struct summary *summary,
                           struct profile *profile, reading_list *readings)
{
    size_t devices = summary->devices.count;
    struct step_levels *levels = steps_measure(trace, summary, spans);
    size_t *phase_of = alloc_zeroed(names_count(&trace->names), sizeof *phase_of); /* its place + 1 */
    ARRAY(record_list) calls = {0};
    for (size_t i = 0; i < spans->count; i++) {
        const struct record *span = &spans->items[i];
        size_t place = phase_of[span->span.name] ? phase_of[span->span.name] - 1 : calls.count;
        bool first = place >= calls.count;
        if (first) {
            *ARRAY_PUSH(profile->phases) = (struct stretch){alloc_text(trace_span_name(trace, span)), UNKNOWN,
                                                            UNKNOWN, alloc_zeroed(devices, sizeof(int64_t)),
                                                            alloc_zeroed(devices, sizeof(int64_t))};
            *ARRAY_PUSH(calls) = (record_list){0};
            phase_of[span->span.name] = calls.count;
        }
        struct stretch *phase = &profile->phases.items[place];
        *ARRAY_PUSH(calls.items[place]) = *span;
        for (size_t device = 0; device < devices; device++) {
            const struct step_levels *during = &levels[device * spans->count + i];
            phase->peaks[device] = first ? during->peak : MAXIMUM(phase->peaks[device], during->peak);
            phase->rises[device] = MAXIMUM(phase->rises[device], during->peak - during->start);
        }
    }
    for (size_t i = 0; i < calls.count; i++) {
        profile->phases.items[i].time = plan_median(&calls.items[i], i, readings);
        free(calls.items[i].items);
    }
    free(calls.items);
    free(phase_of);
    free(levels);
}

void profile_measure(struct trace *trace, struct window window, const struct summary *summary,
                     const char *pattern, struct profile *profile)
{
    reading_list readings = {0};
    record_list spans = {0};
    *profile = (struct profile){
        .whole.gpu_busy = UNKNOWN, .gpu_work = trace->has.gpu_work, .devices = summary->devices.count};
    window_find_spans(trace, window, NULL, SIZE_MAX, &spans);
    while (spans.count && ARRAY_LAST(spans).span.end - 1 > window.to)
        spans.count--;
    profile->per_step = spans.count;
    if (spans.count) {
        profile->whole.time = plan_median(&spans, SIZE_MAX, &readings);
    } else {
        struct extent all = trace->work.any ? trace->work : trace->memory;
        int64_t from = MAXIMUM(all.start, window.from), to = MAXIMUM(from, MINIMUM(all.end, window.to + 1));
        profile->whole.time = to - from;
        plan_reading(&readings, SIZE_MAX, from, to);
    }
    if (pattern) {
        spans.count = 0;
        window_find_spans(trace, window, pattern, SIZE_MAX, &spans);
        profile_phases(trace, &spans, summary, profile, &readings);
    }
    if (profile->gpu_work)
        take_readings(trace, &readings, profile);
    free(readings.items);
    free(spans.items);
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
