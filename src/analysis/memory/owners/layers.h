/* layers.h - one device's timeline split by owner, for drawing as stacked areas. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_OWNERS_LAYERS_H
#define TRACEPEAK_ANALYSIS_MEMORY_OWNERS_LAYERS_H

#include "analysis/memory/owners/explain.h"

/* The memory from before the trace, the named owners, then all the rest. */
enum { MOST_NAMED_LAYERS = 7, MOST_LAYERS = MOST_NAMED_LAYERS + 2 };

/* The layers from `x` on, at the highest level that the column reached. */
struct layer_column {
    double x;
    int64_t level, bytes[MOST_LAYERS];
};

struct layers {
    size_t count;
    const char *names[MOST_LAYERS]; /* borrowed from the owners */
    int64_t at_moment[MOST_LAYERS];
    size_t colours[MOST_LAYERS]; /* for whoever draws them, so that an owner looks the same in every run */
    ARRAY(struct layer_column) columns; /* the caller frees the items */
    double to;
};

/* Names the largest of the ranked `owners`. */
void layers_measure(struct trace *trace, struct window window, uint32_t device, enum grouping by,
                    const struct owners *owners, size_t columns, struct layers *layers);
/* Leaves the layers empty. */
void layers_free(struct layers *layers);

#endif
