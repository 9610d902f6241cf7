#include "analysis/memory/steps.h"

#include "analysis/memory/levels.h"
#include "base/alloc.h"
#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"

#include <stdlib.h>

#define SMALLEST_UNEVEN_GROWTH MIB

struct step_sweep {
    const struct summary *summary;
    const record_list *spans;
    bool *has_events; /* may be NULL */
    struct levels levels;
    struct step_levels **rows; /* by the trace's number of a device: its part of the result, or NULL */
    ARRAY(size_t) open; /* the places in `spans` of those that have started and not ended, in no order */
};

static int64_t level_of(const struct step_sweep *sweep, uint32_t device)
{
    struct level level = sweep->levels.now[device];
    if (!sweep->summary->of_reserved)
        return level.allocated;
    if (level.reserved != UNKNOWN)
        return level.reserved;
    /* What is reserved before the first event is not known. UNKNOWN is below 0. */
    return MAXIMUM(0, device_first_reserved(&sweep->levels.trace->devices.items[device]));
}

/* No span may start or end before `time` that has not yet been opened or closed. */
static void apply_events_before(struct step_sweep *sweep, int64_t time)
{
    struct change change;
    while (levels_step(&sweep->levels, time - 1, &change)) {
        /* A span that is open at the start of a cycle ends with the one before. */
        if (levels_starts_cycle(&change))
            continue;
        if (sweep->has_events && change.kind != CHANGE_ASIDE) {
            ARRAY_EACH (span_index, sweep->open)
                sweep->has_events[*span_index] = true;
        }
        struct step_levels *row = sweep->rows[change.event.device];
        if (!row)
            continue;
        int64_t level = level_of(sweep, change.event.device);
        ARRAY_EACH (span_index, sweep->open) {
            struct step_levels *step = &row[*span_index];
            step->peak = MAXIMUM(step->peak, level);
            step->end = level;
        }
    }
}

static int64_t end_of_open_span(const struct step_sweep *sweep, size_t place)
{
    size_t span_index = sweep->open.items[place];
    return sweep->spans->items[span_index].span.end;
}

/* The place in `open`, which must not be empty, of the span that ends first. */
static size_t first_to_end(const struct step_sweep *sweep)
{
    size_t first = 0;
    for (size_t place = 1; place < sweep->open.count; place++)
        if (end_of_open_span(sweep, place) < end_of_open_span(sweep, first))
            first = place;
    return first;
}

static void close_spans_until(struct step_sweep *sweep, int64_t time)
{
    while (sweep->open.count > 0) {
        size_t first = first_to_end(sweep);
        int64_t end = end_of_open_span(sweep, first);
        if (end > time)
            return;
        apply_events_before(sweep, end);
        sweep->open.items[first] = ARRAY_LAST(sweep->open);
        sweep->open.count--;
    }
}

static void open_span(struct step_sweep *sweep, size_t span_index)
{
    int64_t start = sweep->spans->items[span_index].time;
    close_spans_until(sweep, start);
    apply_events_before(sweep, start);
    ARRAY_EACH (device, sweep->summary->devices) {
        int64_t level = level_of(sweep, device->number);
        struct step_levels *row = sweep->rows[device->number];
        row[span_index] = (struct step_levels){.start = level, .peak = level, .end = level};
    }
    *ARRAY_PUSH(sweep->open) = span_index;
}

struct step_levels *steps_measure(struct trace *trace, const struct summary *summary,
                                  const record_list *spans, bool *has_events)
{
    struct step_levels *result = alloc_zeroed(summary->devices.count * spans->count, sizeof *result);
    struct step_sweep sweep = {
        .summary = summary,
        .spans = spans,
        .has_events = has_events,
        .rows = alloc_zeroed(trace->devices.count, sizeof *sweep.rows),
    };
    for (size_t i = 0; i < summary->devices.count; i++) {
        uint32_t number = summary->devices.items[i].number;
        sweep.rows[number] = &result[i * spans->count];
    }

    levels_open(&sweep.levels, trace);
    for (size_t i = 0; i < spans->count; i++)
        open_span(&sweep, i);
    close_spans_until(&sweep, LATEST_TIME);
    levels_close(&sweep.levels);

    free(sweep.rows);
    free(sweep.open.items);
    return result;
}

static enum growth_verdict judge(const struct growth *growth)
{
    int64_t steps_with_first = growth->steps + 1;
    if (steps_with_first < FEWEST_STEPS_TO_JUDGE)
        return GROWTH_TOO_FEW;
    /* A leak shows in nearly every step, however small it is. */
    bool over_three_in_four_rise = 4 * growth->rising > 3 * growth->steps;
    if (over_three_in_four_rise)
        return GROWTH_GROWING;
    if (growth->net >= SMALLEST_UNEVEN_GROWTH)
        return GROWTH_UNEVEN;
    return GROWTH_STEADY;
}

struct growth steps_growth(const struct step_levels *steps, const bool *counts, size_t count)
{
    struct growth growth = {0};
    ARRAY(int64_t) changes = {0};
    for (size_t i = 0; i < count; i++) {
        if (!counts[i])
            continue;
        int64_t change = steps[i].end - steps[i].start;
        *ARRAY_PUSH(changes) = change;
        growth.net += change;
        if (change > 0)
            growth.rising++;
    }
    if (changes.count == 0)
        return (struct growth){.median = UNKNOWN, .net = UNKNOWN, .verdict = GROWTH_TOO_FEW};

    ARRAY_SORT(changes, order_compare_int64);
    growth.steps = (int64_t)changes.count;
    growth.median = changes.items[(changes.count - 1) / 2];
    free(changes.items);
    growth.verdict = judge(&growth);
    return growth;
}

bool steps_grow_by_more(const struct growth *growth, int64_t limit)
{
    return growth->net > (__int128)limit * growth->steps;
}
