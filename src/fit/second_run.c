#include "fit/second_run.h"

static uint32_t phase_of_backward(const struct history *history, const struct placed_call *call,
                                  uint32_t otherwise)
{
    for (size_t place = call->backward.from; place < call->backward.to; place++)
        if (history->events.items[place].kind == EVENT_ALLOCATE &&
            history_block_at(history, place)->origin == ORIGIN_RECORDED)
            return history_block_at(history, place)->phase;
    return otherwise;
}

/* Whether a node that may have saved something allocates there. */
static bool is_of_saving_node(const struct history *history, size_t place)
{
    return history->events.items[place].kind == EVENT_ALLOCATE &&
           history_block_at(history, place)->origin == ORIGIN_RECORDED &&
           !history_block_at(history, place)->node_saves_no_input;
}

/* PyTorch starts the second run when a node first needs what it saved. */
static size_t find_second_start(const struct placed_calls *calls, const struct placed_call *call)
{
    size_t place = call->backward.from;
    while (place + 1 < call->backward.to && !is_of_saving_node(calls->history, place) &&
           !placed_calls_is_forward(calls, place, EVENT_FREE))
        place++;
    return place;
}

static size_t find_next_operator(const struct placed_calls *calls, struct places places)
{
    for (size_t place = places.from; place < places.to; place++)
        if (placed_calls_is_forward(calls, place, EVENT_ALLOCATE) &&
            history_block_at(calls->history, place)->starts_operator)
            return place;
    return places.to;
}

/* The place in the call at which its second run ends. PyTorch stops at the last operator that saves anything.
 * That is about the one that makes the last saved block, if only its node and that of one user run before
 * the block is freed. Further nodes show later operators that save older blocks, as in a parallel branch. */
static size_t find_second_end(const struct placed_calls *calls, const struct placed_call *call,
                              uint32_t last_saved)
{
    enum { MAKER_AND_USER = 2 };
    size_t nodes = 0;
    for (size_t place = call->backward.from; place < calls->lifetimes[last_saved].death; place++)
        if (is_of_saving_node(calls->history, place) &&
            history_block_at(calls->history, place)->starts_operator)
            nodes++;
    if (nodes > MAKER_AND_USER)
        return call->forward.to;
    /* The operator goes on to use its workspaces, but stops before it makes a further result. */
    size_t place = calls->lifetimes[last_saved].birth + 1;
    size_t operator_end = find_next_operator(calls, (struct places){.from = place, .to = call->forward.to});
    for (; place < operator_end; place++)
        if (placed_calls_is_forward(calls, place, EVENT_ALLOCATE) &&
            calls->lifetimes[calls->history->events.items[place].block].death >= operator_end)
            break;
    return place;
}

void second_run_add(const struct placed_calls *calls, const struct placed_call *call, uint32_t last_saved,
                    struct history_edit *edit, uint32_t *copies)
{
    size_t again = find_second_start(calls, call);
    size_t end = find_second_end(calls, call, last_saved);
    const struct history *history = calls->history;
    uint32_t phase = phase_of_backward(history, call, history->blocks.items[calls->made.items[0]].phase);
    for (size_t place = call->forward.from; place < end; place++) {
        uint32_t block = history->events.items[place].block;
        if (placed_calls_is_forward(calls, place, EVENT_FREE) &&
            places_hold(call->forward, calls->lifetimes[block].birth)) {
            history_edit_insert(edit, again, EVENT_FREE, copies[block]);
        } else if (placed_calls_is_forward(calls, place, EVENT_ALLOCATE)) {
            struct history_block copy = history->blocks.items[block];
            copy.phase = phase;
            copy.role = placed_calls_saves(calls, call, block) ? ROLE_ACTIVATIONS : ROLE_FORWARD_TEMPORARIES;
            copies[block] = history_edit_allocate(edit, again, copy);
        }
    }
    ARRAY_EACH (block, calls->made) {
        if (calls->lifetimes[*block].birth >= end)
            break;
        size_t death = calls->lifetimes[*block].death;
        /* A cache that outlasts the nodes hides whether they need its blocks too. */
        if (placed_calls_is_in_cache(calls, call, *block) && death >= call->backward.to)
            history_edit_insert(edit, call->backward.to - 1, EVENT_FREE, copies[*block]);
        else if (placed_calls_saves(calls, call, *block))
            history_edit_insert(edit, death, EVENT_FREE, copies[*block]);
        else if (death >= end)
            history_edit_insert(edit, again, EVENT_FREE, copies[*block]);
    }
}
