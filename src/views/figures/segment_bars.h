/* segment_bars.h - the panel of `explain --segments`: a bar for each segment, with its blocks by role and its
 * gaps. */
#ifndef TRACEPEAK_VIEWS_FIGURES_SEGMENT_BARS_H
#define TRACEPEAK_VIEWS_FIGURES_SEGMENT_BARS_H

#include "chart/figure.h"
#include "memory/explain.h"

/* Gives the panel, which has a remark, its bars and its legend. The explanation's layout must list its
 * pieces. */
void segment_bars_fill(struct timeline *figure, struct panel *panel, const struct explanation *explanation);

#endif
