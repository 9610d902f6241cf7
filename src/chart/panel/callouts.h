/* callouts.h - levels that get a dot, a guide to the right edge, and their value in the margin.
 * A panel has a few of them: adding one moves the others. */
#ifndef TRACEPEAK_CHART_PANEL_CALLOUTS_H
#define TRACEPEAK_CHART_PANEL_CALLOUTS_H

#include "base/alloc.h"
#include "chart/panel/plot_area.h"
#include "memory/series.h"

#include <stdint.h>

struct callout {
    struct point point;
    uint32_t colour;
};

/* The highest level first. Empty when zeroed; its owner frees the items. */
typedef ARRAY(struct callout) callout_list;

/* Inserts a callout in its place, after any of the same level. */
void callouts_add(callout_list *callouts, struct point point, uint32_t colour);

/* Draws the guides and the values, which keep their order and move apart so as not to overlap.
 * If the area is too low for all, the lowest levels are left to the legend. */
void callouts_draw_values(const struct plot_area *area, const callout_list *callouts);

/* Draws a dot for each. */
void callouts_draw_dots(const struct plot_area *area, const callout_list *callouts);

#endif
