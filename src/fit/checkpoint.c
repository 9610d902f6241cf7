#include "fit/checkpoint.h"

#include <stdlib.h>

/* Places among a history's events; the second is left out. */
struct places {
    size_t from;
    size_t to;
};

/* A call without nodes has no places in backward. */
struct call_places {
    struct places forward;
    struct places backward;
};

typedef ARRAY(struct call_places) call_list;
typedef ARRAY(uint32_t) number_list;

/* How long a block that its call saved stays now. */
enum saved_fate { STAYS_UNTIL_NODES, STAYS_FOR_PASS, GOES_AT_ONCE };

struct checkpointer {
    const struct history *history;
    struct lifetime *lifetimes;
    uint32_t *copies;       /* by block: the one that its recomputation makes */
    enum saved_fate *fates; /* by block */
    bool *is_in_nodes;      /* by place: of any call */
    struct history_edit edit;

    /* These are of the present call. */
    number_list made; /* all its blocks, in order */
    number_list outputs;

    /* Autocast keeps its copy of each trained weight until the forward pass is over. */
    struct map gradient_counts; /* from a size to the most gradients that have it at once */
    struct map cached_counts;   /* the same for the weights whose copies this pass has kept */
    size_t pass_end;
    bool has_counted_gradients;
};

static bool holds(struct places places, size_t place)
{
    return place >= places.from && place < places.to;
}

static const struct history_block *block_of(const struct checkpointer *work, uint32_t block)
{
    return &work->history->blocks.items[block];
}

static uint32_t block_at(const struct checkpointer *work, size_t place)
{
    return work->history->events.items[place].block;
}

/* Whether the event is of that kind, and of a block that a forward pass makes in every step. */
static bool is_of_forward(const struct checkpointer *work, size_t place, enum event_kind kind)
{
    if (work->history->events.items[place].kind != kind)
        return false;
    const struct history_block *block = block_of(work, block_at(work, place));
    return block->origin == ORIGIN_RECORDED && history_role_is_forward(block->role);
}

/* The place of the first such allocation among those places, or else their end. */
static size_t find_allocation(const struct checkpointer *work, struct places places)
{
    while (places.from < places.to && !is_of_forward(work, places.from, EVENT_ALLOCATE))
        places.from++;
    return places.from;
}

/* Whether the call's nodes free a block of its own, which is no other call's input. */
static bool is_saved(const struct checkpointer *work, struct call_places call, uint32_t block)
{
    size_t death = work->lifetimes[block].death;
    return holds(call.forward, work->lifetimes[block].birth) && holds(call.backward, death) &&
           !work->edit.is_removed[death];
}

/* Fills `made` and `outputs`, and returns the size of the largest output. An output is what outlives the call
 * without being saved by it. */
static int64_t list_blocks(struct checkpointer *work, struct call_places call)
{
    int64_t largest = 0;
    work->made.count = 0;
    work->outputs.count = 0;
    for (size_t place = call.forward.from; place < call.forward.to; place++) {
        if (!is_of_forward(work, place, EVENT_ALLOCATE))
            continue;
        uint32_t block = block_at(work, place);
        *ARRAY_PUSH(work->made) = block;
        if (work->lifetimes[block].death >= call.forward.to && !is_saved(work, call, block)) {
            *ARRAY_PUSH(work->outputs) = block;
            largest = MAXIMUM(largest, block_of(work, block)->size);
        }
    }
    return largest;
}

/* Inputs */

static void keep_input(struct checkpointer *work, struct call_places call, uint32_t block)
{
    size_t death = work->lifetimes[block].death;
    if (work->edit.is_removed[death])
        return;
    history_edit_remove(&work->edit, death);
    history_edit_insert(&work->edit, call.backward.to, EVENT_FREE, block);
    work->edit.result.blocks.items[block].role = ROLE_ACTIVATIONS;
}

/* Whether the event frees a block from earlier in the call's step. The call must be the present one. */
static bool frees_earlier_block(const struct checkpointer *work, struct call_places call, size_t place)
{
    uint32_t block = block_at(work, place);
    return is_of_forward(work, place, EVENT_FREE) && work->lifetimes[block].birth < call.forward.from &&
           block_of(work, block)->step == block_of(work, work->made.items[0])->step;
}

