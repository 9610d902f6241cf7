/* outline.h - paths of level and upright pieces, kept to the corners that show. Each call is constant work,
 * but for the filling. */
#ifndef TRACEPEAK_CHART_PANEL_OUTLINE_H
#define TRACEPEAK_CHART_PANEL_OUTLINE_H

#include "chart/canvas.h"
#include "chart/geometry.h"

#include <stdint.h>

/* Continues a path that runs from left to right. A piece that goes on in the direction of the last one makes
 * that one longer. The caller frees the path's items. */
void outline_add_corner(spot_list *path, struct spot corner);

/* Continues the path with a level piece at `y`. */
void outline_add_ledge(spot_list *path, double left, double right, double y);

/* Fills the area between two such paths; nothing if they are empty. */
void outline_fill_between(struct canvas *canvas, const spot_list *upper, const spot_list *lower,
                          uint32_t colour);

#endif
