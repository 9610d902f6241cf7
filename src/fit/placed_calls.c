#include "fit/placed_calls.h"

#include <stdlib.h>

static struct places places_of(const struct history *history, struct time_range range)
{
    return (struct places){.from = history_place_of(history, range.from),
                           .to = history_place_of(history, range.to)};
}

bool placed_calls_is_of_saving_node(const struct placed_calls *calls, size_t place)
{
    return calls->history->events.items[place].kind == EVENT_ALLOCATE &&
           history_block_at(calls->history, place)->origin == ORIGIN_RECORDED &&
           !history_block_at(calls->history, place)->node_saves_no_input;
}

/* A node frees what it saved when it is done. What it allocates after that is only a sum of gradients. */
static struct places find_uses_of_saved(const struct placed_calls *calls, struct places backward)
{
    struct places uses = {.from = backward.to, .to = backward.to};
    bool is_node_done = false;
    for (size_t place = backward.from; place < backward.to; place++) {
        bool frees_saved = placed_calls_is_forward(calls, place, EVENT_FREE);
        if (!frees_saved && !placed_calls_is_of_saving_node(calls, place))
            continue;
        if (!frees_saved && is_node_done && !history_block_at(calls->history, place)->starts_operator)
            continue;
        is_node_done = frees_saved;
        uses = (struct places){.from = MINIMUM(uses.from, place), .to = place + 1};
    }
    return uses;
}

/* Calls overlap only on several threads, and nodes only where a graph is retained. No event is then taken for
 * two calls', which keeps the cost linear. */
struct placed_calls placed_calls_open(const struct history *history, const struct recorded_device *run,
                                      uint32_t module_class)
{
    struct placed_calls calls = {
        .history = history,
        .is_on_cpu = run->is_on_cpu,
        .lifetimes = history_lifetimes(history),
        .is_in_nodes = alloc_zeroed(history->events.count, sizeof *calls.is_in_nodes),
        .held_until = alloc_zeroed(history->blocks.count, sizeof *calls.held_until),
        .stated = alloc_zeroed(history->blocks.count, sizeof *calls.stated),
    };
    size_t reached = 0;
    ARRAY_EACH (call, run->calls) {
        if (call->name != module_class)
            continue;
        struct placed_call placed = {.time = call->forward, .forward = places_of(history, call->forward)};
        if (placed.forward.from < reached)
            continue;
        reached = placed.forward.to;
        if (time_range_length(call->backward) == 0) {
            *ARRAY_PUSH(calls.without_nodes) = placed;
            continue;
        }
        placed.backward = places_of(history, call->backward);
        if (placed.backward.from < placed.forward.to)
            continue;
        size_t end = placed.backward.from;
        for (; end < placed.backward.to && !calls.is_in_nodes[end]; end++)
            calls.is_in_nodes[end] = true;
        placed.backward.to = end;
        placed.uses_saved = find_uses_of_saved(&calls, placed.backward);
        /* Checkpointing keeps nothing of a call that saves nothing, not even its inputs. */
        if (placed.uses_saved.from < placed.uses_saved.to)
            *ARRAY_PUSH(calls.with_nodes) = placed;
    }
    return calls;
}

size_t placed_calls_find_allocation(const struct placed_calls *calls, struct places places)
{
    while (places.from < places.to && !placed_calls_is_forward(calls, places.from, EVENT_ALLOCATE))
        places.from++;
    return places.from;
}

bool placed_calls_saves(const struct placed_calls *calls, const struct placed_call *call, uint32_t block)
{
    struct lifetime lifetime = calls->lifetimes[block];
    return places_hold(call->forward, lifetime.birth) && places_hold(call->backward, lifetime.death) &&
           calls->held_until[block] <= lifetime.death;
}

bool placed_calls_may_save_kept(const struct placed_calls *calls, const struct placed_call *call,
                                uint32_t block)
{
    struct stated_block stated = calls->stated[block];
    return calls->lifetimes[block].death >= call->backward.to &&
           (stated.is_saved_output || !stated.is_output);
}

int64_t placed_calls_list_blocks(struct placed_calls *calls, const struct placed_call *call)
{
    int64_t largest = 0;
    calls->made.count = 0;
    calls->outputs.count = 0;
    for (size_t place = call->forward.from; place < call->forward.to; place++) {
        if (!placed_calls_is_forward(calls, place, EVENT_ALLOCATE))
            continue;
        uint32_t block = calls->history->events.items[place].block;
        *ARRAY_PUSH(calls->made) = block;
        if (calls->lifetimes[block].death >= call->forward.to && !placed_calls_saves(calls, call, block)) {
            *ARRAY_PUSH(calls->outputs) = block;
            largest = MAXIMUM(largest, history_block_at(calls->history, place)->size);
        }
    }
    return largest;
}

void placed_calls_close(struct placed_calls *calls)
{
    free(calls->lifetimes);
    free(calls->with_nodes.items);
    free(calls->without_nodes.items);
    free(calls->is_in_nodes);
    free(calls->held_until);
    free(calls->stated);
    free(calls->made.items);
    free(calls->outputs.items);
}
