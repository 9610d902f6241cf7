/* owners.h - bytes by owner: a list that is first filled, then ranked, and after that only read.
 * Memory follows the number of distinct names. */
#ifndef TRACEPEAK_BLOCKS_OWNERS_H
#define TRACEPEAK_BLOCKS_OWNERS_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/names.h"

#include <stdint.h>

/* Memory that was allocated before the recording started. */
#define OWNER_OLDER "(before the trace)"
/* What the allocator's total holds beyond all that the events explain. It may be negative. */
#define OWNER_UNACCOUNTED "(unaccounted)"

struct owner {
    const char *name; /* NULL until the list is ranked, and then borrowed from it */
    uint32_t number;  /* of the name, in the list's `names` */
    int64_t bytes;
    int64_t blocks;          /* UNKNOWN where the bytes are not known as blocks */
    int64_t reference_bytes; /* 0, except in a list of changes */
};

/* Empty when zeroed. */
struct owners {
    struct names names;
    ARRAY(struct owner) rows;
};

/* The row of that name, added with zeros if it is new, and valid until the next call. Only before
 * owners_rank. */
struct owner *owners_row(struct owners *owners, struct slice name);

/* Gives the rows their names, and orders them by bytes, largest first, and then by name. */
void owners_rank(struct owners *owners);

/* The bytes of the row of that name in a ranked list; 0 if it has none. */
int64_t owners_bytes(const struct owners *owners, const char *name);

/* Gives the rows their names, and orders them by the size of their change, whether up or down. */
void owners_rank_changes(struct owners *changes);

/* Leaves the list empty. */
void owners_free(struct owners *owners);

#endif
