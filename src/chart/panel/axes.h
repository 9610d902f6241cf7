/* axes.h - draws a panel's axes, with their grid, ticks and names, and the line of a device's capacity. */
#ifndef TRACEPEAK_CHART_PANEL_AXES_H
#define TRACEPEAK_CHART_PANEL_AXES_H

#include "chart/figure.h"
#include "chart/panel/plot_area.h"
#include "memory/curves.h"

/* The room that the labels and names take outside the area, in points. */
enum { AXES_ROOM_AT_LEFT = 72, AXES_ROOM_BELOW = 52 };

/* Draws the level grid lines, their labels and the axis's name: "`level_name` (GiB)", or only the unit if
 * `level_name` is NULL or the area is too low for it. */
void axes_draw_vertical(const struct plot_area *area, const char *level_name);

/* Draws the upright grid lines, their ticks, and the area's left and bottom edges. */
void axes_draw_horizontal(const struct plot_area *area, enum axis_kind axis);

/* Draws those ticks' labels and the axis's name, in the AXES_ROOM_BELOW that starts at `top`. `own_name` is
 * NULL for the usual name of that kind of axis. */
void axes_label_horizontal(const struct plot_area *area, enum axis_kind axis, const char *own_name,
                           double top);

/* Draws a dashed line at the panel's capacity, which the area's scale must hold, with its value above it. */
void axes_draw_capacity(const struct plot_area *area, const struct panel *panel);

#endif
