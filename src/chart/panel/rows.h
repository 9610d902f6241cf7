/* rows.h - draws a panel with a row for each run: its name, a small timeline, a bar and its figures. */
#ifndef TRACEPEAK_CHART_PANEL_ROWS_H
#define TRACEPEAK_CHART_PANEL_ROWS_H

#include "chart/canvas.h"

/* Heights in points. */
enum { LEAST_ROW_HEIGHT = 11, ROW_OF_BAR_HEIGHT = 24, ROW_OF_TIMELINE_HEIGHT = 40 };

/* The rows share the box's height, and all have one scale of memory. */
void rows_draw(struct canvas *canvas, struct box box, const struct panel *panel);

#endif
