/* levels.h - walks a trace's memory events in time order, and keeps the level of each device.
 * This is the one place that defines a level, and which of the CPU's events are `shared`. Levels are bytes,
 * and times are nanoseconds on the trace's clock. A walk holds one cursor, and one level for each device. */
#ifndef TRACEPEAK_MODEL_LEVELS_H
#define TRACEPEAK_MODEL_LEVELS_H

#include "base/unknown.h"
#include "model/device.h"
#include "model/trace.h"
#include "store/cursor.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

struct level {
    int64_t allocated;
    int64_t reserved; /* UNKNOWN until an event gives it */
    int64_t drift;    /* how far the allocator's totals lie above `allocated`; see model/restarts.h */
};

/* Callers may read `now`, `applied` and `has_met_shared`. */
struct levels {
    struct level *now; /* by the device's number, after the changes applied so far */
    uint64_t applied;  /* the changes of all devices so far; unlike a time, it names one place in the trace */
    bool has_met_shared;
    const struct trace *trace;
    struct cursor *cursor;
    const struct record *next;     /* NULL at the end */
    const struct restart *restart; /* the next; NULL if there is none */
    size_t stale_frees_passed;
    uint64_t next_stale_free; /* 0 if there is none */
};

enum change_kind {
    CHANGE_REAL,      /* an allocation or a free */
    CHANGE_FAILED,    /* a request that ran out of memory, which leaves the level alone */
    CHANGE_ASIDE,     /* any other record, which leaves the level alone but may change what is reserved */
    CHANGE_RESUMED,   /* a cycle starts that goes on from the one before */
    CHANGE_RESTARTED, /* any other starts, so the blocks that were known may be gone */
};

/* What happened to the allocated level of one device. An event of the CPU's second allocator has the device
 * `shared` here. At the start of a cycle, `event` has only a time and a device. */
struct change {
    struct record event;
    enum change_kind kind;
    bool is_stale;     /* a free of a block that the level never had, which leaves it alone */
    int64_t requested; /* of an allocation: the bytes that were asked for, or else its own */
    int64_t before;
    int64_t after;
};

/* Starts before the first event, with each device at its baseline. The trace must outlive the walk.
 * If the trace's store fails, the walk ends early and trace_check says why. */
void levels_open(struct levels *levels, struct trace *trace);

/* Applies every event before `time`. */
void levels_skip_to(struct levels *levels, int64_t time);

/* Frees all that the walk holds, `now` included. */
void levels_close(struct levels *levels);

/* The part of levels_step for the start of a cycle. */
bool levels_restart(struct levels *levels, int64_t until, struct change *change);

/* The part of levels_step for a stale free, before it is applied. */
void levels_pass_stale_free(struct levels *levels, const struct record *event);

/* Whether an allocation or a free comes from the CPU's second allocator. A total of 0 is true of the first
 * only if the event frees all that there was. */
static inline bool levels_is_shared(const struct levels *levels, const struct record *event)
{
    const struct level *level = &levels->now[event->device];
    if (!device_may_be_shared(&levels->trace->devices.items[event->device], event))
        return false;
    return level->allocated + level->drift + event->memory.bytes != 0;
}

/* The part of levels_step for an allocation or a free. */
static inline void levels_apply(struct levels *levels, struct change *change)
{
    struct record *event = &change->event;
    bool is_shared = levels_is_shared(levels, event);
    if (is_shared) {
        event->device = levels->trace->shared_device;
        levels->has_met_shared = true;
    }
    struct level *level = &levels->now[event->device];
    change->kind = CHANGE_REAL;
    change->requested = event->memory.bytes;
    if (event->flags & RECORD_HAS_REQUEST) {
        change->requested = event->memory.requested;
        event->memory.reserved = level->reserved;
        event->flags &= (uint8_t)~RECORD_HAS_REQUEST;
    }
    change->is_stale = levels->applied == levels->next_stale_free;
    if (change->is_stale)
        levels_pass_stale_free(levels, event);
    change->before = level->allocated;
    /* The total wins over the sum, so that a lost event does not shift every level after it. */
    if (is_shared || event->memory.total == UNKNOWN)
        level->allocated += event->memory.bytes;
    else
        level->allocated = event->memory.total - level->drift;
    /* The second allocator reserves nothing, and writes the event's own size there. */
    if (event->memory.reserved != UNKNOWN && !is_shared)
        level->reserved = event->memory.reserved;
    change->after = level->allocated;
}

/* The start of a cycle, if that is the next change; else NULL. */
static inline const struct restart *levels_next_restart(const struct levels *levels)
{
    bool is_next = levels->restart && (!levels->next || levels->restart->time < levels->next->time);
    return is_next ? levels->restart : NULL;
}

/* Applies the next change and describes it in `change`. Returns false, and does nothing, if that is later
 * than `until` or there is none. It is inline because every sweep calls it for every event. */
static inline bool levels_step(struct levels *levels, int64_t until, struct change *change)
{
    if (levels_next_restart(levels))
        return levels_restart(levels, until, change);
    if (!levels->next || levels->next->time > until)
        return false;
    /* A copy, since the cursor's record is gone once the cursor moves. */
    change->event = *levels->next;
    levels->next = cursor_next(levels->cursor);
    levels->applied++;

    if (change->event.kind == RECORD_MEMORY) {
        levels_apply(levels, change);
        return true;
    }
    struct level *level = &levels->now[change->event.device];
    change->kind = change->event.kind == RECORD_FAILURE ? CHANGE_FAILED : CHANGE_ASIDE;
    change->is_stale = false;
    change->before = level->allocated;
    change->after = level->allocated;
    /* The walk has started from each opening, wherever its record lies among events of the same time. */
    if (change->kind == CHANGE_ASIDE && change->event.kind != RECORD_LEVEL)
        level->reserved = change->event.memory.reserved;
    return true;
}

/* Whether the change is the start of a cycle, and so no event of the trace. */
static inline bool levels_starts_cycle(const struct change *change)
{
    return change->kind == CHANGE_RESUMED || change->kind == CHANGE_RESTARTED;
}

/* How far an event's total lies above the one before plus its bytes; 0 for any other change. */
static inline int64_t levels_jump(const struct change *change)
{
    if (change->kind != CHANGE_REAL)
        return 0;
    int64_t expected = change->is_stale ? change->before : change->before + change->event.memory.bytes;
    return change->after - expected;
}

#endif
