#include "blocks/training.h"

#include "base/order.h"
#include "blocks/optimizer_state.h"

#include <stdlib.h>

/* What one backward pass leaves alive, in blocks. */
struct left_alive {
    int64_t of_forward;
    int64_t gradients; /* that stay until the last pass has ended */
};

struct judge {
    struct lasting *lasting;
    const struct forward_passes *forward;
    int64_t backward_end;
    int64_t last_graph; /* the blocks that forward passes leave after the last backward pass */
    bool has_weights;
    int64_t set_up_that_stays; /* blocks */
    struct left_alive *left;   /* by the number of the pass, from 1 */
    struct map last_passes; /* from a site to the `passes` at the birth of its last block of a forward pass */
    struct map model_sizes; /* its keys are the sizes that a gradient can have; none if they are not known */
};

/* The run as a whole */

static void mark_set_up(struct lasting *lasting)
{
    uint64_t first_activation = UINT64_MAX;
    ARRAY_EACH (pass, lasting->passes)
        first_activation = MINIMUM(first_activation, pass->first_activation);
    /* The first activation tells best where training starts, since a program may try its model before it has
     * all its weights. */
    bool frees_graph = lasting->passes.count > 0 && lasting->passes.items[0].activations > FEW_BLOCKS;

    ARRAY_EACH (block, lasting->blocks) {
        if (block->part != PART_FORWARD || block->birth.passes > 0 || block->birth.steps > 0)
            continue;
        if (block->birth.time == BEFORE_THE_HISTORY)
            block->is_set_up = !block->follows_forward;
        else if (block->serial < first_activation)
            block->is_set_up = !block->follows_forward || (frees_graph && !block->is_interrupted);
    }
}

/* Where the trace misses the frees of some blocks from backward, it misses those of the last pass's too. */
static void mark_missed_frees(struct lasting *lasting)
{
    struct map missed = {0};
    ARRAY_EACH (block, lasting->blocks) {
        uint64_t key = lasting_key_of_size(block->size, block->site);
        if (block->part == PART_BACKWARD && block->lacks_free)
            map_put(&missed, key, 0);
        else if (block->part == PART_BACKWARD && !block->is_freed)
            block->lacks_free = map_get(&missed, key) != MAP_NONE;
    }
    map_free(&missed);
}

static void count_blocks(struct judge *judge)
{
    judge->left = alloc_zeroed(judge->lasting->passes.count + 1, sizeof *judge->left);
    ARRAY_EACH (block, judge->lasting->blocks) {
        if (block->part == PART_BACKWARD && lasting_outlives(block, judge->backward_end))
            judge->left[block->birth.passes].gradients++;
        if (block->part != PART_FORWARD)
            continue;
        if (block->is_set_up && lasting_outlives(block, judge->backward_end))
            judge->set_up_that_stays++;
        if (block->follows_forward && block->birth.time >= judge->backward_end)
            judge->last_graph++;
        map_put(&judge->last_passes, lasting_key_of_origin(block), block->birth.passes);
        if (!block->is_set_up && !block->is_interrupted && lasting_passes(block) > 0)
            judge->left[block->birth.passes + 1].of_forward++;
    }
}

static void list_model_sizes(struct judge *judge, const struct older_memory *older)
{
    size_t count = older->blocks.count;
    ARRAY_EACH (block, older->blocks)
        map_put(&judge->model_sizes, (uint64_t)(block->requested > 0 ? block->requested : block->size), 0);
    ARRAY_EACH (block, judge->lasting->blocks) {
        if (!block->is_set_up && (block->part != PART_BACKWARD || block->is_interrupted || block->lacks_free))
            continue;
        map_put(&judge->model_sizes, (uint64_t)block->size, 0);
        count++;
    }
    if (count <= FEW_BLOCKS)
        map_free(&judge->model_sizes);
}

/* Blocks from backward */

/* A workspace or a leak is told from gradients that are never dropped by the others of its pass, which are.
 */
