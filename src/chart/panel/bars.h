/* bars.h - sets bars in rows, all to one scale, which is the largest at which they fit. A bar that is longer
 * than a row starts one, and goes on in the next. The cost follows the number of their parts. */
#ifndef TRACEPEAK_CHART_PANEL_BARS_H
#define TRACEPEAK_CHART_PANEL_BARS_H

#include "chart/canvas.h"
#include "chart/figure.h"
#include "chart/geometry.h"

/* A line under them says what the scale is. */
void bars_draw(struct canvas *canvas, struct box box, const struct bars *bars);

#endif
