/* levels.h - walks a trace's memory events in time order, and keeps the level of each device.
 * This is the one place that defines baseline, level and stray event. Levels are bytes, and times are
 * nanoseconds on the trace's clock. A walk holds one cursor, and one level for each device. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_LEVELS_H
#define TRACEPEAK_ANALYSIS_MEMORY_LEVELS_H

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
};

/* Callers may read `now` and `applied`. */
struct levels {
    struct level *now; /* by the device's number, after the events applied so far */
    uint64_t applied;  /* the events of all devices so far; unlike a time, it names one place in the trace */
    const struct trace *trace;
    struct cursor *cursor;
    const struct record *next; /* NULL at the end */
};

enum change_kind {
    CHANGE_REAL,
    CHANGE_STRAY,  /* from a second CPU allocator, whose total of 0 says nothing of the first */
    CHANGE_FAILED, /* a request that ran out of memory */
};

/* What one event did to the allocated level of its device. Only CHANGE_REAL can move it. */
struct change {
    struct record event;
    enum change_kind kind;
    int64_t before;
    int64_t after;
};

/* Whether the device's levels are the allocator's own totals, and not a running sum from 0. */
bool levels_are_absolute(const struct device *device);

/* What the device held before its first event: never negative, and 0 if the trace does not say. */
int64_t levels_baseline(const struct device *device);

/* Starts before the first event, with each device at its baseline. The trace must outlive the walk.
 * If the trace's store fails, the walk ends early and trace_check says why. */
void levels_open(struct levels *levels, struct trace *trace);

/* Applies every event before `time`. */
void levels_skip_to(struct levels *levels, int64_t time);

/* Frees all that the walk holds, `now` included. */
void levels_close(struct levels *levels);

/* The part of levels_step for an allocation or a free. Moves `level`, unless the event is stray. */
static inline enum change_kind levels_apply(struct level *level, const struct device *device,
                                            const struct record *event)
{
    int64_t total = event->memory.total;
    int64_t sum = level->allocated + event->memory.bytes;
    /* A total of 0 is true of the CPU only if the event frees all that there was. */
    if (total == 0 && sum != 0 && device_is_cpu(device->key))
        return CHANGE_STRAY;
    /* The total wins over the sum, so that a lost event does not shift every level after it. */
    level->allocated = total == UNKNOWN ? sum : total;
    if (event->memory.reserved != UNKNOWN)
        level->reserved = event->memory.reserved;
    return CHANGE_REAL;
}

/* Applies the next event and describes it in `change`. Returns false, and does nothing, if that event is
 * later than `until` or there is none. It is inline because every sweep calls it for every event. */
static inline bool levels_step(struct levels *levels, int64_t until, struct change *change)
{
    if (!levels->next || levels->next->time > until)
        return false;
    /* A copy, since the cursor's record is gone once the cursor moves. */
    change->event = *levels->next;
    levels->next = cursor_next(levels->cursor);
    levels->applied++;

    const struct record *event = &change->event;
    struct level *level = &levels->now[event->device];
    change->before = level->allocated;
    if (event->kind == RECORD_FAILURE)
        change->kind = CHANGE_FAILED;
    else
        change->kind = levels_apply(level, &levels->trace->devices.items[event->device], event);
    change->after = level->allocated;
    return true;
}

#endif
