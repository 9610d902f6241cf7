#include "fit/rerun.h"

static uint32_t phase_of_backward(const struct history *history, const struct placed_call *call,
                                  uint32_t otherwise)
{
    for (size_t place = call->backward.from; place < call->backward.to; place++)
        if (history->events.items[place].kind == EVENT_ALLOCATE &&
            history_block_at(history, place)->origin == ORIGIN_RECORDED)
            return history_block_at(history, place)->phase;
    return otherwise;
}

static size_t find_next_operator(const struct placed_calls *calls, struct places places)
{
    for (size_t place = places.from; place < places.to; place++)
        if (placed_calls_is_forward(calls, place, EVENT_ALLOCATE) &&
            history_block_at(calls->history, place)->starts_operator)
            return place;
    return places.to;
}

/* The place in the call at which its rerun ends. PyTorch stops at the last operator that saves anything.
 * In `linear(gelu(h))` the last saved block is gelu's result, and it is freed by the first nodes to run. If
 * more nodes run before that, later operators have saved older blocks, as in a parallel branch, and the whole
 * call is rerun. */
static size_t find_end(const struct placed_calls *calls, const struct placed_call *call, uint32_t last_saved)
{
    enum { MAKER_AND_USER = 2 };
    size_t nodes = 0;
    for (size_t place = call->backward.from;
         place < MINIMUM(calls->lifetimes[last_saved].death, call->backward.to); place++)
        if (placed_calls_is_of_saving_node(calls, place) &&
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

/* The place from which the nodes no longer need a block that the program keeps, such as an attention map.
 * That is when its gradient is freed. Later blocks of the same size have their gradients freed first. */
static size_t find_last_need(const struct placed_calls *calls, const struct placed_call *call,
                             const uint32_t *block)
{
    const struct history *history = calls->history;
    int64_t size = history->blocks.items[*block].size;
    size_t alike = 0;
    for (; block < calls->made.items + calls->made.count; block++)
        alike += history->blocks.items[*block].size == size;
    size_t place = call->uses_saved.from;
    for (; place < call->uses_saved.to && alike > 0; place++)
        if (history->events.items[place].kind == EVENT_FREE &&
            history_block_at(history, place)->size == size &&
            history_block_at(history, place)->role == ROLE_BACKWARD_TEMPORARIES)
            alike--;
    return place;
}

/* A checkpointed call saves the random generator's state, for its rerun to start from. The rerun saves the
 * state that it finds, to restore it afterwards. Both copies are in the CPU's memory. */
static uint32_t save_random_state(struct history_edit *edit, size_t place, enum role role, uint32_t phase)
{
    enum { RANDOM_STATE_BYTES = 5056 };
    struct history_block state = {.size = RANDOM_STATE_BYTES,
                                  .requested = RANDOM_STATE_BYTES,
                                  .owner = NAME_NONE,
                                  .phase = phase,
                                  .growth = GROWTH_NONE,
                                  .role = (uint8_t)role};
    return history_edit_allocate(edit, place, state);
}

void rerun_add(const struct placed_calls *calls, const struct placed_call *call, const uint32_t *last_saved,
               struct history_edit *edit, uint32_t *copies)
{
    size_t start = call->uses_saved.from;
    /* An operator saves its inputs before it runs, so a rerun that needs only those allocates nothing. */
    size_t end = last_saved ? find_end(calls, call, *last_saved) : call->forward.from;
    const struct history *history = calls->history;
    uint32_t forward_phase = history->blocks.items[calls->made.items[0]].phase;
    uint32_t phase = phase_of_backward(history, call, forward_phase);
    uint32_t found_state = 0;
    if (calls->is_on_cpu) {
        uint32_t saved_state = save_random_state(edit, call->forward.from, ROLE_ACTIVATIONS, forward_phase);
        history_edit_insert(edit, call->uses_saved.to, EVENT_FREE, saved_state);
        found_state = save_random_state(edit, start, ROLE_FORWARD_TEMPORARIES, phase);
    }
    for (size_t place = call->forward.from; place < end; place++) {
        uint32_t block = history->events.items[place].block;
        if (placed_calls_is_forward(calls, place, EVENT_FREE) &&
            places_hold(call->forward, calls->lifetimes[block].birth)) {
            history_edit_insert(edit, start, EVENT_FREE, copies[block]);
        } else if (placed_calls_is_forward(calls, place, EVENT_ALLOCATE)) {
            struct history_block copy = history->blocks.items[block];
            copy.phase = phase;
            copy.role = placed_calls_saves(calls, call, block) ? ROLE_ACTIVATIONS : ROLE_FORWARD_TEMPORARIES;
            copies[block] = history_edit_allocate(edit, start, copy);
        }
    }
    if (calls->is_on_cpu)
        history_edit_insert(edit, start, EVENT_FREE, found_state);

    enum { MOST_SEARCHES = 16 }; /* each goes through the whole call */
    size_t kept = 0;
    ARRAY_EACH (block, calls->made) {
        if (calls->lifetimes[*block].birth >= end)
            break;
        size_t death = calls->lifetimes[*block].death;
        if (death < end)
            continue;
        size_t copy_death = placed_calls_saves(calls, call, *block) ? death : start;
        if (placed_calls_may_save_kept(calls, call, *block))
            copy_death = kept++ < MOST_SEARCHES ? find_last_need(calls, call, block) : call->uses_saved.to;
        history_edit_insert(edit, copy_death, EVENT_FREE, copies[*block]);
    }
}
