#include "blocks/optimizer_state.h"

#include "base/order.h"

#include <stdlib.h>

struct optimizer {
    struct lasting *lasting;
    const struct gradient_sizes *gradients;
    bool is_marked;
};

/* Whether that time lies in the pause after the latest backward pass. */
static bool is_in_pause(const struct optimizer *optimizer, struct loop_time time)
{
    return time.passes > 0 && time.time <= optimizer->lasting->passes.items[time.passes - 1].pause_end;
}

static bool has_size_of_gradient(const struct optimizer *optimizer, const struct lasting_block *block)
{
    return !block->is_bucket && gradient_sizes_count(optimizer->gradients, block->size) > 0;
}

static bool is_left_by_step(const struct optimizer *optimizer, const struct lasting_block *block)
{
    if (optimizer->is_marked)
        return block->part == PART_OPTIMIZER;
    return block->part == PART_FORWARD && has_size_of_gradient(optimizer, block) &&
           is_in_pause(optimizer, block->birth) &&
           (!block->is_freed || lasting_passes(block) > 0 || !is_in_pause(optimizer, block->death));
}

static bool is_freed_by_step(const struct optimizer *optimizer, const struct lasting_block *block)
{
    if (!block->is_freed || lasting_passes(block) == 0)
        return false;
    return optimizer->is_marked ? block->dies_in_optimizer : is_in_pause(optimizer, block->death);
}

/* Replacements */

/* A block that the optimizer frees, and the role that it hands on to the one that takes its place. */
struct replaced_block {
    struct lasting_block *block;
    enum role role; /* ROLE_COUNT for whichever it has by then */
};

typedef ARRAY(struct replaced_block) replaced_list;

static int compare_deaths(const void *a, const void *b)
{
    const struct lasting_block *first = ((const struct replaced_block *)a)->block;
    const struct lasting_block *second = ((const struct replaced_block *)b)->block;
    if (first->death.time != second->death.time)
        return ORDER(first->death.time, second->death.time);
    return ORDER(first->serial, second->serial);
}

/* By their deaths. */
static replaced_list list_replaced(const struct optimizer *optimizer)
{
    replaced_list list = {0};
    struct map set_up_sizes = {0};
    ARRAY_EACH (block, optimizer->lasting->blocks) {
        if (!has_size_of_gradient(optimizer, block))
            continue;
        struct replaced_block replaced = {.block = block, .role = ROLE_COUNT};
        /* A model is built before its optimizer, so the first of each size are the weights. */
        if (block->is_set_up && block->role == ROLE_COUNT) {
            bool is_weight = map_increment(&set_up_sizes, (uint64_t)block->size) <
                             gradient_sizes_count(optimizer->gradients, block->size);
            replaced.role = is_weight ? ROLE_PERSISTENT : ROLE_OPTIMIZER_STATE;
        }
        if ((block->is_set_up || is_left_by_step(optimizer, block)) && is_freed_by_step(optimizer, block))
            *ARRAY_PUSH(list) = replaced;
    }
    map_free(&set_up_sizes);
    ARRAY_SORT(list, compare_deaths);
    return list;
}

/* A block's replacement is the latest of its size that the step has made to last, and that replaces no other.
 */
static void settle_replacements(const struct optimizer *optimizer)
{
    struct lasting_block *blocks = optimizer->lasting->blocks.items;
    size_t count = optimizer->lasting->blocks.count;
    struct map latest = {0}; /* from a size to the place of the top of a stack, which `earlier` chains */
    uint32_t *earlier = alloc_zeroed(count, sizeof *earlier);
    size_t next = 0;
    replaced_list list = list_replaced(optimizer);
    ARRAY_EACH (replaced, list) {
        struct lasting_block *old = replaced->block;
        for (; next < count && blocks[next].birth.time <= old->death.time; next++)
            if (is_left_by_step(optimizer, &blocks[next]))
                earlier[next] = map_put(&latest, (uint64_t)blocks[next].size, (uint32_t)next);

        uint32_t place = map_get(&latest, (uint64_t)old->size);
        if (place == MAP_NONE || blocks[place].birth.passes != old->death.passes)
            continue;
        if (earlier[place] == MAP_NONE)
            map_remove(&latest, (uint64_t)old->size);
        else
            map_put(&latest, (uint64_t)old->size, earlier[place]);
        if (replaced->role != ROLE_COUNT)
            old->role = (uint8_t)replaced->role;
        blocks[place].role = old->role;
        blocks[place].is_replacement = true;
    }
    free(list.items);
    free(earlier);
    map_free(&latest);
}

/* Sets of blocks in the sizes of the gradients */

static bool may_be_copy(const struct optimizer *optimizer, const struct lasting_block *block)
{
    if (block->role != ROLE_COUNT || block->is_replacement)
        return false;
    if (!optimizer->is_marked)
        return is_left_by_step(optimizer, block);
    return block->part == PART_FORWARD && !block->is_set_up && !block->follows_forward &&
           !block->is_interrupted && has_size_of_gradient(optimizer, block);
}

/* Sets `is_mirrored`, by the number of each backward pass, if new blocks after it mirror most of the
 * gradients. Returns for how many. */
static size_t find_mirrored_passes(const struct optimizer *optimizer, bool *is_mirrored)
{
    size_t count = 0;
    uint32_t pass = 0;
    int64_t bytes = 0;
    struct map sizes = {0};
    ARRAY_EACH (block, optimizer->lasting->blocks) {
        if (!may_be_copy(optimizer, block))
            continue;
        if (block->birth.passes != pass) {
            pass = block->birth.passes;
            bytes = 0;
            map_free(&sizes);
        }
        if (map_increment(&sizes, (uint64_t)block->size) <
            gradient_sizes_count(optimizer->gradients, block->size))
            bytes += block->size;
        if (bytes > optimizer->gradients->bytes / 2 && !is_mirrored[pass]) {
            is_mirrored[pass] = true;
            count++;
        }
    }
    map_free(&sizes);
    return count;
}

bool optimizer_state_settle(struct lasting *lasting, const struct gradient_sizes *gradients, bool is_marked)
{
    struct optimizer optimizer = {.lasting = lasting, .gradients = gradients, .is_marked = is_marked};
    settle_replacements(&optimizer);

    /* An optimizer makes its state once. Sets that come again and again, or beside a marked optimizer, are
     * copies of the weights, such as a moving average. */
    bool *is_mirrored = alloc_zeroed(lasting->passes.count + 1, sizeof *is_mirrored);
    bool is_state = find_mirrored_passes(&optimizer, is_mirrored) == 1 && !is_marked;
    bool is_found = is_state;
    ARRAY_EACH (block, lasting->blocks) {
        if (block->is_replacement && block->role != ROLE_COUNT)
            is_found = true;
        else if (block->is_replacement && is_state)
            block->role = ROLE_OPTIMIZER_STATE;
        else if (is_mirrored[block->birth.passes] && may_be_copy(&optimizer, block))
            block->role = is_state ? ROLE_OPTIMIZER_STATE : ROLE_PERSISTENT;
    }
    free(is_mirrored);
    return is_found && !is_marked;
}
