/* heap.h - one device's segments, with the blocks that are in use in them. Each call on a block takes
 * constant time, apart from a search among the segments. Sizes are bytes. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_HEAP_H
#define TRACEPEAK_FORMATS_SNAPSHOT_HEAP_H

#include "base/alloc.h"
#include "base/map.h"
#include "model/allocator.h"
#include "model/segments.h"

#include <stdbool.h>
#include <stdint.h>

struct heap_block {
    uint64_t address;
    int64_t requested;      /* may be UNKNOWN where the size is known */
    int64_t size;           /* 0 until it is known */
    uint32_t freeing_stack; /* only while the history is undone */
    uint32_t stack;
    bool has_frames; /* at the dump */
    bool is_pending; /* it is freed, but cannot be used again yet */
};

/* Set the first two members, and zero the rest. Callers may change the segments, and read and size the
 * blocks. */
struct heap {
    const struct rounding *rounding;
    bool never_splits; /* each block fills its segment, as in pinned memory */
    struct segments segments;
    ARRAY(struct heap_block) blocks; /* in no order */
    struct map places;               /* from an address to its place in `blocks` */
    /* No two large blocks start in the same MiB of addresses. This maps such a MiB to the offset of that
     * start. */
    struct map large_starts;
};

/* The block at that address, valid until the next change; NULL if there is none. */
struct heap_block *heap_find(struct heap *heap, uint64_t address);

/* Adds a block at an address that has none. The caller may set its other members until the next change. */
struct heap_block *heap_put(struct heap *heap, uint64_t address, int64_t requested, int64_t size);

/* `block` is one that heap_find gave. */
void heap_remove(struct heap *heap, struct heap_block *block);

/* The size of the block that the allocator gives for a request, if it chooses the gap at that address.
 * `lacks_segment` says that the block is a large one, whose size depends on a segment that is not there. */
int64_t heap_size_for(const struct heap *heap, uint64_t address, int64_t requested, bool *lacks_segment);

void heap_free(struct heap *heap);

#endif
