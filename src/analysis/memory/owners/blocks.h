/* blocks.h - the blocks that are live on one device, from pairing frees with allocations.
 * Memory follows the number of live blocks. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_OWNERS_BLOCKS_H
#define TRACEPEAK_ANALYSIS_MEMORY_OWNERS_BLOCKS_H

#include "analysis/memory/levels.h"
#include "base/map.h"

struct block {
    int64_t time, size; /* the size is 0 in a free slot */
    uint64_t address;
    uint32_t thread, tag;
    uint32_t next; /* the next free slot, or the block of the same size before this one */
};

struct blocks {
    ARRAY(struct block) slots;
    struct map index;
    uint32_t free_slot;
    /* Without addresses, a free is paired with the latest live block of its size. */
    bool by_size, absolute;
    int64_t older; /* what is left of the memory from before the trace */
};

void blocks_open(struct blocks *blocks, const struct device *device);
/* A new block gets `tag`. Returns the block that the event ended; its size is 0 if there is none. */
struct block blocks_apply(struct blocks *blocks, const struct change *change, uint32_t tag);
void blocks_close(struct blocks *blocks);

#endif
