/* build_up.h - memory that builds up over several steps and is then freed at once, as tensors in reference
 * cycles are when Python's collector runs. It is no leak, but it raises the peak.
 *
 * A step collects a site if it leaves it fewer blocks, frees more bytes than it replaces, and two or more
 * steps had left it more blocks since the birth of the oldest that it frees. The site builds up if over three
 * quarters of its old bytes end that way, and if that recurs: it is collected again, or has grown twice since
 * and is not overdue. Healthy loops differ:
 *
 *     gradient accumulation, an evaluation   all the blocks come in one step
 *     batches of uneven length               each lasts for one step
 *     a queue of batches, or of requests     they are freed a few at a time
 *     a warm-up                              it does not recur
 *
 * A site's pile is its blocks that are freed in a later step, or whose turn has not come when their cycle
 * ends. It is no growth as long as it is bounded. Three parts of it are not, and make up its excess:
 *
 *     what the site leaks in nearly every step, going by the blocks that have had their turn
 *     a rise in what the collections leave or the steps replace, as with a cache that is replaced as it grows
 *     what has come since the last collection, beyond the most that one freed
 *
 * It costs two replays, and memory for each step in which a site changes. */
#ifndef TRACEPEAK_MEMORY_BUILD_UP_H
#define TRACEPEAK_MEMORY_BUILD_UP_H

#include "blocks/block.h"
#include "blocks/log.h"
#include "memory/steps.h"

#include <stdbool.h>
#include <stdint.h>

/* The step to whose peak the blocks that wait to be freed add most. Sizes are bytes. */
struct build_up {
    int64_t added; /* 0 if they add under 1 MiB or under 1% to each step's peak */
    size_t step;
};

/* A change in the excess of one site's pile. */
struct pile_excess {
    uint32_t step;
    uint32_t site;
    int64_t bytes;
};

/* The sites of one device that build up. Empty when zeroed. Callers may read `excesses` and `promoted`. */
struct build_up_sites {
    ARRAY(struct pile_excess) excesses; /* ordered by step */
    /* The bytes that outlive the collection at which they were in use. That of an older generation may yet
     * free them. */
    int64_t promoted;

    struct site_course *sites; /* by number; NULL if none builds up */
    size_t site_count;
    int64_t most_freed; /* the sum of each site's largest collection, in bytes */
};

/* Whether the steps of a device that does not grow rise and fall so that a build-up could matter. It needs no
 * log. Where a device does grow, the blocks that stay can hide the fall. */
bool build_up_is_possible(const struct step_levels *levels, size_t count, const struct growth *growth);

/* Overwrites `found`, for the device with that number in the trace. Returns whether any site builds up. */
bool build_up_find(struct block_log *log, uint32_t device, struct build_up_sites *found);

/* Whether the block is part of a pile. */
bool build_up_has(const struct build_up_sites *found, const struct block *block);

/* Whether the block is part of a pile that has no excess when the run ends. */
bool build_up_has_bounded(const struct build_up_sites *found, const struct block *block);

/* Whether the block is part of a pile, and only waits to be freed. One that may be part of an excess does
 * not, nor do those of a site whose blocks a backward pass makes or uses. */
bool build_up_has_idle(const struct build_up_sites *found, const struct block *block);

/* Takes the bytes that the piles asked for, less their excess, out of the start and the end of each of the
 * log's steps in `levels`, and returns what its idle blocks cost. */
struct build_up build_up_measure(struct block_log *log, uint32_t device, const struct build_up_sites *found,
                                 struct step_levels *levels);

/* Leaves them empty. */
void build_up_sites_free(struct build_up_sites *found);

#endif
