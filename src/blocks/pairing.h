/* pairing.h - pairs frees with allocations. Only log.c runs this pass; all else replays the log.
 * Memory follows the number of blocks that are live at once. */
#ifndef TRACEPEAK_BLOCKS_PAIRING_H
#define TRACEPEAK_BLOCKS_PAIRING_H

#include "blocks/block.h"
#include "model/levels.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

/* A block whose free has not come yet. */
struct open_block {
    int64_t size;  /* 0 in a vacant slot */
    uint32_t step; /* log.c sets this */
    uint32_t link; /* for pairing.c alone */
};

typedef ARRAY(struct open_block) open_block_list;

/* One change of any device. Both blocks are borrowed until the next call, and are NULL for a device that is
 * not followed. Both are set if an address is allocated again, since the trace then missed a free. At
 * CHANGE_RESTARTED, all of the device's blocks are forgotten without a death. */
struct paired_event {
    struct change change;
    struct open_block *died;
    struct open_block *born;
    uint32_t slot; /* of either; the one that is born takes that of the one that died */
};

/* Callers may read `levels`, `allocations` and `live`. */
struct pairing {
    struct levels levels;
    uint64_t allocations; /* so far, on all devices */
    int64_t live;         /* the blocks of the followed devices */

    struct block_table *tables; /* by the device's number */
    struct open_block last_died;
    size_t older_blocks_passed;
};

/* Whether the device's events have no addresses. A free then ends the latest live block of its size, which is
 * only a guess. */
bool pairing_is_guessed(const struct device *device);

/* Starts before the first event. `is_followed` says, by each device's number, whether to keep its blocks. */
void pairing_open(struct pairing *pairing, struct trace *trace, const bool *is_followed);

/* Applies the next change and describes it. Returns false if there is none. First come the births of the
 * older blocks whose stacks the trace knows, each as a CHANGE_ASIDE at BEFORE_THE_HISTORY. */
bool pairing_step(struct pairing *pairing, struct paired_event *event);

/* The bytes from before the trace that a followed device still holds, in no known block: its baseline, less
 * those older blocks and each free that ended no known block. After CHANGE_RESTARTED it starts from the level
 * there. It can be negative only where levels are sums from 0. */
int64_t pairing_older(const struct pairing *pairing, uint32_t device);

void pairing_close(struct pairing *pairing);

#endif
