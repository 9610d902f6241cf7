/* owners.h - bytes by owner. Empty when zeroed. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_OWNERS_OWNERS_H
#define TRACEPEAK_ANALYSIS_MEMORY_OWNERS_OWNERS_H

#include "base/names.h"
#include "base/units.h"

#define OWNER_OLDER "(before the trace)"
#define OWNER_UNACCOUNTED "(unaccounted)"

struct owner {
    const char *name; /* set by owners_rank, and borrowed from the list */
    uint32_t number;
    int64_t bytes, blocks; /* `blocks` is UNKNOWN where the bytes are not known as blocks */
    int64_t reference_bytes;
};

struct owners {
    struct names names;
    ARRAY(struct owner) rows;
};

/* The row of that name, new if need be. Only before owners_rank. */
struct owner *owners_row(struct owners *owners, struct slice name);
/* Orders the rows by the size of `bytes` less `reference_bytes`, largest first. */
void owners_rank(struct owners *owners, bool by_magnitude);
/* The rows of a ranked list from `first` on as one, whose name is kept in `name`. */
struct owner owners_rest(const struct owners *owners, size_t first, struct short_text *name);
/* Ranks what changed from `reference` to `run`, both ranked. Owners match without their line numbers. */
void owners_subtract(const struct owners *run, const struct owners *reference, struct owners *changes);
void owners_free(struct owners *owners);

#endif
