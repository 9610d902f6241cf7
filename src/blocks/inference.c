#include "blocks/inference.h"

#include "blocks/sites.h"

#include <stdlib.h>

/* The blocks of one site that outlive their calls. A cache is keys and values for each layer, and a result is
 * mostly one tensor, so blocks that have a twin in their call are a group apart. Without sites,
 * the number of twins tells the groups apart. */
struct group {
    int64_t blocks;
    int64_t freed_in_call; /* a later one */
    int64_t kept;          /* for longer than one pass can be */

    uint32_t last_call; /* that left any */
    int64_t last_size;
    bool was_freed; /* what that call left */
    int64_t calls;
    int64_t in_a_row; /* calls that left some just after another had */
    int64_t growths;  /* those of them that left larger ones */
    bool has_twins;
};

/* One forward pass may call so many modules in turn, such as an encoder, a decoder and a loss. */
enum { MOST_CALLS_IN_A_PASS = 3 };

/* What one call and the time after it leave until the trace ends or a request fails. */
struct remains {
    int64_t sizes; /* how many different ones the call's blocks have */
    int64_t later_blocks;
};

struct judge {
    struct lasting *lasting;
    const struct forward_passes *calls;
    int64_t end; /* of the last call */
    bool has_optimizer;
    size_t set_up_count;
    struct remains *remains; /* by the number of the call, from 1 */
    struct map set_up_sizes;
    struct map equals;       /* from a call and a size to how many such blocks it hands on */
    struct map cache_counts; /* its keys are those of `equals`' values that a cache has */
    struct map last_calls;   /* from a site to the calls that had begun at the birth of its last block */
    struct map twins;        /* from a call, a site and a size to how many such blocks there are */
    struct map places;       /* of groups */
    ARRAY(struct group) groups;
};

static bool is_in_call(const struct judge *judge, struct loop_time time)
{
    return time.passes > 0 && time.time < judge->calls->list.items[time.passes - 1].to;
}

static bool is_unfinished(const struct lasting_block *block)
{
    return !block->is_freed || block->is_interrupted;
}

static bool is_left_by_call(const struct judge *judge, const struct lasting_block *block)
{
    if (block->part != PART_FORWARD)
        return false;
    /* Beam search reorders the cache between two calls. */
    if (!is_in_call(judge, block->birth))
        return block->birth.passes > 0 && !is_unfinished(block) && lasting_passes(block) == 1 &&
               is_in_call(judge, block->death);
    if (block->is_interrupted)
        return lasting_passes(block) > 0;
    return !block->is_freed || lasting_passes(block) > 0 || !is_in_call(judge, block->death);
}

/* It is the same for blocks of one size from one call, or from the time after one. */
static uint64_t key_of_equals(const struct judge *judge, const struct lasting_block *block)
{
    return lasting_key_of_size(block->size, map_pair(block->birth.passes, is_in_call(judge, block->birth)));
}

/* Twins are equals from one site. */
static uint64_t key_of_twins(const struct judge *judge, const struct lasting_block *block)
{
    return key_of_equals(judge, block) + 2 * (uint64_t)block->site;
}

static bool recurs(const struct judge *judge, const struct lasting_block *block)
{
    return map_get(&judge->last_calls, lasting_key_of_origin(block)) > block->birth.passes;
}

static struct group *group_of(struct judge *judge, const struct lasting_block *block)
{
    uint32_t twins = map_get(&judge->twins, key_of_twins(judge, block));
    uint64_t key = map_pair(block->site == NO_FRAMES ? twins : twins > 1, block->site);
    if (map_get(&judge->places, key) == MAP_NONE) {
        map_put(&judge->places, key, (uint32_t)judge->groups.count);
        *ARRAY_PUSH(judge->groups) = (struct group){.has_twins = twins > 1};
    }
    return &judge->groups.items[map_get(&judge->places, key)];
}

/* One tensor from between two calls is more likely a result that the next call replaces. */
static bool is_in_group(struct judge *judge, const struct lasting_block *block)
{
    return is_left_by_call(judge, block) &&
           (is_in_call(judge, block->birth) || group_of(judge, block)->has_twins);
}

