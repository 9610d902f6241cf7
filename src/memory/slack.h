/* slack.h - follows how many of each device's allocated bytes nobody asked for. An allocator rounds a request
 * up, and adds the rest of a gap that is too small to split off. The same tensors therefore take more or less
 * from one step to the next. Only a snapshot has the requests; rests.h makes do without them.
 * Memory follows the live blocks that have slack. */
#ifndef TRACEPEAK_MEMORY_SLACK_H
#define TRACEPEAK_MEMORY_SLACK_H

#include "base/map.h"
#include "blocks/block.h"
#include "model/levels.h"
#include "model/trace.h"

#include <stdint.h>

/* One device's. Callers may read `bytes`. */
struct slack {
    int64_t bytes;
    struct map by_address;
};

/* The slack of one block, whose request may be UNKNOWN. It is never negative, and is below 4 GiB. */
int64_t slack_of_block(int64_t size, int64_t requested);

/* A block's size without its slack. */
static inline int64_t slack_requested_size(const struct block *block)
{
    return block->size - slack_of_block(block->size, block->requested);
}

/* Returns the slack of each of the trace's devices before the first event, by the device's number. */
struct slack *slack_open(const struct trace *trace);

/* `change` must be an allocation or a free of that device. */
void slack_apply(struct slack *slack, const struct change *change);

/* Frees what slack_open returned for that trace. */
void slack_close(struct slack *by_device, const struct trace *trace);

#endif
