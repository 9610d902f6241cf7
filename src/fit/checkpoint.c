#include "fit/checkpoint.h"

#include "fit/call_inputs.h"
#include "fit/rerun.h"

#include <stdlib.h>

/* How long a block that its call saved stays now. */
enum saved_fate { STAYS_UNTIL_NODES, STAYS_FOR_PASS, GOES_AT_ONCE };

struct checkpointer {
    const struct history *history;
    struct placed_calls calls;
    uint32_t *copies;       /* by block: the one that its rerun makes */
    enum saved_fate *fates; /* by block */
    struct history_edit edit;

    /* Autocast keeps its copy of each trained weight until the forward pass is over. */
    struct map gradient_counts; /* from a size to the most gradients that have it at once */
    struct map cached_counts;   /* the same for the weights whose copies this pass has kept */
    size_t pass_end;
    bool has_counted_gradients;
};

/* Frees the block at that place instead, unless its free has been moved already. */
static void move_free(struct checkpointer *work, uint32_t block, size_t place)
{
    size_t death = work->calls.lifetimes[block].death;
    if (death < work->history->events.count) {
        if (work->edit.is_removed[death])
            return;
        history_edit_remove(&work->edit, death);
    }
    history_edit_insert(&work->edit, place, EVENT_FREE, block);
}

static void keep_inputs(struct checkpointer *work)
{
    for (uint32_t block = 0; block < work->history->blocks.count; block++) {
        if (work->calls.held_until[block] <= work->calls.lifetimes[block].death)
            continue;
        move_free(work, block, work->calls.held_until[block]);
        work->edit.result.blocks.items[block].role = ROLE_ACTIVATIONS;
    }
}

/* What a call no longer saves */

/* Whether one of the listed outputs may have a gradient of that size, which can be a view of a larger one.
 * That output then counts no more. */
static bool take_output_for(struct placed_calls *calls, int64_t gradient_size)
{
    enum { MOST_TIMES_LARGER = 16, MOST_TRIED = 64 };
    for (size_t i = 0; i < MINIMUM(calls->outputs.count, MOST_TRIED); i++) {
        int64_t size = calls->history->blocks.items[calls->outputs.items[i]].size;
        if (size <= gradient_size && size >= gradient_size / MOST_TIMES_LARGER) {
            calls->outputs.items[i] = ARRAY_LAST(calls->outputs);
            calls->outputs.count--;
            return true;
        }
    }
    return false;
}

/* Whether no operator that saves anything has used the output whose gradient is born there. Nodes run in the
 * reverse order of their operators, so only ones that save no input may lie between the gradient and the
 * call's nodes. An operator that came later still has left a gradient of its own, which goes as the two are
 * added. */
static bool is_saved_by_no_user(const struct history *history, const struct placed_call *call, size_t birth)
{
    enum { MOST_EVENTS_BETWEEN = 64 };
    if (call->backward.from - birth > MOST_EVENTS_BETWEEN)
        return false;
    for (size_t place = birth; place < call->backward.from; place++) {
        const struct history_block *block = history_block_at(history, place);
        bool is_other_gradient =
            block->role == ROLE_BACKWARD_TEMPORARIES && block->size == history_block_at(history, birth)->size;
        if (!block->node_saves_no_input &&
            (is_other_gradient || history->events.items[place].kind == EVENT_ALLOCATE))
            return false;
    }
    return true;
}

/* A call may save an output of its own, such as the result of a ReLU or a skip connection. The later modules
 * need that block all the same. It shows by a gradient that is handed in and that no other output explains,
 * and it is freed soon after that gradient. */
