/* layers.h - one device's timeline split by owner, for drawing as stacked areas.
 * One pass over the memory events and the spans together, which names the owner of every block. Memory
 * follows the live blocks and the picture's columns. Sizes are bytes, and x is nanoseconds since time zero.
 */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_OWNERS_LAYERS_H
#define TRACEPEAK_ANALYSIS_MEMORY_OWNERS_LAYERS_H

#include "analysis/memory/owners/grouping.h"
#include "analysis/memory/owners/owners.h"
#include "analysis/window.h"
#include "base/alloc.h"
#include "model/trace.h"

#include <stddef.h>
#include <stdint.h>

/* The first layer is the memory from before the trace, and the last is all that has no layer of its own.
 * Both are always there, and the named owners lie between them, largest first. */
enum { MOST_NAMED_LAYERS = 7, MOST_LAYERS = MOST_NAMED_LAYERS + 2 };

/* The layers from `x` until the next column, as they were when the level there was first at its highest. */
struct layer_column {
    double x;
    int64_t level;
    int64_t bytes[MOST_LAYERS]; /* they add up to the level, for which the last may be negative */
};

/* Empty when zeroed. */
struct layers {
    size_t count;
    const char *names[MOST_LAYERS];     /* borrowed from the owners */
    int64_t at_moment[MOST_LAYERS];     /* each layer's bytes among the owners */
    ARRAY(struct layer_column) columns; /* at least one; a column that equals the one before is left out */
    double to;                          /* an x by which the last column has ended */
};

/* Overwrites `layers` for the device that has this number in the trace, in at most `columns` columns (1 or
 * more). The largest of `owners`, which must be ranked and grouped `by` the same, get layers of their own.
 * Free the result with layers_free, and call trace_check before using it. */
void layers_measure(struct trace *trace, struct window window, uint32_t device, enum grouping by,
                    const struct owners *owners, size_t columns, struct layers *layers);

/* Leaves the layers empty. */
void layers_free(struct layers *layers);

#endif