static void add_to_group(struct judge *judge, const struct lasting_block *block)
{
    struct group *group = group_of(judge, block);
    group->blocks++;
    if (!is_unfinished(block) && is_in_call(judge, block->death))
        group->freed_in_call++;
    else if (lasting_passes(block) >= MOST_CALLS_IN_A_PASS)
        group->kept++;
    if (group->calls > 0 && block->birth.passes == group->last_call)
        return;
    if (group->calls > 0 && block->birth.passes == group->last_call + 1)
        group->in_a_row++;
    if (group->calls > 0 && block->size > group->last_size && group->was_freed)
        group->growths++;
    group->calls++;
    group->last_call = block->birth.passes;
    group->last_size = block->size;
    group->was_freed = !is_unfinished(block);
}

static void count_remains(struct judge *judge)
{
    judge->remains = alloc_zeroed(judge->calls->list.count + 1, sizeof *judge->remains);
    struct map sizes = {0};
    ARRAY_EACH (block, judge->lasting->blocks) {
        if (!is_unfinished(block) || block->is_set_up)
            continue;
        struct remains *remains = &judge->remains[block->birth.passes];
        if (block->birth.passes > 0 && !is_in_call(judge, block->birth))
            remains->later_blocks++;
        else if (map_put(&sizes, lasting_key_of_size(block->size, block->birth.passes), 0) == MAP_NONE)
            remains->sizes++;
    }
    map_free(&sizes);
}

