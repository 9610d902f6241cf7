/* contents.h - draws a panel's data: stacked areas, the capacity, a band, lines, peaks and failed requests.
 * The cost follows the number of points in the curves, which are already reduced to a picture's width. */
#ifndef TRACEPEAK_CHART_PANEL_CONTENTS_H
#define TRACEPEAK_CHART_PANEL_CONTENTS_H

#include "chart/figure.h"
#include "chart/panel/plot_area.h"

#include <stdint.h>

/* In bytes, both included. */
struct level_range {
    int64_t lowest;
    int64_t highest;
};

/* The levels that the panel's scale must hold. */
struct level_range contents_range(const struct panel *panel);

/* Draws over whatever is in the area, whose scale must hold contents_range. The values of the peaks go into
 * the margin at its right. */
void contents_draw(const struct plot_area *area, const struct panel *panel);

#endif
