#include "memory/growers.h"

#include "base/order.h"
#include "blocks/replay.h"
#include "memory/slack.h"
#include "model/allocator.h"

#include <stdlib.h>

struct owner_history {
    int64_t held;
    int64_t held_before;       /* at the end of the last step */
    bool is_touched;           /* since then */
    int64_t more_large_blocks; /* since then too */
    int64_t more_large_bytes;
    ARRAY(int64_t) changes; /* in the steps that count, if not 0 */
};

struct owner_histories {
    ARRAY(struct owner_history) owners; /* by the replay's number */
    ARRAY(uint32_t) touched;
    uint32_t *pile_owners; /* by site: that of the latest block of its pile */
    int64_t slack;         /* of all owners' blocks */
};

/* No step's end sees a block that dies in its own step. Those are nearly all, and need no owner. */
static int64_t keep_if_lasting(const struct block *block, uint32_t device, void *context)
{
    const struct growers_request *request = context;
    return device == request->device && block->death != DEATH_IN_ITS_STEP ? block->size : 0;
}

static struct owner_history *touch_owner(struct owner_histories *histories, uint32_t number)
{
    while (histories->owners.count <= number)
        *ARRAY_PUSH(histories->owners) = (struct owner_history){0};
    if (!histories->owners.items[number].is_touched)
        *ARRAY_PUSH(histories->touched) = number;
    histories->owners.items[number].is_touched = true;
    return &histories->owners.items[number];
}

/* `sign` is 1 for a birth and -1 for a death. */
static void count_block(struct owner_histories *histories, const struct build_up_sites *left_out,
                        const struct block *block, int sign)
{
    int64_t slack = slack_of_block(block->size, block->requested);
    histories->slack += sign * slack;
    if (build_up_has(left_out, block)) {
        histories->pile_owners[block->location.site] = block->owner;
        return;
    }
    struct owner_history *owner = touch_owner(histories, block->owner);
    owner->held += sign * (block->size - slack);
    if (block->size > LARGEST_SMALL_BLOCK) {
        owner->more_large_blocks += sign;
        owner->more_large_bytes += sign * block->size;
    }
}

/* In a trace, the slack is estimated only for the whole device. If the owners whose large blocks were merely
 * replaced have gained just that much, none of it is growth. */
static void discount_rests(struct owner_histories *histories, int64_t more_slack)
{
    int64_t gain = 0;
    ARRAY_EACH (number, histories->touched)
        if (histories->owners.items[*number].more_large_blocks == 0)
            gain += histories->owners.items[*number].more_large_bytes;
    ARRAY_EACH (number, histories->touched) {
        struct owner_history *owner = &histories->owners.items[*number];
        if (gain == more_slack && owner->more_large_blocks == 0)
            owner->held -= owner->more_large_bytes;
        owner->more_large_blocks = 0;
        owner->more_large_bytes = 0;
    }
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

void growers_measure(struct block_log *log, struct growers_request request, struct growers *growers)
{
    struct replay replay;
    replay_open(&replay, log,
                (struct replay_options){.by = request.by, .edit = keep_if_lasting, .context = &request});
    struct device_totals *totals = &replay.devices[request.device];
    struct owner_histories histories = {
        .pile_owners = alloc_zeroed(log->sites.list.count, sizeof *histories.pile_owners)};
    size_t period = MAXIMUM(request.period, 1);
    size_t counted = 0;
    size_t next_excess = 0;
    for (size_t step = 0; step < log->steps->count; step++) {
        while (replay_step(&replay, log->steps->items[step].span.end - 1)) {
            ARRAY_EACH (block, replay.died)
                count_block(&histories, request.left_out, block, -1);
            if (replay.born)
                count_block(&histories, request.left_out, replay.born, 1);
        }
        uint32_t older = replay_add_owner(&replay, request.device, slice_of(OWNER_OLDER));
        int64_t older_slack = log->trace->is_snapshot ? request.levels[step].end_slack - histories.slack : 0;
        touch_owner(&histories, older)->held = totals->older - older_slack;
        for (; next_excess < request.left_out->excesses.count; next_excess++) {
            const struct pile_excess *excess = &request.left_out->excesses.items[next_excess];
            if (excess->step > step)
                break;
            touch_owner(&histories, histories.pile_owners[excess->site])->held += excess->bytes;
        }
        if (trace_hides_requests(log->trace, request.device))
            discount_rests(&histories, request.levels[step].end_slack -
                                           (step > 0 ? request.levels[step - 1].end_slack : 0));

        if (request.counts[step])
            counted++;
        if (counted % period != 0)
            continue;
        ARRAY_EACH (number, histories.touched) {
            struct owner_history *owner = &histories.owners.items[*number];
            if (request.counts[step] && owner->held != owner->held_before)
                *ARRAY_PUSH(owner->changes) = owner->held - owner->held_before;
            owner->held_before = owner->held;
            owner->is_touched = false;
        }
        histories.touched.count = 0;
    }

    for (uint32_t number = 0; number < histories.owners.count; number++) {
        struct owner_history *owner = &histories.owners.items[number];
        if (owner->changes.count == 0)
            continue;
        struct grower grower = {.name = number,
                                .median = lower_median(owner, counted / period) / (int64_t)period};
        ARRAY_EACH (change, owner->changes)
            grower.net += *change;
        *ARRAY_PUSH(growers->rows) = grower;
        free(owner->changes.items);
    }
    ARRAY_SORT(growers->rows, compare_growers);
    growers->names = totals->owner_names;
    totals->owner_names = (struct names){0};

    replay_close(&replay);
    free(histories.owners.items);
    free(histories.touched.items);
    free(histories.pile_owners);
}

void growers_free(struct growers *growers)
{
    names_free(&growers->names);
    free(growers->rows.items);
    *growers = (struct growers){0};
}
