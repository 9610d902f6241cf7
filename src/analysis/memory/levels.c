#include "analysis/memory/levels.h"

bool levels_are_absolute(const struct device *device)
{
    return (device->events ? device->first : device->first_failure).memory.total != UNKNOWN;
}

int64_t levels_baseline(const struct device *device)
{
    if (!levels_are_absolute(device))
        return 0;
    if (!device->events)
        return MAXIMUM(0, device->first_failure.memory.total);
    return device->has_anchor ? MAXIMUM(0, device->anchor.memory.total - device->anchor.memory.bytes) : 0;
}

void levels_open(struct levels *levels, struct trace *trace)
{
    *levels = (struct levels){.trace = trace, .cursor = trace_open_memory_events(trace)};
    levels->now = alloc_zeroed(trace->devices.count, sizeof *levels->now);
    for (size_t i = 0; i < trace->devices.count; i++)
        levels->now[i] = (struct level){levels_baseline(&trace->devices.items[i]), UNKNOWN};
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