static void choose_fates(struct checkpointer *work, const struct placed_call *call)
{
    enum { MOST_TIMES_LARGER = 4 };
    struct placed_calls *calls = &work->calls;
    struct places before_nodes = {.from = call->forward.to, .to = call->backward.from};
    int64_t gradient_size = 0;
    size_t gradient_birth = 0;
    for (size_t place = call->backward.from; place < call->backward.to; place++) {
        if (work->history->events.items[place].kind != EVENT_FREE)
            continue;
        uint32_t number = work->history->events.items[place].block;
        const struct history_block *block = history_block_at(work->history, place);
        size_t birth = calls->lifetimes[number].birth;
        if (placed_calls_is_forward(calls, place, EVENT_FREE) && placed_calls_saves(calls, call, number)) {
            work->fates[number] = GOES_AT_ONCE;
            if (block->size > gradient_size || block->size < gradient_size / MOST_TIMES_LARGER)
                continue;
            /* A larger gradient is that of a concatenation, which saves nothing either. */
            bool is_saved_later =
                calls->is_in_nodes[gradient_birth] ||
                (block->size == gradient_size && !is_saved_by_no_user(work->history, call, gradient_birth));
            if (!calls->stated[number].is_dropped)
                work->fates[number] = is_saved_later ? STAYS_UNTIL_NODES : STAYS_FOR_PASS;
            gradient_size = 0;
        } else if (block->role == ROLE_BACKWARD_TEMPORARIES && block->size > 0 &&
                   places_hold(before_nodes, birth) && !take_output_for(calls, block->size)) {
            gradient_size = block->size;
            gradient_birth = birth;
        }
    }
}

static struct map count_gradients(const struct history *history)
{
    struct map live = {0};
    struct map most = {0};
    ARRAY_EACH (event, history->events) {
        const struct history_block *block = &history->blocks.items[event->block];
        if (event->kind == EVENT_EMPTY_CACHE || block->role != ROLE_GRADIENTS)
            continue;
        uint64_t size = (uint64_t)block->size;
        if (event->kind == EVENT_ALLOCATE) {
            uint32_t before = map_increment(&live, size);
            if (map_get(&most, size) == MAP_NONE || map_get(&most, size) == before)
                map_put(&most, size, before + 1);
        } else if (history_is_free(event)) {
            map_put(&live, size, map_get(&live, size) - 1);
        }
    }
    map_free(&live);
    return most;
}

/* The place at which the backward pass starts that follows the call. */
static size_t find_pass_end(struct checkpointer *work, const struct placed_call *call)
{
    if (work->pass_end < call->forward.to) {
        map_free(&work->cached_counts);
        for (work->pass_end = call->forward.to; work->pass_end < call->backward.from; work->pass_end++)
            if (work->history->events.items[work->pass_end].kind == EVENT_ALLOCATE &&
                history_block_at(work->history, work->pass_end)->role == ROLE_BACKWARD_TEMPORARIES)
                break;
    }
    return MINIMUM(work->pass_end, call->backward.from);
}

static bool is_cached_by_autocast(struct checkpointer *work, const struct history_block *block)
{
    if (!block->may_be_cast_weight)
        return false;
    if (!work->has_counted_gradients)
        work->gradient_counts = count_gradients(work->history);
    work->has_counted_gradients = true;
    uint64_t weight_size = 2 * (uint64_t)block->size;
    uint32_t weights = map_get(&work->gradient_counts, weight_size);
    return weights != MAP_NONE && map_increment(&work->cached_counts, weight_size) < weights;
}

static void free_saved_early(struct checkpointer *work, const struct placed_call *call, uint32_t block)
{
    size_t pass_end = find_pass_end(work, call);
    size_t death = work->calls.lifetimes[block].birth + 1;
    if (work->fates[block] == STAYS_UNTIL_NODES)
        death = call->backward.from;
    else if (work->fates[block] == STAYS_FOR_PASS ||
             is_cached_by_autocast(work, &work->history->blocks.items[block]))
        death = pass_end;
    death = MAXIMUM(death, work->calls.held_until[block]);
    move_free(work, block, death);
    if (work->fates[block] != STAYS_UNTIL_NODES && death <= pass_end)
        work->edit.result.blocks.items[block].role = ROLE_FORWARD_TEMPORARIES;
}

/* Whether the call leaves that block behind in a cache, which checkpointing turns off. */
static bool is_in_cache(const struct placed_calls *calls, const struct placed_call *call, uint32_t block)
{
    return calls->history->blocks.items[block].is_of_cache &&
           calls->lifetimes[block].death >= call->forward.to && !placed_calls_saves(calls, call, block);
}

static void drop_caches(struct checkpointer *work, const placed_call_list *list)
{
    ARRAY_EACH (call, *list) {
        placed_calls_list_blocks(&work->calls, call);
        ARRAY_EACH (block, work->calls.outputs)
            if (is_in_cache(&work->calls, call, *block))
                move_free(work, *block, call->forward.to);
    }
}

/* The nodes free no block that the program keeps, so its lifetime hides whether they need it. Where a
 * recording does not say, features are likely to be saved, unlike the call's result or a small statistic. */
