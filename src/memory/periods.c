#include "memory/periods.h"

#include "base/order.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_PERIOD = 16 };

void periods_keep_whole(const struct step_history *history, size_t period, bool *counts)
{
    size_t in_a_row = 0;
    for (size_t i = history->steps.count; i-- > 0;) {
        counts[i] = counts[i] && i >= period;
        if (counts[i])
            in_a_row++;
        if (counts[i] && !history->steps.items[i].after_gap)
            continue;
        size_t first = counts[i] ? i : i + 1;
        memset(counts + first, false, in_a_row % period * sizeof *counts);
        in_a_row = 0;
    }
}

/* The level from which a step's growth counts, if what lies between steps does. It must not be the first. */
static int64_t level_before(const struct step_history *history, const struct step_levels *levels,
                            size_t place)
{
    return history->steps.items[place].after_gap ? levels[place].start : levels[place - 1].end;
}

/* Whether the steps that count differ, and each rises, falls or stays as the one a period before it did. A
 * change of under an eighth of the largest is none. A cycle's first step says nothing, since what was
 * allocated just before it is not known. */
static bool repeats(const struct step_history *history, const struct step_levels *levels, const bool *counts,
                    size_t period)
{
    size_t count = history->steps.count;
    int64_t largest = 0;
    for (size_t i = 1; i < count; i++)
        if (counts[i])
            largest = MAXIMUM(largest, llabs(levels[i].end - level_before(history, levels, i)));

    enum { ANY_DIRECTION = 2 };
    int directions[LONGEST_PERIOD] = {0};
    size_t in_a_row = 0;
    bool has_repeated = false;
    bool differs = false;
    for (size_t i = 1; i < count; i++) {
        if (!counts[i] || history->steps.items[i].after_gap)
            in_a_row = 0;
        if (!counts[i])
            continue;
        int64_t change = levels[i].end - level_before(history, levels, i);
        int direction = llabs(change) < largest / 8 ? 0 : ORDER(change, 0);
        if (history->steps.items[i].after_gap)
            direction = ANY_DIRECTION;
        int *expected = &directions[in_a_row % period];
        if (in_a_row >= period && *expected != ANY_DIRECTION && direction != *expected)
            return false;
        *expected = direction;
        has_repeated = has_repeated || in_a_row >= period;
        differs = differs || (directions[0] != ANY_DIRECTION && direction != directions[0]);
        in_a_row++;
    }
    return has_repeated && differs;
}

static void compare_whole_periods(const struct step_history *history, const struct step_levels *levels,
                                  const bool *counts, size_t period, struct device_history *device)
{
    size_t count = history->steps.count;
    struct step_levels *periods = alloc_zeroed(count, sizeof *periods);
    bool *ends_period = alloc_zeroed(count, sizeof *ends_period);
    size_t counted = 0;
    for (size_t i = 0; i < count; i++) {
        if (!counts[i])
            continue;
        counted++;
        ends_period[i] = counted % period == 0;
        if (ends_period[i])
            periods[i] = (struct step_levels){.start = level_before(history, levels, i + 1 - period),
                                              .end = levels[i].end};
    }
    struct growth growth = steps_growth(periods, ends_period, count);
    free(periods);
    free(ends_period);

    /* Where memory does not grow by either reckoning, the figures stay those of the steps' own rows. */
    if (steps_growth_rate(&growth) <= 0 && steps_growth_rate(&device->growth) <= 0)
        return;
    growth.steps *= (int64_t)period;
    growth.rising *= (int64_t)period;
    growth.median /= (int64_t)period;
    growth.ends_in_clean_up = growth.ends_in_clean_up || device->growth.ends_in_clean_up;
    device->growth = growth;
    device->period = period;
}

/* The growth between the cycles of a loop that has a period. The steps from a gap to the first whole period
 * count with the gap. Only the steps before `end` are looked at. */
static int64_t growth_between_periods(const struct step_history *history,
                                      const struct device_summary *summary, const struct step_levels *levels,
                                      const bool *in_period, size_t end, const struct device_history *device)
{
    int64_t growth = step_history_growth_between_cycles(history, levels, summary);
    ARRAY(int64_t) ends = {0};
    bool is_later_cycle = false;
    for (size_t i = 1; i < end; i++) {
        is_later_cycle = is_later_cycle || history->steps.items[i].after_gap;
        if (in_period[i])
            *ARRAY_PUSH(ends) = levels[i].end;
        else if (is_later_cycle)
            growth += levels[i].end - level_before(history, levels, i);
    }

    /* Cycles may end at different steps of the period, as with and without gradients. That is no growth, so
     * it is at most the rise from the first period's highest end to the last one's. */
    int64_t first = INT64_MIN;
    int64_t last = INT64_MIN;
    for (size_t i = 0; i < MINIMUM(device->period, ends.count); i++) {
        first = MAXIMUM(first, ends.items[i]);
        last = MAXIMUM(last, ends.items[ends.count - 1 - i]);
    }
    free(ends.items);
    return MINIMUM(growth, MAXIMUM(last - first, 0) - MINIMUM(device->growth.net, 0));
}

void periods_judge(const struct step_history *history, const struct device_summary *summary,
                   const struct step_levels *levels, const bool *counts, struct device_history *device)
{
    size_t end = history->steps.count;
    while (!counts[end - 1])
        end--;
    if (device->growth.ends_in_clean_up)
        end--;
    bool *in_period = alloc_zeroed(history->steps.count, sizeof *in_period);
    for (size_t period = 2; period <= LONGEST_PERIOD; period++) {
        memcpy(in_period, counts, end * sizeof *counts);
        periods_keep_whole(history, period, in_period);
        if (repeats(history, levels, in_period, period)) {
            compare_whole_periods(history, levels, in_period, period, device);
            break;
        }
    }

    if (device->period > 1 && step_history_shows_gaps(summary))
        device->between_cycles = growth_between_periods(history, summary, levels, in_period, end, device);
    free(in_period);
}
