#include "blocks/inference.h"

#include <stdlib.h>

/* The blocks of one site that outlive their calls. A cache is keys and values for each layer, and a result is
 * mostly one tensor, so blocks that have a twin in their call are a group apart. */
struct group {
    int64_t blocks;
    int64_t freed_in_call; /* a later one */
    int64_t kept;          /* through two more calls, or longer */

    uint32_t last_call; /* that left any */
    int64_t last_size;
    int64_t calls;
    int64_t in_a_row; /* calls that left some just after another had */
    int64_t growths;  /* those of them that left larger ones */
    bool has_twins;
};

struct judge {
    struct lasting *lasting;
    const struct forward_passes *calls;
    int64_t end; /* of the last call */
    size_t set_up_count;
    struct map last_calls; /* from a site to the calls that had begun at the birth of its last block */
    struct map twins;      /* from a call, a site and a size to how many such blocks there are */
    struct map places;     /* of groups */
    ARRAY(struct group) groups;
};

static bool is_in_call(const struct judge *judge, struct loop_time time)
{
    return time.passes > 0 && time.time < judge->calls->list.items[time.passes - 1].to;
}

static bool is_left_by_call(const struct judge *judge, const struct lasting_block *block)
{
    if (block->part != PART_FORWARD || block->is_interrupted || !is_in_call(judge, block->birth))
        return false;
    return !block->is_freed || lasting_passes(block) > 0 || !is_in_call(judge, block->death);
}

static uint64_t key_of_twins(const struct lasting_block *block)
{
    return lasting_key_of_size(block->size, map_pair(block->birth.passes, block->site));
}

static struct group *group_of(struct judge *judge, const struct lasting_block *block)
{
    bool has_twins = map_get(&judge->twins, key_of_twins(block)) > 1;
    uint64_t key = map_pair(has_twins, block->site);
    if (map_get(&judge->places, key) == MAP_NONE) {
        map_put(&judge->places, key, (uint32_t)judge->groups.count);
        *ARRAY_PUSH(judge->groups) = (struct group){.has_twins = has_twins};
    }
    return &judge->groups.items[map_get(&judge->places, key)];
}

static void add_to_group(struct judge *judge, const struct lasting_block *block)
{
    struct group *group = group_of(judge, block);
    group->blocks++;
    if (block->is_freed && is_in_call(judge, block->death))
        group->freed_in_call++;
    else if (lasting_passes(block) >= 2)
        group->kept++;
    if (group->calls > 0 && block->birth.passes == group->last_call)
        return;
    if (group->calls > 0 && block->birth.passes == group->last_call + 1)
        group->in_a_row++;
    if (group->calls > 0 && block->size > group->last_size)
        group->growths++;
    group->calls++;
    group->last_call = block->birth.passes;
    group->last_size = block->size;
}

static void survey(struct judge *judge)
{
    /* In a run without backward, the passes that count are the model's. */
    ARRAY_EACH (block, judge->lasting->blocks) {
        block->birth.passes = (uint32_t)forward_passes_begun(judge->calls, block->birth.time);
        block->death.passes = (uint32_t)forward_passes_begun(judge->calls, block->death.time);
        block->is_set_up = block->birth.passes == 0 && !block->follows_forward;
        if (block->is_set_up && lasting_outlives(block, judge->end))
            judge->set_up_count++;
        map_put(&judge->last_calls, block->site, block->birth.passes);
        if (is_left_by_call(judge, block))
            map_put(&judge->twins, key_of_twins(block),
                    map_get(&judge->twins, key_of_twins(block)) == MAP_NONE ? 1 : 2);
    }
    ARRAY_EACH (block, judge->lasting->blocks)
        if (is_left_by_call(judge, block))
            add_to_group(judge, block);
}

static bool is_cache(const struct group *group)
{
    /* The model replaces it as it runs. */
    if (group->freed_in_call * 2 >= group->blocks)
        return true;
    /* The caller hands it back in, and it grows. */
    if (group->has_twins && group->growths > 0 && group->growths * 4 >= (group->calls - 1) * 3)
        return true;
    /* One call makes it at its full size, and the next ones fill it. */
    return group->has_twins && group->kept * 2 >= group->blocks && group->in_a_row == 0;
}

static enum role role_of(struct judge *judge, const struct lasting_block *block)
{
    const struct lasting *lasting = judge->lasting;
    if (block->is_interrupted && !block->is_set_up)
        return block->birth.passes > 1 ? lasting_role_if_unfinished(lasting, block, ROLE_ACTIVATIONS)
                                       : ROLE_ACTIVATIONS;
    if (is_left_by_call(judge, block) && is_cache(group_of(judge, block)))
        return ROLE_CACHE;
    if (!lasting_outlives(block, judge->end) && !block->is_interrupted) {
        bool recurs = map_get(&judge->last_calls, block->site) > block->birth.passes;
        bool is_long_lived = lasting_passes(block) > 2 || (lasting_passes(block) == 2 && !recurs);
        return is_long_lived ? ROLE_PERSISTENT : ROLE_FORWARD_TEMPORARIES;
    }

    /* The program may free the rest on its way out, which says nothing. */
    if (block->is_set_up && (!block->is_freed || judge->set_up_count > FEW_BLOCKS))
        return ROLE_PERSISTENT;
    enum role role = lasting_role_of_same(lasting, block);
    if (role == ROLE_COUNT && lasting_passes(block) < 2)
        role = lasting_role_of_site(lasting, block);
    if (role != ROLE_COUNT)
        return role;
    if (lasting_passes(block) >= 2)
        return ROLE_PERSISTENT;
    if (block->is_freed)
        return ROLE_FORWARD_TEMPORARIES;
    return lasting_passes(block) == 0 ? ROLE_ACTIVATIONS : ROLE_PERSISTENT;
}

static enum role role_without_calls(const struct lasting_block *block, size_t spanning_count)
{
    /* Of a pass that ran before a snapshot's history, only the stacks tell. */
    if (block->follows_forward)
        return lasting_steps(block) > 0 ? ROLE_FORWARD_TEMPORARIES : ROLE_ACTIVATIONS;
    if (!block->is_freed)
        return ROLE_PERSISTENT;
    return block->is_set_up && spanning_count > FEW_BLOCKS ? ROLE_PERSISTENT : ROLE_FORWARD_TEMPORARIES;
}

void inference_settle(struct lasting *lasting, const struct forward_passes *calls)
{
    struct judge judge = {.lasting = lasting, .calls = calls};
    size_t spanning_count = 0;
    ARRAY_EACH (block, lasting->blocks)
        if (block->is_set_up)
            spanning_count++;
    if (calls->list.count > 0) {
        judge.end = ARRAY_LAST(calls->list).to;
        survey(&judge);
    }

    ARRAY_EACH (block, lasting->blocks) {
        if (block->role != ROLE_COUNT)
            continue;
        if (block->part == PART_OPTIMIZER)
            block->role = ROLE_OPTIMIZER_STATE;
        else if (block->part != PART_FORWARD)
            block->role = ROLE_GRADIENTS;
        else if (calls->list.count == 0)
            block->role = (uint8_t)role_without_calls(block, spanning_count);
        else
            block->role = (uint8_t)role_of(&judge, block);
        if (lasting_passes(block) > 0 && !(block->is_set_up && block->role == ROLE_PERSISTENT))
            lasting_remember(lasting, block);
    }
    map_free(&judge.last_calls);
    map_free(&judge.twins);
    map_free(&judge.places);
    free(judge.groups.items);
}
