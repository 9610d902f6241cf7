/* pairs.h - finds each block of a run again in a run of the same program at another size.
 *
 * Each run is a sequence of allocations, and the two are aligned as diff aligns lines, step by step. Two
 * blocks match if they have one site, and their bytes follow the sizes. A workspace that only one run has
 * thus costs no other block its partner. What lies between two matches is then paired by its sites alone.
 *
 * Time follows the blocks: runs that differ throughout use up an allowance, and their rest stays unpaired. */
#ifndef TRACEPEAK_FIT_PAIRS_H
#define TRACEPEAK_FIT_PAIRS_H

#include "fit/guesses.h"
#include "fit/recorded.h"

/* The caller frees the list's items. */
struct pairs {
    pair_list list;  /* rising in both runs */
    struct pair end; /* of the steps that both runs have */
};

struct pairs pairs_find(const struct recorded_device *smaller, const struct recorded_device *larger,
                        const struct size_pair *sizes);

#endif
