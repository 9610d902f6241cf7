/* plot_area.h - the box within a panel's axes, and where data fall in it. */
#ifndef TRACEPEAK_CHART_PANEL_PLOT_AREA_H
#define TRACEPEAK_CHART_PANEL_PLOT_AREA_H

#include "base/alloc.h"
#include "chart/canvas.h"
#include "chart/geometry.h"
#include "memory/series.h"

struct plot_area {
    struct canvas *canvas;
    struct box box;
    double from; /* at the left edge, in the units of the timeline's axis */
    double to;   /* at the right edge; above `from` */
    double low;  /* bytes at the bottom edge */
    double high; /* bytes at the top edge; above `low` */
};

/* The x of a place on the timeline's axis. What lies outside the range goes to the nearer edge. */
static inline double plot_area_x(const struct plot_area *area, double place)
{
    double part = (place - area->from) / (area->to - area->from);
    part = MAXIMUM(part, 0);
    part = MINIMUM(part, 1);
    return area->box.left + part * box_width(area->box);
}

/* The y of a level in bytes. */
static inline double plot_area_y(const struct plot_area *area, double level)
{
    double part = (level - area->low) / (area->high - area->low);
    return area->box.bottom - part * box_height(area->box);
}

/* Both at once. */
static inline struct spot plot_area_spot(const struct plot_area *area, struct point point)
{
    return spot_at(plot_area_x(area, point.x), plot_area_y(area, (double)point.y));
}

#endif
