/* layers.h - one device's timeline split by role or by owner, for drawing as stacked areas.
 * One replay. Memory follows the live blocks and the picture's columns. Sizes are bytes. */
#ifndef TRACEPEAK_MEMORY_LAYERS_H
#define TRACEPEAK_MEMORY_LAYERS_H

#include "base/alloc.h"
#include "blocks/owners.h"
#include "memory/holdings.h"
#include "memory/moment.h"
#include "memory/x_axis.h"
#include "model/trace.h"
#include "model/window.h"

#include <stddef.h>
#include <stdint.h>

/* The first layer is the memory from before the trace, and the last is all that has no layer of its own.
 * Both are always there. The roles, or the owners that ever hold the most, lie between them, with the
 * long-lived first. */
enum { MOST_OWNER_LAYERS = 7, MOST_LAYERS = ROLE_COUNT + 2 };
_Static_assert((int)MOST_OWNER_LAYERS <= (int)ROLE_COUNT, "the owners' layers take the place of the roles'");

/* The layers from `x` until the next column, as they were when the level there was first at its highest. */
struct layer_column {
    double x;
    int64_t level;
    int64_t bytes[MOST_LAYERS]; /* they add up to the level, for which the last may be negative */
    bool is_gap;                /* nothing was recorded here, and all else but `x` is 0 */
};

/* Empty when zeroed. */
struct layers {
    size_t count;
    const char *names[MOST_LAYERS];     /* borrowed from the holdings */
    int64_t at_moment[MOST_LAYERS];     /* each layer's bytes in the explanation */
    double moment_x;                    /* the place of its moment */
    ARRAY(struct layer_column) columns; /* at least one; a column that equals the one before is left out */
    double to;                          /* an x by which the last column has ended */
};

/* All is borrowed. */
struct layer_request {
    uint32_t device;  /* its number in the trace */
    enum grouping by; /* BY_ROLE, or else that of the explanation and the holdings */
    const struct explanation *explanation;
    const struct holdings *holdings;
    enum axis_kind axis; /* one that x_axis_check accepts */
    size_t columns;      /* about as many as there will be at most; 1 or more */
};

/* Overwrites `layers`. Free them with layers_free. */
void layers_measure(struct block_log *log, struct window window, const struct layer_request *request,
                    struct layers *layers);

/* The level of a layer's upper edge. */
static inline int64_t layers_top_of(const struct layer_column *column, size_t layer)
{
    int64_t level = 0;
    for (size_t below = 0; below <= layer; below++)
        level += column->bytes[below];
    return level;
}

/* Leaves the layers empty. */
void layers_free(struct layers *layers);

#endif
