/* plot_annotations.h - what `plot --annotate` adds to a panel: its runs' phases, and names for its spikes. */
#ifndef TRACEPEAK_VIEWS_FIGURES_PLOT_ANNOTATIONS_H
#define TRACEPEAK_VIEWS_FIGURES_PLOT_ANNOTATIONS_H

#include "chart/figure.h"
#include "views/figures/plot_layout.h"

/* The number of spikes to look for on each device of an experiment with that many runs. */
size_t plot_annotations_spikes_wanted(size_t run_count);

/* Call once the panel has its lines, which must be of the axis's members: only those that are drawn singly
 * are annotated. */
void plot_annotations_add(struct panel *panel, const struct plot_axis *axis,
                          const struct experiment_result *result);

#endif