static void settle_what_backward_keeps(const struct judge *judge)
{
    ARRAY_EACH (block, judge->lasting->blocks) {
        if (block->part != PART_BACKWARD || block->role != ROLE_COUNT || block->birth.passes == 0)
            continue;
        if (!lasting_outlives(block, judge->backward_end))
            continue;
        int64_t dropped = judge->lasting->passes.items[block->birth.passes - 1].gradients_dropped;
        bool stays = dropped >= judge->left[block->birth.passes].gradients && lasting_steps(block) >= 1 &&
                     lasting_passes(block) >= 1;
        if (stays || lasting_role_of_same(judge->lasting, block) == ROLE_PERSISTENT) {
            block->role = ROLE_PERSISTENT;
            lasting_remember(judge->lasting, block);
        }
    }
}

static enum role role_from_backward(const struct judge *judge, const struct lasting_block *block)
{
    if (!block->is_interrupted && !block->lacks_free)
        return ROLE_GRADIENTS;
    if (block->part == PART_RECOMPUTATION)
        return ROLE_ACTIVATIONS;
    /* What a node works on is recent, and has the size of a batch and not that of a weight. */
    bool is_gradient = block->age > FEW_BLOCKS;
    if (judge->model_sizes.count > 0)
        is_gradient = map_get(&judge->model_sizes, (uint64_t)block->size) != MAP_NONE;
    return is_gradient ? ROLE_GRADIENTS : ROLE_BACKWARD_TEMPORARIES;
}

/* Blocks from a forward pass, and from outside all passes */

/* With retain_graph=True a pass frees next to nothing of what its forward pass left. */
static enum role role_past_backward(const struct judge *judge, const struct lasting_block *block)
{
    enum { FREED_ANYWAY = 10 }; /* one of so many */
    if (lasting_passes(block) == 0)
        return ROLE_FORWARD_TEMPORARIES;
    int64_t left = judge->left[block->birth.passes + 1].of_forward;
    int64_t freed = judge->lasting->passes.items[block->birth.passes].activations;
    return left > FEW_BLOCKS && freed * FREED_ANYWAY <= left ? ROLE_ACTIVATIONS : ROLE_FORWARD_TEMPORARIES;
}

static enum role role_if_unfinished(const struct judge *judge, const struct lasting_block *block)
{
    size_t begun = forward_passes_begun(judge->forward, block->birth.time);
    if (block->follows_forward && begun > 0 &&
        forward_passes_lacks_graph(judge->forward, &judge->forward->list.items[begun - 1]))
        return ROLE_FORWARD_TEMPORARIES;
    /* In a first forward pass, a site has shown only its temporaries. */
    if (block->birth.passes == 0)
        return ROLE_ACTIVATIONS;
    return lasting_role_if_unfinished(judge->lasting, block, ROLE_ACTIVATIONS);
}

/* Whether its site goes on making such blocks, and does not only replace it once, as DDP does its buckets. */
static bool recurs(const struct judge *judge, const struct lasting_block *block)
{
    uint32_t last = map_get(&judge->last_passes, lasting_key_of_origin(block));
    return last > block->birth.passes + 1 ||
           (last > block->birth.passes && last + 1 >= judge->lasting->passes.count);
}

/* A batch that is fetched ahead lives for two steps, and so does an output in a loop with two optimizers. But
 * their sites make new ones all the time. */
static enum role role_if_freed_in_the_loop(const struct judge *judge, const struct lasting_block *block)
{
    if (block->is_set_up && block->is_bucket)
        return ROLE_PERSISTENT;
    bool is_model = block->is_set_up && judge->has_weights;
    if (lasting_steps(block) > 2 || (!recurs(judge, block) && (lasting_steps(block) == 2 || is_model)))
        return ROLE_PERSISTENT;
    return role_past_backward(judge, block);
}

/* The program may free such a block on its way out, so its death says nothing. */
static enum role role_if_it_outlives_the_loop(const struct judge *judge, const struct lasting_block *block)
{
    const struct lasting *lasting = judge->lasting;
    if (lasting_steps(block) > 2 || (block->is_set_up && (judge->has_weights || !block->is_freed)))
        return ROLE_PERSISTENT;
    enum role role = lasting_role_of_same(lasting, block);
    if (role != ROLE_COUNT)
        return role;
    if (lasting_steps(block) == 2 || lasting_passes(block) >= 2)
        return ROLE_PERSISTENT;
    if (lasting_passes(block) == 0 && block->follows_forward &&
        (!block->is_freed || judge->last_graph > FEW_BLOCKS))
        return role_if_unfinished(judge, block);
    role = lasting_role_of_site(lasting, block);
    if (role != ROLE_COUNT)
        return role;
    /* The trace may end just after the next batch was made. */
    if (lasting_passes(block) == 0 && !block->is_freed)
        return lasting_role_if_unfinished(lasting, block, ROLE_PERSISTENT);
    return role_past_backward(judge, block);
}

