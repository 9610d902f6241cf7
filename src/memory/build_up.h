/* build_up.h - memory that builds up over several steps and is then freed at once, as tensors in reference
 * cycles are when Python's collector runs. It is no leak, but it raises the peak.
 *
 * A step collects a site if it leaves it fewer blocks, and two or more steps had left it more since the birth
 * of the oldest that it frees. The site builds up if over three in four of its old blocks end that way, and
 * if that recurs: it is collected again, or has grown twice since and is not overdue. Healthy loops differ:
 *
 *     gradient accumulation, an evaluation   all the blocks come in one step
 *     batches of uneven length               each lasts for one step
 *     a queue of batches, or of requests     they are freed a few at a time
 *     a warm-up                              it does not recur
 *
 * It costs two replays, and memory for each site. */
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

/* The sites of one device that build up. Empty when zeroed. Callers may read `first_open_step`. */
struct build_up_sites {
    uint32_t first_open_step;  /* blocks from this step on may be freed after the run's end */
    uint32_t last_cycle_step;  /* the first after the last gap */
    struct site_course *sites; /* by number; NULL if none builds up */
};

/* Whether the steps of a device that does not grow rise and fall so that a build-up could matter. It needs no
 * log. Where a device does grow, the blocks that stay can hide the fall. */
bool build_up_is_possible(const struct step_levels *levels, size_t count, const struct growth *growth);

/* Overwrites `found`, for the device with that number in the trace. Returns whether any site builds up. */
bool build_up_find(struct block_log *log, uint32_t device, struct build_up_sites *found);

/* Whether the block is part of a build-up: it is freed in a later step, or its turn has not come. */
bool build_up_has(const struct build_up_sites *found, const struct block *block);

/* Likewise, unless a backward pass makes or uses its site's blocks, which are then kept for a purpose. */
bool build_up_has_idle(const struct build_up_sites *found, const struct block *block);

/* Takes the bytes that the build-up asked for out of the start and the end of each of the log's steps in
 * `levels`, and returns what its idle blocks cost. */
struct build_up build_up_measure(struct block_log *log, uint32_t device, const struct build_up_sites *found,
                                 struct step_levels *levels);

/* Leaves them empty. */
void build_up_sites_free(struct build_up_sites *found);

#endif
