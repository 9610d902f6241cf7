/* geometry.h - places in a picture, in points from its top left corner: y grows downwards.
 * In a small picture these points are smaller by its scale. */
#ifndef TRACEPEAK_CHART_GEOMETRY_H
#define TRACEPEAK_CHART_GEOMETRY_H

#include "base/alloc.h"

#include <math.h>

struct spot {
    double x;
    double y;
};

typedef ARRAY(struct spot) spot_list;

struct box {
    double left;
    double top;
    double right;
    double bottom;
};

/* The spot with these coordinates, short enough to stand among a call's arguments. */
static inline struct spot spot_at(double x, double y)
{
    return (struct spot){.x = x, .y = y};
}

/* The spot that lies `turn` of the way round a circle, clockwise from its top: 0.25 is at the right. */
static inline struct spot spot_on_circle(struct spot centre, double radius, double turn)
{
    double angle = 2 * M_PI * turn;
    return spot_at(centre.x + radius * sin(angle), centre.y - radius * cos(angle));
}

/* Negative if the box is turned inside out, as in a picture too small for its margins. */
static inline double box_width(struct box box)
{
    return box.right - box.left;
}

/* Likewise. */
static inline double box_height(struct box box)
{
    return box.bottom - box.top;
}

/* Where the box's diagonals cross. */
static inline struct spot box_centre(struct box box)
{
    return spot_at((box.left + box.right) / 2, (box.top + box.bottom) / 2);
}

#endif