static enum role role_of(const struct judge *judge, const struct lasting_block *block)
{
    if (block->part == PART_BACKWARD || block->part == PART_RECOMPUTATION)
        return role_from_backward(judge, block);
    if (block->part == PART_OPTIMIZER) {
        if (!block->is_interrupted)
            return ROLE_OPTIMIZER_STATE;
        return lasting_role_if_unfinished(judge->lasting, block, ROLE_OPTIMIZER_STATE);
    }
    if (block->is_interrupted)
        return block->is_set_up ? ROLE_PERSISTENT : role_if_unfinished(judge, block);
    if (lasting_outlives(block, judge->backward_end))
        return role_if_it_outlives_the_loop(judge, block);
    return role_if_freed_in_the_loop(judge, block);
}

/* DDP builds its buckets when it is set up, and once more after the first backward pass. */
static bool is_bucket(const struct lasting_block *block)
{
    return block->is_bucket && block->birth.passes <= 1;
}

/* With gradient_as_bucket_view, a whole pass leaves next to nothing of its own. Nor does one whose hooks run
 * the optimizer. */
static bool are_gradients_in_buckets(const struct lasting *lasting, const struct gradient_sizes *gradients,
                                     int64_t backward_end)
{
    if (lasting->passes.count == 0 || lasting->has_optimizer_in_backward)
        return false;
    int64_t largest = 0;
    ARRAY_EACH (block, lasting->blocks) {
        if (is_bucket(block) && lasting_outlives(block, backward_end))
            largest = MAXIMUM(largest, block->size);
        if (block->is_interrupted && block->part == PART_BACKWARD && lasting->passes.count == 1)
            return false;
    }
    return gradients->bytes < largest / 2;
}

struct training_findings training_settle(struct lasting *lasting, struct training_run run)
{
    struct judge judge = {
        .lasting = lasting, .forward = run.forward, .backward_end = run.optimizer->backward_end};
    mark_set_up(lasting);
    mark_missed_frees(lasting);
    count_blocks(&judge);
    list_model_sizes(&judge, run.older);
    settle_what_backward_keeps(&judge);

    struct gradient_sizes gradients = gradient_sizes_find(lasting);
    struct training_findings findings = {
        .weights = weights_find(lasting, &gradients, run.backward_sizes, judge.backward_end)};
    bool uses_buckets = are_gradients_in_buckets(lasting, &gradients, judge.backward_end);
    if (uses_buckets)
        gradient_sizes_add_weights(&gradients, lasting, judge.backward_end);
    findings.has_unmarked_optimizer =
        optimizer_state_settle(lasting, &gradients, run.optimizer->list.count > 0);
    judge.has_weights = findings.weights == WEIGHTS_PRESENT ||
                        (findings.weights == WEIGHTS_UNCLEAR && judge.set_up_that_stays > FEW_BLOCKS);

    ARRAY_EACH (block, lasting->blocks) {
        if (block->role != ROLE_COUNT)
            continue;
        block->role = (uint8_t)role_of(&judge, block);
        /* Weights are no example for what the loop allocates with the same operator. */
        bool is_model = (block->is_set_up || block->is_bucket) && block->role == ROLE_PERSISTENT;
        bool has_lasted = lasting_passes(block) > 0 || lasting_steps(block) > 0;
        if (has_lasted && !is_model && !block->is_interrupted)
            lasting_remember(lasting, block);
    }
    if (uses_buckets)
        ARRAY_EACH (block, lasting->blocks)
            if (is_bucket(block) && block->role == ROLE_PERSISTENT)
                block->role = ROLE_GRADIENTS;
    map_free(&gradients.counts);
    map_free(&judge.last_passes);
    map_free(&judge.model_sizes);
    free(judge.left);
    return findings;
}
