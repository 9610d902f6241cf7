/* growers.h - how each owner's live bytes change from one step's end to the next. That finds a cache which is
 * replaced as it grows, and so leaves no old block behind.
 * Two passes over the memory events, one with the spans. Memory is a byte for each allocation, and follows
 * the live blocks and the steps in which each owner changes. Sizes are bytes. */
#ifndef TRACEPEAK_MEMORY_GROWERS_H
#define TRACEPEAK_MEMORY_GROWERS_H

#include "base/alloc.h"
#include "base/names.h"
#include "blocks/grouping.h"
#include "model/trace.h"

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

/* All is borrowed. */
struct growers_request {
    uint32_t device; /* its number in the trace */
    const struct naming *naming;
    const record_list *steps; /* on the trace's clock, by start */
    const bool *counts;       /* for each: whether the change from the end of the one before counts */
};

/* Fills the empty `growers`. Call trace_check before using them. */
void growers_measure(struct trace *trace, const struct growers_request *request, struct growers *growers);

/* Leaves them empty. */
void growers_free(struct growers *growers);

#endif
