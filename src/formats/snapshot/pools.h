/* pools.h - numbers a snapshot's pools and their ids, so that an entry or a segment needs 4 bytes for its
 * own. Memory follows the distinct ones. Empty when zeroed. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_POOLS_H
#define TRACEPEAK_FORMATS_SNAPSHOT_POOLS_H

#include "base/names.h"
#include "model/allocator.h"

#include <stdint.h>

struct pools {
    struct names ids; /* the bytes of each struct pool_id but the default one */
    struct names keys;
    ARRAY(struct pool) list; /* by number */
    uint32_t latest[2];      /* the numbers that pools_add gave last, by `is_small` */
};

uint32_t pools_add_id(struct pools *pools, struct pool_id id);
struct pool_id pools_id(const struct pools *pools, uint32_t number);

/* Returns the pool's place in `list`. */
uint32_t pools_add(struct pools *pools, struct pool pool);

void pools_free(struct pools *pools);

#endif
