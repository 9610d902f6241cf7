#include "model/levels.h"

#include "base/alloc.h"

#include <stdlib.h>

void levels_open(struct levels *levels, struct trace *trace)
{
    *levels = (struct levels){
        .now = alloc_zeroed(trace->devices.count, sizeof *levels->now),
        .trace = trace,
        .cursor = trace_open_memory_events(trace),
    };
    for (size_t i = 0; i < trace->devices.count; i++) {
        const struct device *device = &trace->devices.items[i];
        levels->now[i] = (struct level){
            .allocated = device_baseline(device),
            .reserved = device->has_opening ? device->opening.memory.reserved : UNKNOWN,
        };
    }
    levels->next = cursor_next(levels->cursor);
    if (trace->restarts.count > 0)
        levels->restart = &trace->restarts.items[0];
    if (trace->stale_frees.count > 0)
        levels->next_stale_free = trace->stale_frees.items[0];
}

void levels_pass_stale_free(struct levels *levels, const struct record *event)
{
    levels->now[event->device].drift += event->memory.bytes;
    levels->stale_frees_passed++;
    bool has_more = levels->stale_frees_passed < levels->trace->stale_frees.count;
    levels->next_stale_free = has_more ? levels->trace->stale_frees.items[levels->stale_frees_passed] : 0;
}

bool levels_restart(struct levels *levels, int64_t until, struct change *change)
{
    const struct restart *restart = levels->restart;
    if (restart->time > until)
        return false;
    levels->restart = restart == &ARRAY_LAST(levels->trace->restarts) ? NULL : restart + 1;
    levels->applied++;

    struct level *level = &levels->now[restart->device];
    *change = (struct change){
        .event = {.time = restart->time, .device = restart->device},
        .kind = restart->continues ? CHANGE_RESUMED : CHANGE_RESTARTED,
        .before = level->allocated,
    };
    if (restart->level != UNKNOWN)
        level->allocated = restart->level;
    if (restart->reserved != UNKNOWN)
        level->reserved = restart->reserved;
    level->drift = restart->drift;
    change->after = level->allocated;
    return true;
}

void levels_skip_to(struct levels *levels, int64_t time)
{
    struct change change;
    while (levels_step(levels, time - 1, &change))
        continue;
}

void levels_close(struct levels *levels)
{
    cursor_close(levels->cursor);
    free(levels->now);
}
