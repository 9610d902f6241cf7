#include "analysis/memory/levels.h"

#include "base/alloc.h"
#include "base/order.h"

#include <stdlib.h>

bool levels_are_absolute(const struct device *device)
{
    /* A device that ran out of memory at once has nothing but its failed request. */
    if (device->events == 0)
        return device->first_failure.memory.total != UNKNOWN;
    return device->first.memory.total != UNKNOWN;
}

int64_t levels_baseline(const struct device *device)
{
    if (!levels_are_absolute(device))
        return 0;
    /* A failed request's total does not include its bytes, and an allocation's does. */
    if (device->events == 0)
        return MAXIMUM(0, device->first_failure.memory.total);
    if (!device->has_anchor)
        return 0;
    return MAXIMUM(0, device->anchor.memory.total - device->anchor.memory.bytes);
}

void levels_open(struct levels *levels, struct trace *trace)
{
    *levels = (struct levels){
        .now = alloc_zeroed(trace->devices.count, sizeof *levels->now),
        .trace = trace,
        .cursor = trace_open_memory_events(trace),
    };
    for (size_t i = 0; i < trace->devices.count; i++) {
        int64_t baseline = levels_baseline(&trace->devices.items[i]);
        levels->now[i] = (struct level){.allocated = baseline, .reserved = UNKNOWN};
    }
    levels->next = cursor_next(levels->cursor);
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
