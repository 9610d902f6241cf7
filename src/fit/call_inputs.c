#include "fit/call_inputs.h"

/* What a recording states */

/* A place lies between two events. One just before or after the nodes of checkpointed calls is not among
 * them. */
static bool is_among_nodes(const struct placed_calls *calls, size_t place)
{
    return place > 0 && calls->is_in_nodes[place - 1] && calls->is_in_nodes[place];
}

/* A drop among the nodes of checkpointed calls says nothing, since those no longer save the block. */
static void hold_until_dropped(struct placed_calls *calls, const call_tensor_list *stated)
{
    ARRAY_EACH (tensor, *stated) {
        if (tensor->kind != TENSOR_DROPPED)
            continue;
        size_t place = history_place_of(calls->history, tensor->call.to);
        if (place < calls->history->events.count && !is_among_nodes(calls, place)) {
            calls->stated[tensor->block].is_dropped = true;
            placed_calls_hold(calls, tensor->block, place);
        }
    }
}

/* A block lives at least to the end of each call that says anything of it, of whatever class. Returns whether
 * any of the checkpointed calls has an input. */
static bool hold_stated(struct placed_calls *calls, const call_tensor_list *stated)
{
    bool has_inputs = false;
    size_t next = 0;
    ARRAY_EACH (tensor, *stated) {
        if (tensor->kind == TENSOR_DROPPED)
            continue;
        size_t end = history_place_of(calls->history, tensor->call.to);
        placed_calls_hold(calls, tensor->block, MINIMUM(end, calls->lifetimes[tensor->block].death));
        struct stated_block *block = &calls->stated[tensor->block];
        /* This finds the tensor's call, if that is one of the checkpointed. */
        while (next < calls->with_nodes.count && calls->with_nodes.items[next].time.to < tensor->call.to)
            next++;
        if (next == calls->with_nodes.count || calls->with_nodes.items[next].time.from != tensor->call.from)
            continue;
        const struct placed_call *call = &calls->with_nodes.items[next];
        if (tensor->kind == TENSOR_INPUT) {
            placed_calls_hold(calls, tensor->block, call->uses_saved.to);
            has_inputs = true;
        } else if (tensor->kind == TENSOR_OUTPUT_SAVED_LATER && !block->is_dropped &&
                   placed_calls_saves(calls, call, tensor->block)) {
            placed_calls_hold(calls, tensor->block, call->backward.from);
        } else if (places_hold(call->forward, calls->lifetimes[tensor->block].birth)) {
            block->is_output |= tensor->kind == TENSOR_OUTPUT;
            block->is_saved_output |= tensor->kind == TENSOR_OUTPUT_SAVED;
        }
    }
    return has_inputs;
}

/* What lifetimes show */

static void hold_input_at(struct placed_calls *calls, const struct placed_call *call, size_t place)
{
    placed_calls_hold(calls, calls->history->events.items[place].block, call->uses_saved.to);
}

/* Whether the event frees a block from earlier in the step of the call that was listed last. */
static bool frees_earlier_block(const struct placed_calls *calls, const struct placed_call *call,
                                size_t place)
{
    const struct history *history = calls->history;
    return placed_calls_is_forward(calls, place, EVENT_FREE) &&
           calls->lifetimes[history->events.items[place].block].birth < call->forward.from &&
           history_block_at(history, place)->step == history->blocks.items[calls->made.items[0]].step;
}

/* Holds the latest temporary of that size that is live during the call. */
static void hold_latest(struct placed_calls *calls, const struct placed_call *call, int64_t size)
{
    enum { MOST_EVENTS_BACK = 256 };
    struct places before_nodes = {.from = call->forward.to, .to = call->backward.from};
    for (size_t back = 1; back <= MINIMUM(call->forward.from, MOST_EVENTS_BACK); back++) {
        size_t place = call->forward.from - back;
        if (!placed_calls_is_forward(calls, place, EVENT_ALLOCATE))
            continue;
        const struct history_block *block = history_block_at(calls->history, place);
        if (block->size == size && block->role == ROLE_FORWARD_TEMPORARIES &&
            places_hold(before_nodes, calls->lifetimes[calls->history->events.items[place].block].death)) {
            hold_input_at(calls, call, place);
            return;
        }
    }
}

/* An input that is saved is freed by the call's nodes. Any other goes when the caller drops it, which is
 * mostly before the caller allocates anything; but so does what the caller has only joined into a larger
 * input. One that the caller holds longer is known by having the size of an output. */
static void hold_own_inputs(struct placed_calls *calls, const struct placed_call *call)
{
    int64_t output_size = placed_calls_list_blocks(calls, call);
    if (calls->made.count == 0)
        return;
    /* A call that saves all that it returns has no outputs, but its result is what it makes last. */
    if (output_size == 0 && placed_calls_saves(calls, call, ARRAY_LAST(calls->made)))
        output_size = calls->history->blocks.items[ARRAY_LAST(calls->made)].size;
    int64_t largest_saved = 0;
    for (size_t place = call->backward.from; place < call->backward.to; place++) {
        if (!frees_earlier_block(calls, call, place))
            continue;
        largest_saved = MAXIMUM(largest_saved, history_block_at(calls->history, place)->size);
        hold_input_at(calls, call, place);
    }
    int64_t largest_held = largest_saved;
    struct places before_nodes = {.from = call->forward.to, .to = call->backward.from};
    size_t end = placed_calls_find_allocation(calls, before_nodes);
    for (size_t place = call->forward.from; place < end; place++) {
        if (!frees_earlier_block(calls, call, place))
            continue;
        int64_t size = history_block_at(calls->history, place)->size;
        if (size >= largest_saved || size == output_size) {
            largest_held = MAXIMUM(largest_held, size);
            hold_input_at(calls, call, place);
        }
    }
    if (largest_held < output_size)
        hold_latest(calls, call, output_size);
}

/* The first layer of a stack may return something for all the others, as T5's does its position bias. */
static void hold_shared_inputs(struct placed_calls *calls, const struct placed_call *first,
                               const struct placed_call *last)
{
    struct places after = {.from = last->forward.to, .to = last->backward.from};
    placed_calls_list_blocks(calls, first);
    ARRAY_EACH (output, calls->outputs)
        if (places_hold(after, calls->lifetimes[*output].death))
            placed_calls_hold(calls, *output, first[1].uses_saved.to);
}

/* Whether the two are adjacent layers of a stack. Projections side by side are too short. */
static bool follows_in_stack(const struct placed_calls *calls, const struct placed_call *call,
                             const struct placed_call *next)
{
    enum { LEAST_EVENTS_IN_LAYER = 12 };
    struct places between = {.from = call->forward.to, .to = next->forward.from};
    return call->forward.to - call->forward.from >= LEAST_EVENTS_IN_LAYER &&
           next->backward.to <= call->backward.from &&
           placed_calls_find_allocation(calls, between) == between.to;
}

static void hold_guessed(struct placed_calls *calls)
{
    const placed_call_list *list = &calls->with_nodes;
    size_t first = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (i + 1 < list->count && follows_in_stack(calls, &list->items[i], &list->items[i + 1]))
            continue;
        if (i > first)
            hold_shared_inputs(calls, &list->items[first], &list->items[i]);
        first = i + 1;
    }
    ARRAY_EACH (call, *list)
        hold_own_inputs(calls, call);
}

void call_inputs_hold(struct placed_calls *calls, const call_tensor_list *stated)
{
    hold_until_dropped(calls, stated);
    if (!hold_stated(calls, stated))
        hold_guessed(calls);
}
