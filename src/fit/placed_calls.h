/* placed_calls.h - the calls of one class of modules among a history's events, and the blocks of each. */
#ifndef TRACEPEAK_FIT_PLACED_CALLS_H
#define TRACEPEAK_FIT_PLACED_CALLS_H

#include "fit/recorded.h"

/* Places among a history's events; the second is left out. */
struct places {
    size_t from;
    size_t to;
};

/* A call without nodes has no places in backward. */
struct placed_call {
    struct time_range time;
    struct places forward;
    struct places backward;
    struct places uses_saved; /* the part of backward from the first use of a saved tensor to the last */
};

typedef ARRAY(struct placed_call) placed_call_list;

/* What a recording says of a block. */
struct stated_block {
    bool is_output : 1; /* of the checkpointed call that made it */
    bool is_saved_output : 1;
    bool is_dropped : 1; /* from its `held_until` on, only the node that made it keeps it */
};

/* It borrows the history. */
struct placed_calls {
    const struct history *history;
    bool is_on_cpu;
    struct lifetime *lifetimes;
    placed_call_list with_nodes; /* both by start; no two calls share an event */
    placed_call_list without_nodes;
    bool *is_in_nodes;           /* by place: of any call */
    uint32_t *held_until;        /* by block: a place until which something needs it, or 0 */
    struct stated_block *stated; /* by block; call_inputs.h sets it */

    /* These are of the call that was listed last. An output outlives the call without being saved by it. */
    ARRAY(uint32_t) made; /* all its blocks, in order */
    ARRAY(uint32_t) outputs;
};

struct placed_calls placed_calls_open(const struct history *history, const struct recorded_device *run,
                                      uint32_t module_class);

static inline bool places_hold(struct places places, size_t place)
{
    return place >= places.from && place < places.to;
}

static inline void placed_calls_hold(struct placed_calls *calls, uint32_t block, size_t until)
{
    calls->held_until[block] = MAXIMUM(calls->held_until[block], (uint32_t)until);
}

/* Whether the event is of that kind, and of a block that a forward pass makes in every step. */
static inline bool placed_calls_is_forward(const struct placed_calls *calls, size_t place,
                                           enum event_kind kind)
{
    if (calls->history->events.items[place].kind != kind)
        return false;
    const struct history_block *block = history_block_at(calls->history, place);
    return block->origin == ORIGIN_RECORDED && history_role_is_forward(block->role);
}

/* The place of the first such allocation among those places, or else their end. */
size_t placed_calls_find_allocation(const struct placed_calls *calls, struct places places);

/* Whether a node that may have saved something allocates there. */
bool placed_calls_is_of_saving_node(const struct placed_calls *calls, size_t place);

/* Whether the call's nodes free a block of its own, which nothing needs for longer. */
bool placed_calls_saves(const struct placed_calls *calls, const struct placed_call *call, uint32_t block);

/* Whether the program keeps that block of the call past the nodes, which may need it too. */
bool placed_calls_may_save_kept(const struct placed_calls *calls, const struct placed_call *call,
                                uint32_t block);

/* Fills `made` and `outputs`, and returns the size of the largest output. */
int64_t placed_calls_list_blocks(struct placed_calls *calls, const struct placed_call *call);

void placed_calls_close(struct placed_calls *calls);

#endif