static void survey(struct judge *judge)
{
    /* In a run without backward, the passes that count are the model's. */
    ARRAY_EACH (block, judge->lasting->blocks) {
        block->birth.passes = (uint32_t)forward_passes_begun(judge->calls, block->birth.time);
        block->death.passes = (uint32_t)forward_passes_begun(judge->calls, block->death.time);
        block->is_set_up = block->birth.passes == 0 && !block->follows_forward;
        if (block->is_set_up && lasting_outlives(block, judge->end)) {
            judge->set_up_count++;
            map_put(&judge->set_up_sizes, (uint64_t)block->size, 0);
        }
        map_put(&judge->last_calls, lasting_key_of_origin(block), block->birth.passes);
        if (is_left_by_call(judge, block)) {
            map_increment(&judge->twins, key_of_twins(judge, block));
            map_increment(&judge->equals, key_of_equals(judge, block));
        }
    }
    ARRAY_EACH (block, judge->lasting->blocks)
        if (is_in_group(judge, block))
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

/* The first call, which reads the prompt, is often made by other code than the later ones. But it leaves as
 * many equal blocks as they do. */
static void settle_caches(struct judge *judge)
{
    ARRAY_EACH (block, judge->lasting->blocks)
        if (is_in_group(judge, block) && is_cache(group_of(judge, block)))
            map_put(&judge->cache_counts, map_get(&judge->equals, key_of_equals(judge, block)), 0);
    ARRAY_EACH (block, judge->lasting->blocks) {
        if (block->role != ROLE_COUNT || !is_in_group(judge, block))
            continue;
        uint32_t equals = map_get(&judge->equals, key_of_equals(judge, block));
        if (is_cache(group_of(judge, block)) ||
            (equals > 2 && map_get(&judge->cache_counts, equals) != MAP_NONE)) {
            block->role = ROLE_CACHE;
            lasting_remember(judge->lasting, block);
        }
    }
}

/* Whether the same model was called next, and the run went on. The block's own pass is then over. */
static bool outlives_repeated_call(const struct judge *judge, const struct lasting_block *block)
{
    const struct forward_pass *calls = judge->calls->list.items;
    uint32_t next = block->birth.passes;
    return next > 0 && lasting_passes(block) > 0 && !block->is_interrupted &&
           calls[next].name == calls[next - 1].name;
}

static enum role role_if_unfinished(const struct judge *judge, const struct lasting_block *block)
{
    const struct remains *remains = &judge->remains[block->birth.passes];
    bool is_after_call = block->birth.passes > 0 && !is_in_call(judge, block->birth);
    /* Many blocks between two calls are another model, and blocks of many sizes from one call are its graph.
     */
    if (is_after_call && remains->later_blocks > FEW_BLOCKS && lasting_passes(block) > 0)
        return ROLE_PERSISTENT;
    if (!is_after_call && (remains->sizes > FEW_BLOCKS || judge->has_optimizer))
        return ROLE_ACTIVATIONS;

    enum role role = lasting_role_of_same(judge->lasting, block);
    if (role != ROLE_COUNT)
        return role;
    if (lasting_passes(block) >= MOST_CALLS_IN_A_PASS ||
        (lasting_passes(block) > 0 && recurs(judge, block)) || outlives_repeated_call(judge, block))
        return ROLE_PERSISTENT;
    /* In a first call, a site has shown only its temporaries. */
    if (block->birth.passes <= 1)
        return ROLE_ACTIVATIONS;
    return lasting_role_if_unfinished(judge->lasting, block, ROLE_ACTIVATIONS);
}

static enum role role_of(const struct judge *judge, const struct lasting_block *block)
{
    if (is_unfinished(block)) {
        if (block->is_set_up)
            return ROLE_PERSISTENT;
        /* The call that failed was making the next cache. */
        if (block->is_interrupted && lasting_role_of_site(judge->lasting, block) == ROLE_CACHE &&
            is_in_call(judge, block->birth))
            return ROLE_CACHE;
        return role_if_unfinished(judge, block);
    }
    if (!lasting_outlives(block, judge->end)) {
        /* A batch too outlives several calls if its loop has several modules, but its site goes on making
         * more. */
        bool is_like_weight = !is_in_call(judge, block->birth) &&
                              map_get(&judge->set_up_sizes, (uint64_t)block->size) != MAP_NONE;
        bool is_long_lived = lasting_passes(block) >= 2 && (is_like_weight || !recurs(judge, block));
        return is_long_lived ? ROLE_PERSISTENT : ROLE_FORWARD_TEMPORARIES;
    }

    /* The program frees the rest on its way out, which says nothing. */
    if (block->is_set_up && judge->set_up_count > FEW_BLOCKS)
        return ROLE_PERSISTENT;
    enum role role = lasting_role_of_same(judge->lasting, block);
    if (role == ROLE_COUNT && lasting_passes(block) == 1)
        role = lasting_role_of_site(judge->lasting, block);
    if (role != ROLE_COUNT)
        return role;
    return lasting_passes(block) >= 2 ? ROLE_PERSISTENT : ROLE_FORWARD_TEMPORARIES;
}

static enum role role_without_calls(const struct lasting_block *block, size_t spanning_count)
{
    /* Of a pass that ran before a snapshot's history, only the stacks tell. */
    if (block->follows_forward)
        return lasting_steps(block) > 0 ? ROLE_FORWARD_TEMPORARIES : ROLE_ACTIVATIONS;
    if (!block->is_freed)
        return ROLE_PERSISTENT;
    return block->spans_run && spanning_count > FEW_BLOCKS ? ROLE_PERSISTENT : ROLE_FORWARD_TEMPORARIES;
}

void inference_settle(struct lasting *lasting, const struct forward_passes *calls, bool has_optimizer)
{
    struct judge judge = {.lasting = lasting, .calls = calls, .has_optimizer = has_optimizer};
    size_t spanning_count = 0;
    ARRAY_EACH (block, lasting->blocks)
        if (block->spans_run)
            spanning_count++;
    if (calls->list.count > 0) {
        judge.end = ARRAY_LAST(calls->list).to;
        survey(&judge);
        count_remains(&judge);
        settle_caches(&judge);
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
    map_free(&judge.equals);
    map_free(&judge.cache_counts);
    map_free(&judge.set_up_sizes);
    map_free(&judge.places);
    free(judge.groups.items);
    free(judge.remains);
}
