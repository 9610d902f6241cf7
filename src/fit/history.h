/* history.h - one device's allocations and frees, held in memory, so that they can be resized and moved.
 * Memory follows the number of blocks, at about 80 bytes each. Sizes are bytes, and times are nanoseconds on
 * the trace's clock. */
#ifndef TRACEPEAK_FIT_HISTORY_H
#define TRACEPEAK_FIT_HISTORY_H

#include "base/alloc.h"
#include "blocks/block.h"

#include <stdbool.h>
#include <stdint.h>

/* A history has one more role, for the memory from before the trace. */
enum { OLDER_ROLE = ROLE_COUNT, HISTORY_ROLES };

enum block_origin {
    ORIGIN_RECORDED,
    ORIGIN_OLDER,      /* it is from before the window, or from before a gap between cycles */
    ORIGIN_OLDER_REST, /* it stands for all such memory of one role that is not known block by block */
    ORIGIN_DOUBT,      /* it has no size, but marks where two runs disagree; see scaling.h */
};

/* The `growth` of a block that is the same at every size, and is added after the scaling. */
#define GROWTH_NONE UINT32_MAX

struct history_block {
    int64_t size;      /* as it was recorded */
    int64_t requested; /* the size, unless a snapshot tells */
    uint64_t address;
    /* This hash is the same in other runs. Older memory has a number for its cycle and role instead. */
    uint32_t site;
    uint32_t owner;  /* NAME_NONE for older memory */
    uint32_t phase;  /* likewise */
    uint32_t step;   /* the steps that had ended at its birth, or for an older block at its free */
    uint32_t growth; /* scaling.h sets it */
    uint16_t pool;
    uint8_t role;
    uint8_t origin : 2;           /* an enum block_origin */
    bool may_have_rest : 1;       /* its request is not known, and it may have kept the rest of its gap */
    bool may_be_cast_weight : 1;  /* autocast made it, and it is not seen to grow with the size */
    bool node_saves_no_input : 1; /* the backward node that made this block; upsampling's is one */
    bool starts_operator : 1;  /* the block before it came from another outermost operator or backward node */
    bool is_of_cache : 1;      /* it holds keys or values for later calls */
    bool may_be_workspace : 1; /* its operator takes some on a GPU */
};

enum event_kind {
    EVENT_ALLOCATE,
    EVENT_FREE,
    EVENT_FREE_PENDING,   /* a free whose block another stream still uses */
    EVENT_FREE_COMPLETED, /* that stream is done */
    EVENT_EMPTY_CACHE,    /* it has no block */
};

struct history_event {
    int64_t time;
    uint32_t block;
    enum event_kind kind;
};

/* Each block is allocated once, and freed at most once. Times never fall. Empty when zeroed. */
struct history {
    ARRAY(struct history_block) blocks;
    ARRAY(struct history_event) events;
};

struct history_peak {
    int64_t bytes;
    int64_t roles[HISTORY_ROLES];
    size_t place;   /* how many events lead up to it */
    uint32_t phase; /* NAME_NONE if older memory alone sets it */
};

/* The block of the event at that place, which must have one. */
static inline const struct history_block *history_block_at(const struct history *history, size_t place)
{
    return &history->blocks.items[history->events.items[place].block];
}

static inline bool history_is_free(const struct history_event *event)
{
    return event->kind == EVENT_FREE || event->kind == EVENT_FREE_PENDING;
}

/* How far the event moves the level, if the blocks have these sizes. */
static inline int64_t history_change(const struct history_event *event, const int64_t *sizes)
{
    if (event->kind == EVENT_ALLOCATE)
        return sizes[event->block];
    return history_is_free(event) ? -sizes[event->block] : 0;
}

/* Whether blocks of that role are made once and then stay. */
static inline bool history_role_lasts(uint8_t role)
{
    return role == ROLE_WEIGHTS || role == ROLE_PERSISTENT || role == ROLE_OPTIMIZER_STATE ||
           role == OLDER_ROLE;
}

/* Whether they are as large as the weights make them, whatever the batch. */
static inline bool history_role_follows_weights(uint8_t role)
{
    return history_role_lasts(role) || role == ROLE_GRADIENTS || role == ROLE_OPTIMIZER_TEMPORARIES;
}

/* Whether a forward pass makes blocks of that role for one step. */
static inline bool history_role_is_forward(uint8_t role)
{
    return role == ROLE_ACTIVATIONS || role == ROLE_FORWARD_TEMPORARIES;
}

const char *history_role_name(size_t role);

/* The recorded size of each block. The caller frees the result. */
int64_t *history_sizes(const struct history *history);

/* The first of the highest levels, if the blocks have these sizes. */
struct history_peak history_find_peak(const struct history *history, const int64_t *sizes);

/* The place of the first event at `time` or later, or else the number of events. */
size_t history_place_of(const struct history *history, int64_t time);

/* The places of a block's events. One that is never freed dies at the number of events. */
struct lifetime {
    uint32_t birth;
    uint32_t death;
};

/* By block. The caller frees the result. */
struct lifetime *history_lifetimes(const struct history *history);

/* Leaves the history empty. */
void history_free(struct history *history);

/* An edit makes a new history, and leaves its source as it is. Places are those of the source's events, and
 * its blocks keep their numbers. It takes time in the length of the result. */

struct insertion {
    uint32_t place;
    uint32_t block;
    enum event_kind kind;
};

/* Callers may read `is_removed`, and change the blocks of `result`. */
struct history_edit {
    const struct history *source;
    struct history result;
    bool *is_removed; /* by place */
    ARRAY(struct insertion) insertions;
};

struct history_edit history_edit_open(const struct history *source);

/* Puts an event before the one at `place`, and after all that were put there before. */
void history_edit_insert(struct history_edit *edit, size_t place, enum event_kind kind, uint32_t block);

/* Adds a block that is allocated there, and returns its number. */
uint32_t history_edit_allocate(struct history_edit *edit, size_t place, struct history_block block);

void history_edit_remove(struct history_edit *edit, size_t place);

/* Returns the new history, which the caller frees. */
struct history history_edit_close(struct history_edit *edit);

#endif
