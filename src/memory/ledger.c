#include "memory/ledger.h"

#include "base/order.h"

#include <stdlib.h>

void ledger_add_level(struct ledger *ledger, int64_t time, int64_t level, struct level_cause cause)
{
    if (ledger->level_count == 0)
        ledger->start_time = time;
    while (ledger->maxima.count > 0 && ARRAY_LAST(ledger->maxima).level <= level)
        ledger->maxima.count--;
    *ARRAY_PUSH(ledger->maxima) =
        (struct ledger_entry){.position = ledger->level_count, .level = level, .cause = cause};
    ledger->level_count++;
}

const struct ledger_entry *ledger_highest_since(const struct ledger *ledger, uint64_t position)
{
    /* At most one entry was added for each level since, so the search starts that far from the end. */
    uint64_t levels_since = ledger->level_count - position;
    size_t too_early = ledger->maxima.count - (size_t)MINIMUM(levels_since, ledger->maxima.count);
    size_t late_enough = ledger->maxima.count - 1;
    while (too_early < late_enough) {
        size_t middle = too_early + (late_enough - too_early) / 2;
        if (ledger->maxima.items[middle].position < position)
            too_early = middle + 1;
        else
            late_enough = middle;
    }
    return &ledger->maxima.items[late_enough];
}

void ledger_settle(const struct ledger *ledger, struct holder *holder, int64_t time)
{
    if (holder->since == ledger->level_count)
        return;
    const struct ledger_entry *highest = ledger_highest_since(ledger, holder->since);
    int64_t without = highest->level - holder->held;
    if (!holder->is_settled || without > holder->peak_without) {
        holder->peak_without = without;
        holder->cause_without = highest->cause;
    }
    if (!holder->is_settled || holder->held > holder->highest)
        holder->highest = holder->held;
    int64_t from = holder->is_settled ? holder->since_time : ledger->start_time;
    holder->byte_time += (double)holder->held * (double)(time - from);
    holder->is_settled = true;
    holder->since = ledger->level_count;
    holder->since_time = time;
}

void ledger_set(const struct ledger *ledger, struct holder *holder, int64_t time, int64_t held)
{
    ledger_settle(ledger, holder, time);
    holder->held = held;
}

int64_t ledger_saving(const struct ledger *ledger, const struct holder *holder)
{
    return MAXIMUM(ledger->maxima.items[0].level - holder->peak_without, 0);
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->maxima.items);
    *ledger = (struct ledger){0};
}
