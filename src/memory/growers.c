#include "memory/growers.h"

#include "base/order.h"
#include "blocks/replay.h"

#include <stdlib.h>

struct owner_history {
    int64_t held_before;    /* at the end of the last step */
    bool is_touched;        /* since then */
    ARRAY(int64_t) changes; /* in the steps that count, if not 0 */
};

struct grower_sweep {
    ARRAY(struct owner_history) owners; /* by the replay's number */
    ARRAY(uint32_t) touched;
};

/* No step's end sees a block that dies in its own step. Those are nearly all, and need no owner. */
static int64_t keep_if_lasting(const struct block *block, uint32_t device, void *context)
{
    const uint32_t *wanted_device = context;
    return device == *wanted_device && block->death != DEATH_IN_ITS_STEP ? block->size : 0;
}

static void touch_owner(struct grower_sweep *sweep, uint32_t number)
{
    while (sweep->owners.count <= number)
        *ARRAY_PUSH(sweep->owners) = (struct owner_history){0};
    if (!sweep->owners.items[number].is_touched)
        *ARRAY_PUSH(sweep->touched) = number;
    sweep->owners.items[number].is_touched = true;
}

/* The owner has `step_count` changes, and all that are not listed are 0. This sorts the list. */
static int64_t lower_median(struct owner_history *owner, size_t step_count)
{
    ARRAY_SORT(owner->changes, order_compare_int64);
    size_t falls = 0;
    while (falls < owner->changes.count && owner->changes.items[falls] < 0)
        falls++;
    size_t zeros = step_count - owner->changes.count;
    size_t middle = (step_count - 1) / 2;
    if (middle < falls)
        return owner->changes.items[middle];
    if (middle < falls + zeros)
        return 0;
    return owner->changes.items[middle - zeros];
}

static int compare_growers(const void *a, const void *b)
{
    const struct grower *first = a;
    const struct grower *second = b;
    if (first->net != second->net)
        return ORDER(second->net, first->net);
    return ORDER(first->name, second->name);
}

void growers_measure(struct block_log *log, uint32_t device, enum grouping by, const bool *counts,
                     struct growers *growers)
{
    struct replay replay;
    replay_open(&replay, log, (struct replay_options){.by = by, .edit = keep_if_lasting, .context = &device});
    struct device_totals *totals = &replay.devices[device];
    struct grower_sweep sweep = {0};
    size_t counted = 0;
    for (size_t step = 0; step < log->steps->count; step++) {
        while (replay_step(&replay, log->steps->items[step].span.end - 1)) {
            ARRAY_EACH (block, replay.died)
                touch_owner(&sweep, block->owner);
            if (replay.born)
                touch_owner(&sweep, replay.born->owner);
        }
        uint32_t older = replay_add_owner(&replay, device, slice_of(OWNER_OLDER));
        touch_owner(&sweep, older);

        ARRAY_EACH (number, sweep.touched) {
            struct owner_history *owner = &sweep.owners.items[*number];
            int64_t held = *number == older ? totals->older : totals->owners.items[*number];
            if (counts[step] && held != owner->held_before)
                *ARRAY_PUSH(owner->changes) = held - owner->held_before;
            owner->held_before = held;
            owner->is_touched = false;
        }
        sweep.touched.count = 0;
        if (counts[step])
            counted++;
    }

    for (uint32_t number = 0; number < sweep.owners.count; number++) {
        struct owner_history *owner = &sweep.owners.items[number];
        if (owner->changes.count == 0)
            continue;
        struct grower grower = {.name = number, .median = lower_median(owner, counted)};
        ARRAY_EACH (change, owner->changes)
            grower.net += *change;
        *ARRAY_PUSH(growers->rows) = grower;
        free(owner->changes.items);
    }
    ARRAY_SORT(growers->rows, compare_growers);
    growers->names = totals->owner_names;
    totals->owner_names = (struct names){0};

    replay_close(&replay);
    free(sweep.owners.items);
    free(sweep.touched.items);
}

void growers_free(struct growers *growers)
{
    names_free(&growers->names);
    free(growers->rows.items);
    *growers = (struct growers){0};
}
