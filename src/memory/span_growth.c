#include "memory/span_growth.h"

#include "base/order.h"
#include "memory/periods.h"

#include <stdlib.h>

#define NO_SPAN SIZE_MAX

/* For each span, the place of the one before it that has the same name and cycle, or NO_SPAN. If no name
 * repeats, all count as the same. The caller frees the result. */
static size_t *link_like_spans(const struct step_history *history)
{
    size_t name_count = names_count(&history->names);
    bool names_repeat = name_count < history->steps.count;
    size_t *previous = alloc_zeroed(history->steps.count, sizeof *previous);
    size_t *after_latest = alloc_zeroed(name_count, sizeof *after_latest);
    size_t cycle_start = 0;
    for (size_t i = 0; i < history->steps.count; i++) {
        if (history->steps.items[i].after_gap)
            cycle_start = i;
        size_t *after = &after_latest[names_repeat ? history->steps.items[i].name : 0];
        previous[i] = *after > cycle_start ? *after - 1 : NO_SPAN;
        *after = i + 1;
    }
    free(after_latest);
    return previous;
}

/* Whether two like spans come before this one, so that the pass up to it is past the cycle's warm-up. */
static bool is_past_warm_up(const size_t *previous, size_t place)
{
    return previous[place] != NO_SPAN && previous[previous[place]] != NO_SPAN;
}

/* Of several that are as common, the one that ends a pass through the loop. NAME_NONE if no name repeats. */
static uint32_t commonest_name(const struct step_history *history)
{
    size_t *uses = alloc_zeroed(names_count(&history->names), sizeof *uses);
    uint32_t commonest = NAME_NONE;
    size_t most = 2;
    ARRAY_EACH (step, history->steps) {
        uses[step->name]++;
        if (uses[step->name] >= most) {
            most = uses[step->name];
            commonest = step->name;
        }
    }
    free(uses);
    return commonest;
}

/* To see a leak between the spans, like is compared with like: the spans of the commonest name. The rest of
 * the first pass through the loop lies before the second of those, and is warm-up, as in each later cycle. */
static void look_between_spans(const struct step_history *history, const struct step_levels *levels,
                               const size_t *previous, struct device_history *device)
{
    size_t count = history->steps.count;
    bool grows_outside = false;
    bool grows_within_cycle = false;
    for (size_t i = 1; i < count; i++) {
        if (levels[i].start <= levels[i - 1].end)
            continue;
        grows_outside = true;
        if (!history->steps.items[i].after_gap)
            grows_within_cycle = true;
    }
    if (!grows_outside)
        return;

    uint32_t name = commonest_name(history);
    bool *is_chosen = alloc_zeroed(count, sizeof *is_chosen);
    bool *counts = alloc_zeroed(count, sizeof *counts);
    for (size_t i = 0; i < count; i++) {
        is_chosen[i] = name == NAME_NONE || history->steps.items[i].name == name;
        counts[i] = is_chosen[i] && is_past_warm_up(previous, i);
    }
    struct growth between = step_history_growth_from_end_to_end(history, levels, is_chosen, counts);
    free(is_chosen);
    free(counts);

    int64_t own_rate = MAXIMUM(steps_growth_rate(&device->growth), 0);
    /* With nothing to compare, the verdict is "too few", unless the spans' own rows settle it. */
    if (between.steps == 0 && (own_rate > 0 || !grows_within_cycle))
        return;
    if (between.steps > 0 && steps_growth_rate(&between) <= own_rate)
        return;
    if (between.steps == 1)
        between.verdict = GROWTH_UNEVEN;
    device->growth = between;
    device->counts_between = true;
}

/* Whether most of what a span adds is usually freed before the next, as backward frees what forward adds.
 * The spans' own rows then grow without any leak. */
static bool spans_are_undone(const struct step_history *history, const struct step_levels *levels,
                             const size_t *previous)
{
    size_t rising = 0;
    size_t undone = 0;
    for (size_t i = 0; i < history->steps.count; i++) {
        if (previous[i] == NO_SPAN)
            continue;
        const struct step_levels *span = &levels[previous[i]];
        int64_t added = span->end - span->start;
        if (added <= 0)
            continue;
        rising++;
        if (span->end - levels[i].start > added / 2)
            undone++;
    }
    return undone > 0 && 2 * undone >= rising;
}

/* The growth of the passes of that name which grows fastest. */
static struct growth fastest_of_names(const struct step_history *history, const struct step_levels *passes,
                                      const bool *counts)
{
    size_t name_count = names_count(&history->names);
    ARRAY(struct step_levels) *by_name = alloc_zeroed(name_count, sizeof *by_name);
    for (size_t i = 0; i < history->steps.count; i++)
        if (counts[i])
            *ARRAY_PUSH(by_name[history->steps.items[i].name]) = passes[i];
    struct growth fastest = steps_growth(NULL, NULL, 0);
    for (size_t name = 0; name < name_count; name++) {
        struct growth growth = steps_growth(by_name[name].items, NULL, by_name[name].count);
        if (growth.steps > 0 &&
            (fastest.steps == 0 || steps_growth_rate(&growth) > steps_growth_rate(&fastest)))
            fastest = growth;
        free(by_name[name].items);
    }
    free(by_name);
    return fastest;
}

/* Judges the passes through the loop, from each span to the next of its name. A span's level is the lower of
 * its start and its end, since the higher one varies with the batch. The first pass of a cycle is warm-up. */
static void judge_passes(const struct step_history *history, const struct device_summary *summary,
                         const struct step_levels *levels, const size_t *previous,
                         struct device_history *device)
{
    size_t count = history->steps.count;
    struct step_levels *passes = alloc_zeroed(count, sizeof *passes);
    bool *counts = alloc_zeroed(count, sizeof *counts);
    bool are_alike = true;
    for (size_t i = 0; i < count; i++) {
        int64_t level = MINIMUM(levels[i].start, levels[i].end);
        passes[i] = (struct step_levels){.start = level, .end = level};
        size_t before = previous[i];
        if (before != NO_SPAN) {
            passes[before].end = level;
            counts[before] = is_past_warm_up(previous, i);
        }
        if (i > 0 && !history->steps.items[i].after_gap && before != i - 1)
            are_alike = false;
    }
    device->between_cycles = step_history_growth_between_cycles(history, passes, summary);
    device->counts_between = true;
    device->growth =
        are_alike ? steps_growth(passes, counts, count) : fastest_of_names(history, passes, counts);
    if (device->growth.steps == 1)
        device->growth.verdict = device->growth.net > 0 ? GROWTH_UNEVEN : GROWTH_STEADY;
    else if (device->growth.steps > 1 && are_alike)
        periods_judge(history, summary, passes, counts, device);
    free(counts);
    free(passes);
}

void span_growth_judge(const struct step_history *history, const struct device_summary *summary,
                       const struct step_levels *levels, struct device_history *device)
{
    int64_t own_rate = steps_growth_rate(&device->growth);
    size_t *previous = link_like_spans(history);
    struct device_history by_passes = *device;
    bool is_overstated = false;
    if (own_rate > 0 && spans_are_undone(history, levels, previous)) {
        judge_passes(history, summary, levels, previous, &by_passes);
        is_overstated = by_passes.growth.steps == 0 || steps_growth_rate(&by_passes.growth) < own_rate;
    }
    if (is_overstated)
        *device = by_passes;
    else
        look_between_spans(history, levels, previous, device);
    free(previous);
}
