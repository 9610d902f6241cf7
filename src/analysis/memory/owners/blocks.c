#include "analysis/memory/owners/blocks.h"

void blocks_open(struct blocks *blocks, const struct device *device)
{
    *blocks = (struct blocks){.free_slot = MAP_NONE,
                              .by_size = !device->addressed,
                              .absolute = levels_are_absolute(device),
                              .older = levels_baseline(device)};
}

static struct block release(struct blocks *blocks, uint64_t key)
{
    uint32_t slot = map_remove(&blocks->index, key);
    if (slot == MAP_NONE)
        return (struct block){0};
    struct block block = blocks->slots.items[slot];
    if (block.next != MAP_NONE)
        map_put(&blocks->index, key, block.next);
    blocks->slots.items[slot] = (struct block){.next = blocks->free_slot};
    blocks->free_slot = slot;
    return block;
}

static void claim(struct blocks *blocks, uint64_t key, const struct record *event, uint32_t tag)
{
    uint32_t slot = blocks->free_slot;
    if (slot == MAP_NONE) {
        slot = (uint32_t)blocks->slots.count;
        (void)ARRAY_PUSH(blocks->slots);
    } else {
        blocks->free_slot = blocks->slots.items[slot].next;
    }
    blocks->slots.items[slot] = (struct block){event->time,
                                               event->memory.bytes,
                                               event->memory.address,
                                               event->thread,
                                               tag,
                                               map_put(&blocks->index, key, slot)};
}

struct block blocks_apply(struct blocks *blocks, const struct change *change, uint32_t tag)
{
    const struct record *event = &change->event;
    int64_t bytes = event->memory.bytes;
    struct block ended = {0};
    if (change->kind != CHANGE_REAL || (!blocks->by_size && !(event->flags & RECORD_HAS_ADDRESS)))
        return ended;
    uint64_t key = blocks->by_size ? (uint64_t)llabs(bytes) : event->memory.address;
    /* An address that is allocated again must have been freed, even if the trace missed it. */
    if (bytes < 0 || !blocks->by_size)
        ended = release(blocks, key);
    if (bytes > 0)
        claim(blocks, key, event, tag);
    else if (!ended.size)
        blocks->older = blocks->absolute ? MAXIMUM(blocks->older + bytes, 0) : blocks->older + bytes;
    return ended;
}

void blocks_close(struct blocks *blocks)
{
    free(blocks->slots.items);
    map_free(&blocks->index);
}
