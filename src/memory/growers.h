/* growers.h - how each owner's live bytes change from one step's end to the next. That finds a cache which is
 * replaced as it grows, and so leaves no old block behind.
 * One replay. Memory follows the live blocks and the steps in which each owner changes. Sizes are bytes. */
#ifndef TRACEPEAK_MEMORY_GROWERS_H
#define TRACEPEAK_MEMORY_GROWERS_H

#include "blocks/log.h"
#include "blocks/owners.h"

#include <stdbool.h>
#include <stdint.h>

struct grower {
    uint32_t name;  /* in the list's `names` */
    int64_t median; /* the lower one */
    int64_t net;
};

/* Empty when zeroed. */
struct growers {
    struct names names;
    ARRAY(struct grower) rows; /* those that change at all; the largest net growth first */
};

/* Fills the empty `growers` for the device with that number in the trace. `counts` says for each of the log's
 * steps whether the change from the end of the one before counts. */
void growers_measure(struct block_log *log, uint32_t device, enum grouping by, const bool *counts,
                     struct growers *growers);

/* Leaves them empty. */
void growers_free(struct growers *growers);

#endif
