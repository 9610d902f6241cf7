/* heading.h - draws the title, the subtitle and the warning at the top of a picture. */
#ifndef TRACEPEAK_CHART_HEADING_H
#define TRACEPEAK_CHART_HEADING_H

#include "chart/canvas.h"
#include "chart/figure.h"

/* Each line is shortened to the picture's width. Returns the y at which the rest of the figure can start. */
double heading_draw(struct canvas *canvas, const struct heading *heading);

/* The same height, without drawing. */
double heading_height(const struct heading *heading);

#endif
