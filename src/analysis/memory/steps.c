#include "analysis/memory/steps.h"

#include "analysis/memory/levels.h"
#include "base/units.h"

struct sweep {
    const struct summary *summary;
    const record_list *spans;
    struct step_levels *result;
    struct levels levels;
    size_t *place; /* of each device in the summary, or SIZE_MAX */
    ARRAY(size_t) open;
};

static struct step_levels *cell(const struct sweep *sweep, size_t device, size_t span)
{
    return &sweep->result[device * sweep->spans->count + span];
}

static void apply_before(struct sweep *sweep, int64_t time)
{
    for (struct change change; levels_step(&sweep->levels, time - 1, &change);) {
        size_t device = sweep->place[change.event.device];
        for (size_t i = 0; device != SIZE_MAX && i < sweep->open.count; i++) {
            struct step_levels *step = cell(sweep, device, sweep->open.items[i]);
            step->peak = MAXIMUM(step->peak, change.after);
            step->end = change.after;
        }
    }
}

/* Closes the open spans that end by `time`, in the order of their ends. */
static void close_until(struct sweep *sweep, int64_t time)
{
    const struct record *spans = sweep->spans->items;
    while (sweep->open.count) {
        size_t *first = sweep->open.items;
        ARRAY_EACH (open, sweep->open)
            if (spans[*open].span.end < spans[*first].span.end)
                first = open;
        if (spans[*first].span.end > time)
            return;
        apply_before(sweep, spans[*first].span.end);
        *first = sweep->open.items[--sweep->open.count];
    }
}

struct step_levels *steps_measure(struct trace *trace, const struct summary *summary,
                                  const record_list *spans)
{
    struct sweep sweep = {.summary = summary, .spans = spans};
    sweep.result = alloc_zeroed(summary->devices.count * spans->count, sizeof *sweep.result);
    sweep.place = alloc_zeroed(trace->devices.count, sizeof *sweep.place);
    memset(sweep.place, 0xff, trace->devices.count * sizeof *sweep.place);
    for (size_t i = 0; i < summary->devices.count; i++)
        sweep.place[summary->devices.items[i].number] = i;
    levels_open(&sweep.levels, trace);
    for (size_t span = 0; span < spans->count; span++) {
        close_until(&sweep, spans->items[span].time);
        apply_before(&sweep, spans->items[span].time);
        for (size_t i = 0; i < summary->devices.count; i++) {
            int64_t level = sweep.levels.now[summary->devices.items[i].number].allocated;
            *cell(&sweep, i, span) = (struct step_levels){level, level, level};
        }
        *ARRAY_PUSH(sweep.open) = span;
    }
    close_until(&sweep, LATEST_TIME);
    levels_close(&sweep.levels);
    free(sweep.place);
    free(sweep.open.items);
    return sweep.result;
}

int64_t steps_median(int64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, alloc_compare_int64);
    return values[(count - 1) / 2];
}

struct growth steps_growth(const struct step_levels *steps, size_t count)
{
    struct growth growth = {.median = UNKNOWN, .net = UNKNOWN, .verdict = GROWTH_TOO_FEW};
    if (count < 2)
        return growth;
    int64_t *changes = alloc_zeroed(count - 1, sizeof *changes);
    growth.steps = (int64_t)count - 1;
    growth.net = 0;
    for (size_t i = 1; i < count; i++) {
        changes[i - 1] = steps[i].end - steps[i].start;
        growth.net += changes[i - 1];
        growth.rising += changes[i - 1] > 0;
    }
    growth.median = steps_median(changes, count - 1);
    free(changes);
    if (count >= 3)
        growth.verdict = 4 * growth.rising > 3 * growth.steps ? GROWTH_GROWING
                         : growth.net >= MIB                  ? GROWTH_UNEVEN
                                                              : GROWTH_STEADY;
    return growth;
}
