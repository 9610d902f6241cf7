/* pointers.h - draws words above a panel's data, each in a row of its own, with a line down to its point. */
#ifndef TRACEPEAK_CHART_PANEL_POINTERS_H
#define TRACEPEAK_CHART_PANEL_POINTERS_H

#include "chart/figure.h"
#include "chart/geometry.h"
#include "chart/panel/plot_area.h"

/* The points that the rows take at the top of an area with this box: never more than half of it. */
double pointers_height(const struct panel *panel, struct box box);

/* The area's scale must leave that height free. */
void pointers_draw(const struct plot_area *area, const struct panel *panel);

#endif
