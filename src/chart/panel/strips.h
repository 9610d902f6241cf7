/* strips.h - draws the rows of named parts under a panel. Lengths are points. */
#ifndef TRACEPEAK_CHART_PANEL_STRIPS_H
#define TRACEPEAK_CHART_PANEL_STRIPS_H

#include "chart/figure.h"
#include "chart/panel/plot_area.h"

/* What they take below the area; 0 if the panel has none. */
double strips_height(const struct panel *panel);

/* A part shows its name if there is room for it. */
void strips_draw(const struct plot_area *area, const struct panel *panel);

#endif
