#include "analysis/memory/series.h"

#include <math.h>

void series_thin(series *points, double origin, double width)
{
    struct point *items = points->items;
    size_t kept = points->count > 0;
    for (size_t first = 1, end; first < points->count; first = end) {
        double limit = origin + (floor((items[first].x - origin) / width) + 1) * width;
        size_t lowest = first, highest = first;
        for (end = first + 1; end < points->count && items[end].x < limit; end++) {
            lowest = items[end].y < items[lowest].y ? end : lowest;
            highest = items[end].y > items[highest].y ? end : highest;
        }
        size_t earlier = MINIMUM(lowest, highest), later = MAXIMUM(lowest, highest);
        items[kept++] = items[earlier];
        if (later > earlier)
            items[kept++] = items[later];
        if (end - 1 > later)
            items[kept++] = items[end - 1];
    }
    points->count = kept;
}

void series_fit(series *points, size_t columns)
{
    if (!points->count)
        return;
    double extent = ARRAY_LAST(*points).x - points->items[0].x;
    series_thin(points, points->items[0].x, extent > 0 ? extent / (double)columns : 1);
    points->capacity = points->count;
    points->items = alloc_resize(points->items, points->capacity, sizeof *points->items);
}
