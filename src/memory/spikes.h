/* spikes.h - the highest spikes of each device's level that differ in their phase or their owner.
 * A spike is a level that was reached by a rise, and left by a fall, of a tenth of the device's whole rise.
 * One pass over the memory events and the spans together; memory follows the distinct phases and owners. */
#ifndef TRACEPEAK_MEMORY_SPIKES_H
#define TRACEPEAK_MEMORY_SPIKES_H

#include "base/alloc.h"
#include "base/finding.h"
#include "blocks/sites.h"
#include "memory/summary.h"
#include "model/window.h"

#include <stdint.h>

/* It owns its texts, which are those of the allocation that set it. */
struct spike {
    int64_t time; /* on the trace's clock */
    int64_t level;
    char *phase;
    char *owner;
    double x; /* for the caller */
};

/* Highest first. Empty when zeroed. */
typedef ARRAY(struct spike) spike_list;

/* Fills one empty list of `spikes` for each device of the summary with at most `most`: of those with the same
 * phase and owner, the first of the highest. Owners are frames, or without those operators. The trace must
 * have been read with what grouping_wants asks for them. */
void spikes_measure(struct trace *trace, struct window window, const struct summary *summary,
                    struct frame_skips skips, size_t most, spike_list *spikes, finding_list *findings);

/* Leaves the list empty. */
void spikes_free(spike_list *spikes);

#endif
