/* stack_scales.h - the axes of panels of stacked areas.
 * They are there to be compared, so a byte has the same height in all panels of one kind of device, and a
 * time the same width in all. Two things come before that: memory from before the trace must not fill a
 * panel, and a small or short run must not vanish in one. */
#ifndef TRACEPEAK_VIEWS_FIGURES_STACK_SCALES_H
#define TRACEPEAK_VIEWS_FIGURES_STACK_SCALES_H

#include "chart/figure.h"

/* Sets the range, bottom and top of each of the figure's panels, and adds to its remark what a reader would
 * not expect of them. `on_accelerator` has an item for each. */
void stack_scales_set(struct timeline *figure, const bool *on_accelerator);

#endif
