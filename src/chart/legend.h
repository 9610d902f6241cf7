/* legend.h - sets a legend's entries row by row, in as many columns as fit. Lengths are points.
 * Each call measures every text anew. */
#ifndef TRACEPEAK_CHART_LEGEND_H
#define TRACEPEAK_CHART_LEGEND_H

#include "chart/canvas.h"
#include "chart/figure.h"
#include "chart/geometry.h"

/* The height that legend_draw would take in that width; 0 if there are no entries. */
double legend_height(struct canvas *canvas, const legend *entries, double width);

/* Draws the entries, with their texts shortened to fit `width`, and returns their height. */
double legend_draw(struct canvas *canvas, const legend *entries, struct spot top_left, double width);

#endif