static bool is_kept_and_saved(const struct placed_calls *calls, const struct placed_call *call,
                              uint32_t block, int64_t largest_output)
{
    bool is_likely =
        block != ARRAY_LAST(calls->made) && calls->history->blocks.items[block].size == largest_output;
    return placed_calls_may_save_kept(calls, call, block) &&
           (calls->stated[block].is_saved_output || is_likely);
}

static void recompute(struct checkpointer *work, const struct placed_call *call)
{
    struct placed_calls *calls = &work->calls;
    int64_t largest_output = placed_calls_list_blocks(calls, call);
    if (calls->made.count == 0)
        return;
    choose_fates(work, call);
    const uint32_t *last_saved = NULL;
    ARRAY_EACH (block, calls->made)
        if (placed_calls_saves(calls, call, *block) || is_kept_and_saved(calls, call, *block, largest_output))
            last_saved = block;
    /* The rest of the first run is likely to work on that block. */
    if (last_saved)
        placed_calls_hold(calls, *last_saved, call->forward.to);
    ARRAY_EACH (block, calls->made)
        if (placed_calls_saves(calls, call, *block))
            free_saved_early(work, call, *block);

    rerun_add(calls, call, last_saved, &work->edit, work->copies);
}

/* A call whose result is detached has no nodes to show what it saves. It saves the same as a call with nodes
 * that allocates the same sizes. */

static uint64_t hash_sizes(struct placed_calls *calls, const struct placed_call *call)
{
    placed_calls_list_blocks(calls, call);
    uint64_t hash = 0;
    ARRAY_EACH (block, calls->made) {
        const uint64_t key[] = {hash, (uint64_t)calls->history->blocks.items[*block].size};
        hash = names_hash((struct slice){.data = (const char *)key, .length = sizeof key});
    }
    return hash;
}

static void drop_like_twins(struct checkpointer *work)
{
    struct placed_calls *calls = &work->calls;
    struct map twins = {0};
    for (uint32_t i = 0; i < calls->with_nodes.count && calls->without_nodes.count > 0; i++)
        map_put(&twins, hash_sizes(calls, &calls->with_nodes.items[i]), i);
    ARRAY_EACH (call, calls->without_nodes) {
        uint32_t twin = map_get(&twins, hash_sizes(calls, call));
        if (twin == MAP_NONE || twin >= calls->with_nodes.count)
            continue;
        struct places rest = calls->with_nodes.items[twin].forward;
        ARRAY_EACH (block, calls->made) {
            size_t place = placed_calls_find_allocation(calls, rest);
            rest.from = place + 1;
            struct lifetime lifetime = calls->lifetimes[*block];
            bool outlives_call =
                lifetime.death >= call->forward.to && lifetime.death < work->history->events.count;
            if (place < rest.to && outlives_call &&
                work->fates[work->history->events.items[place].block] == GOES_AT_ONCE)
                move_free(work, *block, MAXIMUM(lifetime.birth + 1, calls->held_until[*block]));
        }
    }
    map_free(&twins);
}

/* The whole edit */

struct history checkpoint_apply(const struct history *history, const struct recorded_device *run,
                                uint32_t module_class)
{
    struct checkpointer work = {
        .history = history,
        .calls = placed_calls_open(history, run, module_class),
        .copies = alloc_zeroed(history->blocks.count, sizeof *work.copies),
        .fates = alloc_zeroed(history->blocks.count, sizeof *work.fates),
        .edit = history_edit_open(history),
    };
    call_inputs_hold(&work.calls, &run->tensors);
    /* The inputs of one call are thus freed before the next one's rerun. */
    keep_inputs(&work);
    drop_caches(&work, &work.calls.with_nodes);
    drop_caches(&work, &work.calls.without_nodes);
    ARRAY_EACH (call, work.calls.with_nodes)
        recompute(&work, call);
    drop_like_twins(&work);

    placed_calls_close(&work.calls);
    free(work.copies);
    free(work.fates);
    map_free(&work.gradient_counts);
    map_free(&work.cached_counts);
    return history_edit_close(&work.edit);
}

bool checkpoint_is_repeated(const module_call_list *calls, uint32_t module_class)
{
    const struct module_call *before = NULL;
    ARRAY_EACH (call, *calls) {
        if (call->name != module_class || time_range_length(call->backward) == 0)
            continue;
        if (before && call->forward.from < before->backward.from)
            return true;
        before = call;
    }
    return false;
}
