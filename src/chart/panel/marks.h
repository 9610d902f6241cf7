/* marks.h - shades the marked spans behind a panel's data. The cost follows the number of marks. */
#ifndef TRACEPEAK_CHART_PANEL_MARKS_H
#define TRACEPEAK_CHART_PANEL_MARKS_H

#include "chart/panel/plot_area.h"
#include "memory/curves.h"

/* The height of the row above the area that holds the marks' names, in points. */
enum { MARKS_ROW_HEIGHT = 14 };

/* Shades each of the marks of `marked` over the area's height. Marks of one name have the same shade. */
void marks_draw(const struct plot_area *area, const struct curves *marked);

/* The same, with each name above its mark unless it would run into the name before. */
void marks_draw_with_names(const struct plot_area *area, const struct curves *marked);

#endif