/* Keeps the latest temporary of that size that is live during the call. */
static void keep_latest(struct checkpointer *work, struct call_places call, int64_t size)
{
    enum { MOST_EVENTS_BACK = 256 };
    struct places before_nodes = {.from = call.forward.to, .to = call.backward.from};
    for (size_t back = 1; back <= MINIMUM(call.forward.from, MOST_EVENTS_BACK); back++) {
        size_t place = call.forward.from - back;
        uint32_t block = block_at(work, place);
        if (is_of_forward(work, place, EVENT_ALLOCATE) && block_of(work, block)->size == size &&
            block_of(work, block)->role == ROLE_FORWARD_TEMPORARIES &&
            holds(before_nodes, work->lifetimes[block].death)) {
            keep_input(work, call, block);
            return;
        }
    }
}

/* An input that is saved is freed by the call's nodes. Any other goes when the caller drops it, which is
 * mostly before the caller allocates anything; but so does what the caller has only joined into a larger
 * input. One that the caller holds longer is known by having the size of an output. */
static void keep_own_inputs(struct checkpointer *work, struct call_places call)
{
    int64_t output_size = list_blocks(work, call);
    if (work->made.count == 0)
        return;
    int64_t largest_saved = 0;
    for (size_t place = call.backward.from; place < call.backward.to; place++) {
        if (!frees_earlier_block(work, call, place))
            continue;
        largest_saved = MAXIMUM(largest_saved, block_of(work, block_at(work, place))->size);
        keep_input(work, call, block_at(work, place));
    }
    int64_t largest_kept = largest_saved;
    size_t end = find_allocation(work, (struct places){.from = call.forward.to, .to = call.backward.from});
    for (size_t place = call.forward.from; place < end; place++) {
        if (!frees_earlier_block(work, call, place))
            continue;
        int64_t size = block_of(work, block_at(work, place))->size;
        if (size >= largest_saved || size == output_size) {
            largest_kept = MAXIMUM(largest_kept, size);
            keep_input(work, call, block_at(work, place));
        }
    }
    if (largest_kept < output_size)
        keep_latest(work, call, output_size);
}

/* The first layer of a stack may return something for all the others, as T5's does its position bias. */
static void keep_shared_inputs(struct checkpointer *work, const struct call_places *first,
                               const struct call_places *last)
{
    struct places after = {.from = last->forward.to, .to = last->backward.from};
    list_blocks(work, *first);
    ARRAY_EACH (output, work->outputs)
        if (holds(after, work->lifetimes[*output].death))
            keep_input(work, first[1], *output);
}

/* Whether the two are layers of a stack, with nothing between them. Projections side by side are too short.
 */
static bool follows_in_stack(const struct checkpointer *work, struct call_places call,
                             struct call_places next)
{
    enum { LEAST_EVENTS_IN_LAYER = 12 };
    struct places between = {.from = call.forward.to, .to = next.forward.from};
    return call.forward.to - call.forward.from >= LEAST_EVENTS_IN_LAYER &&
           next.backward.to <= call.backward.from && find_allocation(work, between) == between.to;
}

static void keep_all_inputs(struct checkpointer *work, const call_list *calls)
{
    size_t first = 0;
    for (size_t i = 0; i < calls->count; i++) {
        if (i + 1 < calls->count && follows_in_stack(work, calls->items[i], calls->items[i + 1]))
            continue;
        if (i > first)
            keep_shared_inputs(work, &calls->items[first], &calls->items[i]);
        first = i + 1;
    }
    ARRAY_EACH (call, *calls)
        keep_own_inputs(work, *call);
}

/* What a call no longer saves */

/* Whether one of the present call's outputs may have a gradient of that size, which can be a view of a larger
 * one. That output then counts no more. */
static bool take_output_for(struct checkpointer *work, int64_t gradient_size)
{
    enum { MOST_TIMES_LARGER = 16, MOST_TRIED = 64 };
    for (size_t i = 0; i < MINIMUM(work->outputs.count, MOST_TRIED); i++) {
        int64_t size = block_of(work, work->outputs.items[i])->size;
        if (size <= gradient_size && size >= gradient_size / MOST_TIMES_LARGER) {
            work->outputs.items[i] = ARRAY_LAST(work->outputs);
            work->outputs.count--;
            return true;
        }
    }
    return false;
}

/* A call may save an output of its own, such as the result of a ReLU or a skip connection. The later modules
 * need that block all the same. It shows by a gradient that is handed in and that no other output explains,
 * and it is freed soon after that gradient. */
