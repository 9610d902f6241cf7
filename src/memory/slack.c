#include "memory/slack.h"

#include "base/order.h"
#include "base/unknown.h"

#include <stdlib.h>

int64_t slack_of_block(int64_t size, int64_t requested)
{
    if (requested == UNKNOWN || requested >= size)
        return 0;
    return MINIMUM(size - requested, (int64_t)MAP_NONE - 1);
}

static void add_block(struct slack *slack, uint64_t address, int64_t size, int64_t requested)
{
    int64_t bytes = slack_of_block(size, requested);
    if (bytes == 0)
        return;
    slack->bytes += bytes;
    map_put(&slack->by_address, address, (uint32_t)bytes);
}

struct slack *slack_open(const struct trace *trace)
{
    struct slack *by_device = alloc_zeroed(trace->devices.count, sizeof *by_device);
    ARRAY_EACH (block, trace->older.blocks)
        if (!block->is_pending)
            add_block(&by_device[block->device], block->address, block->size, block->requested);
    return by_device;
}

void slack_apply(struct slack *slack, const struct change *change)
{
    const struct record *event = &change->event;
    if (event->memory.bytes > 0) {
        add_block(slack, event->memory.address, event->memory.bytes, change->requested);
    } else if (slack->bytes > 0) {
        uint32_t bytes = map_remove(&slack->by_address, event->memory.address);
        if (bytes != MAP_NONE)
            slack->bytes -= bytes;
    }
}

void slack_close(struct slack *by_device, const struct trace *trace)
{
    for (size_t i = 0; i < trace->devices.count; i++)
        map_free(&by_device[i].by_address);
    free(by_device);
}
