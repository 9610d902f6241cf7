/* series.h - a level over an axis, as steps: each point holds until the next. Empty when zeroed. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_SERIES_H
#define TRACEPEAK_ANALYSIS_MEMORY_SERIES_H

#include "base/alloc.h"

#include <stdint.h>

struct point {
    double x;
    int64_t y;
};

typedef ARRAY(struct point) series;

/* Of the points in each column of that width, keeps the lowest, the highest and the last, so the drawing
 * stays the same. The very first point stays too. */
void series_thin(series *points, double origin, double width);
/* Thins to `columns` over the points' own extent, and gives back the spare memory. */
void series_fit(series *points, size_t columns);

/* `x` must not fall. Memory stays in proportion to `columns`. */
static inline void series_add(series *points, size_t columns, double x, int64_t y)
{
    if (points->count >= 16 * columns)
        series_fit(points, 2 * columns);
    *ARRAY_PUSH(*points) = (struct point){x, y};
}

#endif
