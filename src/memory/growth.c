#include "memory/growth.h"

#include "base/order.h"
#include "base/units.h"
#include "memory/periods.h"
#include "memory/span_growth.h"

#include <stdlib.h>

/* A first step is warm-up. On the host that holds after each gap too: the frees of what was allocated unseen
 * are not reported, so the level rises whatever the program does. */
static bool counts_for_growth(const struct step_history *history, size_t place,
                              const struct device_summary *device)
{
    const struct history_step *step = &history->steps.items[place];
    if (place == 0 || step->is_cut || step->is_stub)
        return false;
    return !step->after_gap || device_is_accelerator(device->key);
}

/* What is allocated or freed between two steps counts with the later one. If memory grows by neither
 * reckoning and the two are within 1 KiB, the figures stay those of the steps' own rows. */
static void look_between_steps(const struct step_history *history, const struct step_levels *levels,
                               const bool *counts, struct device_history *device)
{
    struct growth own = device->growth;
    struct growth joined = step_history_growth_from_end_to_end(history, levels, NULL, counts);
    bool is_same = joined.net == own.net && joined.median == own.median && joined.rising == own.rising;
    bool grows = steps_growth_rate(&own) > 0 || steps_growth_rate(&joined) > 0;
    bool is_near = llabs(joined.net - own.net) < KIB && llabs(joined.median - own.median) < KIB;
    if (is_same || (!grows && is_near))
        return;
    /* Something that is freed once between two steps does not undo a leak in each. */
    if (own.verdict == GROWTH_GROWING && joined.median > 0)
        joined.verdict = GROWTH_GROWING;
    device->growth = joined;
    device->counts_between = true;
}

/* What a cycle's first step frees may have been allocated just before it, as the other steps' batches are.
 * That is neither growth between the cycles nor a loss in the step, which is taken to rise as the next one
 * does. Returns a copy of the levels without it. */
static struct step_levels *settle_cycle_starts(const struct step_history *history,
                                               const struct device_summary *summary,
                                               const struct step_levels *levels)
{
    size_t count = history->steps.count;
    struct step_levels *settled = alloc_zeroed(count, sizeof *settled);
    for (size_t i = 0; i < count; i++) {
        settled[i] = levels[i];
        bool shows_loss = levels[i].end < levels[i].start;
        if (!history->steps.items[i].after_gap || !shows_loss || !step_history_shows_gaps(summary) ||
            history->by_span)
            continue;
        bool has_next = i + 1 < count && !history->steps.items[i + 1].after_gap;
        int64_t rise = has_next ? MAXIMUM(levels[i + 1].end - levels[i].end, 0) : 0;
        settled[i].start = MINIMUM(levels[i].start, MAXIMUM(levels[i - 1].end, levels[i].end - rise));
    }
    return settled;
}

void growth_judge(const struct step_history *history, const struct device_summary *summary,
                  const struct step_levels *measured, struct device_history *device)
{
    struct step_levels *levels = settle_cycle_starts(history, summary, measured);
    bool *counts = alloc_zeroed(history->steps.count, sizeof *counts);
    for (size_t i = 0; i < history->steps.count; i++)
        counts[i] = counts_for_growth(history, i, summary);
    device->between_cycles = step_history_growth_between_cycles(history, levels, summary);
    device->growth = steps_growth(levels, counts, history->steps.count);
    device->counts_between = false;
    device->period = 1;
    if (device->growth.verdict != GROWTH_TOO_FEW && history->by_span) {
        span_growth_judge(history, summary, levels, device);
    } else if (device->growth.verdict != GROWTH_TOO_FEW) {
        look_between_steps(history, levels, counts, device);
        /* The collector's rhythm is no period of the loop. Within a period, a first step's loss is real. */
        if (device->promoted <= device->growth.net / 2 || device->promoted == 0)
            periods_judge(history, summary, measured, counts, device);
    }
    free(counts);
    free(levels);
}
