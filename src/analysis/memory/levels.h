/* levels.h - walks a trace's memory events in time order, and keeps the level of each device.
 * This is the one place that defines baseline, level and stray event. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_LEVELS_H
#define TRACEPEAK_ANALYSIS_MEMORY_LEVELS_H

#include "analysis/window.h"

struct level {
    int64_t allocated, reserved; /* `reserved` is UNKNOWN until an event gives it */
};

struct levels {
    const struct trace *trace;
    struct cursor *cursor;
    struct level *now; /* by device, after the events applied so far */
    uint64_t applied;
    const struct record *next; /* NULL at the end */
};

enum change_kind {
    CHANGE_REAL,
    CHANGE_STRAY,  /* from a second CPU allocator, whose total of 0 says nothing of the first */
    CHANGE_FAILED, /* a request that ran out of memory */
};

struct change {
    struct record event;
    enum change_kind kind;
    int64_t before, after;
};

void levels_open(struct levels *levels, struct trace *trace);
void levels_close(struct levels *levels);
int64_t levels_baseline(const struct device *device);
/* Whether levels are the allocator's totals, not a running sum from 0. */
bool levels_are_absolute(const struct device *device);

/* Applies the next event, unless it is later than `until` or there is none. */
static inline bool levels_step(struct levels *levels, int64_t until, struct change *change)
{
    if (!levels->next || levels->next->time > until)
        return false;
    const struct record *event = &change->event;
    change->event = *levels->next;
    levels->next = cursor_next(levels->cursor);
    levels->applied++;
    struct level *level = &levels->now[event->device];
    change->before = change->after = level->allocated;
    if (event->kind == RECORD_FAILURE) {
        change->kind = CHANGE_FAILED;
        return true;
    }
    int64_t sum = level->allocated + event->memory.bytes;
    bool stray = !event->memory.total && sum && !levels->trace->devices.items[event->device].key.type;
    change->kind = stray ? CHANGE_STRAY : CHANGE_REAL;
    if (!stray) {
        change->after = level->allocated = event->memory.total == UNKNOWN ? sum : event->memory.total;
        if (event->memory.reserved != UNKNOWN)
            level->reserved = event->memory.reserved;
    }
    return true;
}

/* Applies every event before `time`. */
void levels_skip_to(struct levels *levels, int64_t time);

#endif
