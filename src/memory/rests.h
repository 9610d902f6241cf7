/* rests.h - estimates how a GPU's slack changes in a trace, which has no requests.
 *
 * A large block that fills its gap may have kept up to 1 MiB of rest. So the gradients of one step take a few
 * MiB more or less than those of the step before. Where a block has replaced one that may have had the same
 * request, it counts as much as that one did. Memory follows the live large blocks. */
#ifndef TRACEPEAK_MEMORY_RESTS_H
#define TRACEPEAK_MEMORY_RESTS_H

#include "base/alloc.h"
#include "base/map.h"

#include <stdbool.h>
#include <stdint.h>

struct large_block {
    uint64_t address;
    int64_t size;
    int32_t slack; /* what it has more than it counts, which may be below 0 */
    bool fills_gap;
    bool is_replaced;
};

typedef ARRAY(struct large_block) large_block_list;

struct large_blocks {
    large_block_list list;
    struct map places; /* by address */
};

/* One device's. Callers may read `slack`. Empty when zeroed. */
struct rests {
    int64_t slack;
    struct large_blocks fresh; /* born since a step last started or ended */
    struct large_blocks older;
    large_block_list gone; /* older ones that have died since a step last ended, and are not yet replaced */
};

/* Takes an allocation, or with `bytes` below 0 a free. */
void rests_apply(struct rests *rests, uint64_t address, int64_t bytes);

/* Each finds which of the fresh blocks have replaced older ones. */
void rests_start_step(struct rests *rests);
void rests_end_step(struct rests *rests);

void rests_free(struct rests *rests);

#endif