static void choose_fates(struct checkpointer *work, struct call_places call)
{
    enum { MOST_TIMES_LARGER = 4 };
    int64_t gradient_size = 0;
    bool is_from_other_call = false;
    for (size_t place = call.backward.from; place < call.backward.to; place++) {
        if (work->history->events.items[place].kind != EVENT_FREE)
            continue;
        uint32_t block = block_at(work, place);
        int64_t size = block_of(work, block)->size;
        size_t birth = work->lifetimes[block].birth;
        if (is_of_forward(work, place, EVENT_FREE) && is_saved(work, call, block)) {
            work->fates[block] = GOES_AT_ONCE;
            if (size > gradient_size || size < gradient_size / MOST_TIMES_LARGER)
                continue;
            /* A larger gradient is that of a concatenation, which saves nothing. */
            work->fates[block] =
                size == gradient_size || is_from_other_call ? STAYS_UNTIL_NODES : STAYS_FOR_PASS;
            gradient_size = 0;
        } else if (block_of(work, block)->role == ROLE_BACKWARD_TEMPORARIES && size > 0 &&
                   birth >= call.forward.to && birth < call.backward.from && !take_output_for(work, size)) {
            gradient_size = size;
            is_from_other_call = work->is_in_nodes[birth];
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
static size_t find_pass_end(struct checkpointer *work, struct call_places call)
{
    if (work->pass_end < call.forward.to) {
        map_free(&work->cached_counts);
        for (work->pass_end = call.forward.to; work->pass_end < call.backward.from; work->pass_end++)
            if (work->history->events.items[work->pass_end].kind == EVENT_ALLOCATE &&
                block_of(work, block_at(work, work->pass_end))->role == ROLE_BACKWARD_TEMPORARIES)
                break;
    }
    return MINIMUM(work->pass_end, call.backward.from);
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

/* The place at which a block that its call saved is freed now. */
static size_t find_early_death(struct checkpointer *work, struct call_places call, uint32_t block)
{
    size_t pass_end = find_pass_end(work, call);
    if (work->fates[block] == STAYS_UNTIL_NODES)
        return call.backward.from;
    if (work->fates[block] == STAYS_FOR_PASS || is_cached_by_autocast(work, block_of(work, block)))
        return pass_end;
    return work->lifetimes[block].birth + 1;
}

static uint32_t phase_of_backward(const struct checkpointer *work, struct places backward, uint32_t otherwise)
{
    for (size_t place = backward.from; place < backward.to; place++) {
        const struct history_block *block = block_of(work, block_at(work, place));
        if (work->history->events.items[place].kind == EVENT_ALLOCATE && block->origin == ORIGIN_RECORDED)
            return block->phase;
    }
    return otherwise;
}

static void recompute(struct checkpointer *work, struct call_places call)
{
    struct history_edit *edit = &work->edit;
    size_t again = call.backward.from;
    list_blocks(work, call);
    choose_fates(work, call);
    bool saves_any = false;
    ARRAY_EACH (block, work->made) {
        if (!is_saved(work, call, *block))
            continue;
        saves_any = true;
        history_edit_insert(edit, find_early_death(work, call, *block), EVENT_FREE, *block);
        if (work->fates[*block] != STAYS_UNTIL_NODES)
            edit->result.blocks.items[*block].role = ROLE_FORWARD_TEMPORARIES;
    }
    if (!saves_any)
        return;

    uint32_t phase = phase_of_backward(work, call.backward, block_of(work, work->made.items[0])->phase);
    for (size_t place = call.forward.from; place < call.forward.to; place++) {
        uint32_t block = block_at(work, place);
        if (is_of_forward(work, place, EVENT_FREE) && holds(call.forward, work->lifetimes[block].birth)) {
            history_edit_insert(edit, again, EVENT_FREE, work->copies[block]);
        } else if (is_of_forward(work, place, EVENT_ALLOCATE)) {
            struct history_block copy = *block_of(work, block);
            copy.phase = phase;
            copy.role = is_saved(work, call, block) ? ROLE_ACTIVATIONS : ROLE_FORWARD_TEMPORARIES;
            work->copies[block] = history_edit_allocate(edit, again, copy);
        }
    }
    ARRAY_EACH (block, work->made) {
        size_t death = work->lifetimes[*block].death;
        if (is_saved(work, call, *block)) {
            history_edit_remove(edit, death);
            history_edit_insert(edit, death, EVENT_FREE, work->copies[*block]);
        } else if (death >= call.forward.to) {
            history_edit_insert(edit, again, EVENT_FREE, work->copies[*block]);
        }
    }
}

/* A call whose result is detached has no nodes to show what it saves. It saves the same as a call with nodes
 * that allocates the same sizes. */

static uint64_t hash_sizes(const struct checkpointer *work)
{
    uint64_t hash = 0;
    ARRAY_EACH (block, work->made) {
        const uint64_t key[] = {hash, (uint64_t)block_of(work, *block)->size};
        hash = names_hash((struct slice){.data = (const char *)key, .length = sizeof key});
    }
    return hash;
}

static void drop_like_twins(struct checkpointer *work, const call_list *calls, const call_list *without_nodes)
{
    struct map twins = {0};
    for (uint32_t i = 0; i < calls->count && without_nodes->count > 0; i++) {
        list_blocks(work, calls->items[i]);
        map_put(&twins, hash_sizes(work), i);
    }
    ARRAY_EACH (call, *without_nodes) {
        list_blocks(work, *call);
        uint32_t twin = map_get(&twins, hash_sizes(work));
        if (twin == MAP_NONE || twin >= calls->count)
            continue;
        struct places rest = calls->items[twin].forward;
        ARRAY_EACH (block, work->made) {
            size_t place = find_allocation(work, rest);
            rest.from = place + 1;
            struct lifetime lifetime = work->lifetimes[*block];
            bool outlives_call =
                lifetime.death >= call->forward.to && lifetime.death < work->history->events.count;
            if (place >= rest.to || work->fates[block_at(work, place)] != GOES_AT_ONCE || !outlives_call ||
                work->edit.is_removed[lifetime.death])
                continue;
            history_edit_remove(&work->edit, lifetime.death);
            history_edit_insert(&work->edit, lifetime.birth + 1, EVENT_FREE, *block);
        }
    }
    map_free(&twins);
}

/* The whole edit */

static struct places places_of(const struct history *history, struct time_range range)
{
    return (struct places){.from = history_place_of(history, range.from),
                           .to = history_place_of(history, range.to)};
}

/* Calls overlap only on several threads, and nodes only where a graph is retained. No event is then taken for
 * two calls', which keeps the cost linear. */
static void place_calls(struct checkpointer *work, const module_call_list *calls, uint32_t module_class,
                        call_list *with_nodes, call_list *without_nodes)
{
    const struct history *history = work->history;
    size_t reached = 0;
    ARRAY_EACH (call, *calls) {
        if (call->name != module_class)
            continue;
        struct call_places places = {.forward = places_of(history, call->forward)};
        if (places.forward.from < reached)
            continue;
        reached = places.forward.to;
        if (time_range_length(call->backward) == 0) {
            *ARRAY_PUSH(*without_nodes) = places;
            continue;
        }
        places.backward = places_of(history, call->backward);
        if (places.backward.from < places.forward.to)
            continue;
        size_t end = places.backward.from;
        for (; end < places.backward.to && !work->is_in_nodes[end]; end++)
            work->is_in_nodes[end] = true;
        places.backward.to = end;
        *ARRAY_PUSH(*with_nodes) = places;
    }
}

struct history checkpoint_apply(const struct history *history, const module_call_list *calls,
                                uint32_t module_class)
{
    call_list with_nodes = {0};
    call_list without_nodes = {0};
    struct checkpointer work = {
        .history = history,
        .lifetimes = history_lifetimes(history),
        .copies = alloc_zeroed(history->blocks.count, sizeof *work.copies),
        .fates = alloc_zeroed(history->blocks.count, sizeof *work.fates),
        .is_in_nodes = alloc_zeroed(history->events.count, sizeof *work.is_in_nodes),
        .edit = history_edit_open(history),
    };
    place_calls(&work, calls, module_class, &with_nodes, &without_nodes);
    /* The inputs of one call are thus freed before the next one's recomputation. */
    keep_all_inputs(&work, &with_nodes);
    ARRAY_EACH (call, with_nodes)
        recompute(&work, *call);
    drop_like_twins(&work, &with_nodes, &without_nodes);

    free(with_nodes.items);
    free(without_nodes.items);
    free(work.lifetimes);
    free(work.copies);
    free(work.fates);
    free(work.is_in_nodes);
    free(work.made.items);
    free(work.outputs.items);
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
