/* growers.h - how the bytes that each owner has asked for change from one step's end to the next. That finds
 * a cache which is replaced as it grows, and so leaves no old block behind. It costs one replay, and memory
 * for each step in which an owner changes. */
#ifndef TRACEPEAK_MEMORY_GROWERS_H
#define TRACEPEAK_MEMORY_GROWERS_H

#include "base/names.h"
#include "blocks/log.h"
#include "blocks/owners.h"
#include "memory/build_up.h"
#include "memory/steps.h"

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

/* All is borrowed. The lists have an item for each of the log's steps. */
struct growers_request {
    uint32_t device; /* its number in the trace */
    enum grouping by;
    const bool *counts; /* whether the change from the end of the step before counts */
    size_t period; /* if above 1, so many steps that count make one change; medians are still for a step */
    const struct step_levels *levels;      /* for their slack */
    const struct build_up_sites *left_out; /* may be empty */
};

/* Fills the empty `growers`. */
void growers_measure(struct block_log *log, struct growers_request request, struct growers *growers);

/* Leaves them empty. */
void growers_free(struct growers *growers);

#endif
