/* series.h - a level over an axis, as steps: each point holds until the next.
 * A series that series_add fills takes memory in proportion to the picture's columns, however many points
 * come. */
#ifndef TRACEPEAK_MEMORY_SERIES_H
#define TRACEPEAK_MEMORY_SERIES_H

#include "base/alloc.h"

#include <stddef.h>
#include <stdint.h>

struct point {
    double x;
    int64_t y;
};

/* Ordered by x. Empty when zeroed; its owner frees `items`. */
typedef ARRAY(struct point) series;

enum {
    /* How full a series gets before it is thinned. Well above what thinning leaves, so that it is seldom
       done. */
    SERIES_MOST_POINTS_PER_COLUMN = 16,
    /* The picture's columns are not known until the last point is, so thinning on the way uses finer ones. */
    SERIES_EARLY_FINENESS = 2,
};

/* Cuts the axis into columns of `width`, one of which starts at `origin`. Of the points in each, keeps the
 * lowest, the highest and the last, so that the drawing stays the same. The very first point stays too. */
void series_thin(series *points, double origin, double width);

/* Thins to `columns` over the points' own extent, and gives back the spare memory. */
void series_fit(series *points, size_t columns);

/* Appends a point, whose `x` must not be below the last one's, to a series for a picture of that many
 * columns. The lowest, the highest, the first and the last point of the whole series are never lost. */
static inline void series_add(series *points, size_t columns, double x, int64_t y)
{
    if (points->count >= SERIES_MOST_POINTS_PER_COLUMN * columns)
        series_fit(points, SERIES_EARLY_FINENESS * columns);
    *ARRAY_PUSH(*points) = (struct point){.x = x, .y = y};
}

#endif
