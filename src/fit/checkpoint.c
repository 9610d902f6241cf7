#include "fit/checkpoint.h"

#include <stdlib.h>

#define NO_BLOCK UINT32_MAX

/* Places among a history's events; the second is left out. */
struct places {
    size_t from;
    size_t to;
};

struct call_places {
    struct places forward;
    struct places backward;
};

struct checkpointer {
    const struct history *history;
    struct lifetime *lifetimes;
    uint32_t *copies; /* by block: the one that its recomputation makes, or 0 */
    struct history_edit edit;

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

static struct places places_of(const struct history *history, struct time_range range)
{
    return (struct places){.from = history_place_of(history, range.from),
                           .to = history_place_of(history, range.to)};
}

/* Whether the event is of that kind, and of a block that a forward pass makes in every step. */
static bool is_of_forward(const struct history *history, size_t place, enum event_kind kind)
{
    const struct history_event *event = &history->events.items[place];
    if (event->kind != kind)
        return false;
    const struct history_block *block = &history->blocks.items[event->block];
    return block->origin == ORIGIN_RECORDED && history_role_is_forward(block->role);
}

/* Whether the call's nodes free a block of its own that dies there, which is no other call's input. */
static bool is_saved(const struct checkpointer *work, struct call_places call, size_t death)
{
    return holds(call.backward, death) && !work->edit.is_removed[death];
}

/* What a call leaves behind */
struct remains {
    uint32_t first_freed; /* of the blocks that it saves for its own nodes; NO_BLOCK if there are none */
    int64_t output_bytes; /* of all others */
};

static struct remains find_remains(const struct checkpointer *work, struct call_places call)
{
    struct remains remains = {.first_freed = NO_BLOCK};
    for (size_t place = call.forward.from; place < call.forward.to; place++) {
        if (!is_of_forward(work->history, place, EVENT_ALLOCATE))
            continue;
        uint32_t block = work->history->events.items[place].block;
        size_t death = work->lifetimes[block].death;
        if (is_saved(work, call, death)) {
            if (remains.first_freed == NO_BLOCK || death < work->lifetimes[remains.first_freed].death)
                remains.first_freed = block;
        } else if (death >= call.forward.to) {
            remains.output_bytes += work->history->blocks.items[block].size;
        }
    }
    return remains;
}

/* Whether the call's nodes are handed a gradient of that size, which is then the size of an output. */
static bool takes_gradient(const struct checkpointer *work, struct call_places call, int64_t size)
{
    for (size_t place = call.backward.from; place < call.backward.to; place++) {
        const struct history_event *event = &work->history->events.items[place];
        if (event->kind != EVENT_FREE || work->history->blocks.items[event->block].size != size)
            continue;
        size_t birth = work->lifetimes[event->block].birth;
        if (birth >= call.forward.to && birth < call.backward.from)
            return true;
    }
    return false;
}

static uint32_t phase_of_backward(const struct history *history, struct places backward, uint32_t otherwise)
{
    for (size_t place = backward.from; place < backward.to; place++) {
        const struct history_event *event = &history->events.items[place];
        if (event->kind == EVENT_ALLOCATE && history->blocks.items[event->block].origin == ORIGIN_RECORDED)
            return history->blocks.items[event->block].phase;
    }
    return otherwise;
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

/* The place at which a block that its call no longer saves is freed, given that of its allocation. */
static size_t find_early_death(struct checkpointer *work, struct call_places call, size_t birth)
{
    const struct history *history = work->history;
    const struct history_block *block = &history->blocks.items[history->events.items[birth].block];
    if (!block->may_be_cast_weight)
        return birth + 1;
    if (!work->has_counted_gradients)
        work->gradient_counts = count_gradients(history);
    work->has_counted_gradients = true;
    if (work->pass_end <= birth) {
        map_free(&work->cached_counts);
        for (work->pass_end = birth + 1; work->pass_end < call.backward.from; work->pass_end++) {
            const struct history_event *event = &history->events.items[work->pass_end];
            if (event->kind == EVENT_ALLOCATE &&
                history->blocks.items[event->block].role == ROLE_BACKWARD_TEMPORARIES)
                break;
        }
    }
    uint64_t weight_size = 2 * (uint64_t)block->size;
    uint32_t weights = map_get(&work->gradient_counts, weight_size);
    if (weights == MAP_NONE || map_increment(&work->cached_counts, weight_size) >= weights)
        return birth + 1;
    return MINIMUM(work->pass_end, call.backward.from);
}

static void recompute(struct checkpointer *work, struct call_places call)
{
    /* An output that is smaller than this part of a saved block is taken for a by-product. */
    enum { LEAST_OUTPUT_PART = 16 };
    const struct history *history = work->history;
    struct history_edit *edit = &work->edit;
    struct remains remains = find_remains(work, call);
    if (remains.first_freed == NO_BLOCK)
        return;
    /* A call that ends in an operator such as ReLU saves its own output, which its first node frees. The next
     * module needs that block all the same. */
    const struct history_block *first_freed = &history->blocks.items[remains.first_freed];
    uint32_t saved_output = NO_BLOCK;
    if (remains.output_bytes < first_freed->size / LEAST_OUTPUT_PART &&
        takes_gradient(work, call, first_freed->size)) {
        saved_output = remains.first_freed;
        history_edit_insert(edit, call.backward.from, EVENT_FREE, saved_output);
    }

    uint32_t phase = phase_of_backward(history, call.backward, first_freed->phase);
    for (size_t place = call.forward.from; place < call.forward.to; place++) {
        uint32_t block = history->events.items[place].block;
        if (is_of_forward(history, place, EVENT_FREE) && holds(call.forward, work->lifetimes[block].birth))
            history_edit_insert(edit, call.backward.from, EVENT_FREE, work->copies[block]);
        if (!is_of_forward(history, place, EVENT_ALLOCATE))
            continue;
        struct history_block copy = history->blocks.items[block];
        copy.phase = phase;
        work->copies[block] = history_edit_allocate(edit, call.backward.from, copy);
    }

    for (size_t place = call.forward.from; place < call.forward.to; place++) {
        if (!is_of_forward(history, place, EVENT_ALLOCATE))
            continue;
        uint32_t block = history->events.items[place].block;
        size_t death = work->lifetimes[block].death;
        if (is_saved(work, call, death)) {
            history_edit_remove(edit, death);
            history_edit_insert(edit, death, EVENT_FREE, work->copies[block]);
            if (block == saved_output)
                continue;
            history_edit_insert(edit, find_early_death(work, call, place), EVENT_FREE, block);
            edit->result.blocks.items[block].role = ROLE_FORWARD_TEMPORARIES;
        } else if (death >= call.forward.to) {
            history_edit_insert(edit, call.backward.from, EVENT_FREE, work->copies[block]);
            edit->result.blocks.items[work->copies[block]].role = ROLE_FORWARD_TEMPORARIES;
        }
    }
}

static void keep_input(struct checkpointer *work, struct call_places call, uint32_t block)
{
    history_edit_remove(&work->edit, work->lifetimes[block].death);
    history_edit_insert(&work->edit, call.backward.to, EVENT_FREE, block);
    work->edit.result.blocks.items[block].role = ROLE_ACTIVATIONS;
}

/* Keeps each block from earlier in that step that is freed at one of those places. Returns the largest size.
 */
static int64_t keep_freed(struct checkpointer *work, struct call_places call, struct places freed,
                          uint32_t step)
{
    int64_t largest = 0;
    for (size_t place = freed.from; place < freed.to; place++) {
        if (!is_of_forward(work->history, place, EVENT_FREE) || work->edit.is_removed[place])
            continue;
        uint32_t number = work->history->events.items[place].block;
        const struct history_block *block = &work->history->blocks.items[number];
        if (work->lifetimes[number].birth >= call.forward.from || block->step != step)
            continue;
        keep_input(work, call, number);
        largest = MAXIMUM(largest, block->size);
    }
    return largest;
}

/* Keeps the latest temporary of that size that is live during the call. */
static void keep_latest(struct checkpointer *work, struct call_places call, int64_t size)
{
    enum { MOST_EVENTS_BACK = 256 };
    for (size_t back = 1; back <= MINIMUM(call.forward.from, MOST_EVENTS_BACK); back++) {
        size_t place = call.forward.from - back;
        if (!is_of_forward(work->history, place, EVENT_ALLOCATE))
            continue;
        uint32_t number = work->history->events.items[place].block;
        const struct history_block *block = &work->history->blocks.items[number];
        size_t death = work->lifetimes[number].death;
        if (block->size == size && block->role == ROLE_FORWARD_TEMPORARIES && death >= call.forward.to &&
            death < call.backward.from && !work->edit.is_removed[death]) {
            keep_input(work, call, number);
            return;
        }
    }
}

/* An input is freed by the call's nodes if it is saved. Otherwise it goes when the caller drops it, which is
 * mostly before the caller allocates anything. The input of a stack's first layer may be held longer, and is
 * known by having the size of the output. */
static void keep_all_inputs(struct checkpointer *work, struct call_places call)
{
    const struct history *history = work->history;
    struct places freed = call.forward;
    size_t first = call.forward.from;
    while (first < call.forward.to && !is_of_forward(history, first, EVENT_ALLOCATE))
        first++;
    if (first == call.forward.to)
        return;
    while (freed.to < call.backward.from && !is_of_forward(history, freed.to, EVENT_ALLOCATE))
        freed.to++;
    uint32_t step = history->blocks.items[history->events.items[first].block].step;
    int64_t largest_dropped = keep_freed(work, call, freed, step);
    int64_t largest_saved = keep_freed(work, call, call.backward, step);
    int64_t output_bytes = find_remains(work, call).output_bytes;
    if (MAXIMUM(largest_dropped, largest_saved) < output_bytes)
        keep_latest(work, call, output_bytes);
}

struct history checkpoint_apply(const struct history *history, const module_call_list *calls,
                                uint32_t module_class)
{
    /* Calls overlap only on several threads, and nodes only where a graph is retained. No event is then taken
     * for two calls', which keeps the cost linear. */
    ARRAY(struct call_places) chosen = {0};
    bool *is_taken = alloc_zeroed(history->events.count, sizeof *is_taken);
    ARRAY_EACH (call, *calls) {
        if (call->name != module_class)
            continue;
        struct call_places places = {.forward = places_of(history, call->forward),
                                     .backward = places_of(history, call->backward)};
        bool overlaps = chosen.count > 0 && places.forward.from < ARRAY_LAST(chosen).forward.to;
        if (overlaps || places.backward.from < places.forward.to)
            continue;
        size_t end = places.backward.from;
        for (; end < places.backward.to && !is_taken[end]; end++)
            is_taken[end] = true;
        places.backward.to = end;
        *ARRAY_PUSH(chosen) = places;
    }
    free(is_taken);

    struct checkpointer work = {
        .history = history,
        .lifetimes = history_lifetimes(history),
        .copies = alloc_zeroed(history->blocks.count, sizeof *work.copies),
        .edit = history_edit_open(history),
    };
    /* What one call frees after its last node must come before the next one's recomputation. */
    ARRAY_EACH (call, chosen)
        keep_all_inputs(&work, *call);
    ARRAY_EACH (call, chosen)
        recompute(&work, *call);
    free(chosen.items);
    free(work.lifetimes);
    free(work.copies);
    map_free(&work.gradient_counts);
    map_free(&work.cached_counts);
    return history_edit_close(&work.edit);
}

bool checkpoint_is_repeated(const module_call_list *calls, uint32_t module_class)
{
    const struct module_call *before = NULL;
    ARRAY_EACH (call, *calls) {
        if (call->name != module_class)
            continue;
        if (before && call->forward.from < before->backward.from)
            return true;
        before = call;
    }
    return false;
}
