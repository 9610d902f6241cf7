#include "memory/series.h"

#include "base/order.h"

#include <math.h>

/* The places in a series of the points that stand for one column. Two or all of them may be the same. */
struct column_points {
    size_t lowest;
    size_t highest;
    size_t last;
};

/* The column holds the point at `first`, and those after it that lie before `column_end`. */
static struct column_points survey_column(const series *points, size_t first, double column_end)
{
    const struct point *items = points->items;
    struct column_points column = {.lowest = first, .highest = first, .last = first};
    for (size_t i = first + 1; i < points->count && items[i].x < column_end; i++) {
        if (items[i].y < items[column.lowest].y)
            column.lowest = i;
        if (items[i].y > items[column.highest].y)
            column.highest = i;
        column.last = i;
    }
    return column;
}

/* Moves the column's points, in their order and each once, to follow the `kept` that are already at the
 * front. Returns how many are kept then. */
static size_t keep_column(struct point *items, size_t kept, struct column_points column)
{
    size_t earlier = MINIMUM(column.lowest, column.highest);
    size_t later = MAXIMUM(column.lowest, column.highest);
    items[kept] = items[earlier];
    kept++;
    if (later > earlier) {
        items[kept] = items[later];
        kept++;
    }
    if (column.last > later) {
        items[kept] = items[column.last];
        kept++;
    }
    return kept;
}

void series_thin(series *points, double origin, double width)
{
    if (points->count == 0)
        return;
    /* The first point is where the line starts, so it stays out of the columns. */
    size_t kept = 1;
    size_t next = 1;
    while (next < points->count) {
        double column_number = floor((points->items[next].x - origin) / width);
        double column_end = origin + (column_number + 1) * width;
        struct column_points column = survey_column(points, next, column_end);
        kept = keep_column(points->items, kept, column);
        next = column.last + 1;
    }
    points->count = kept;
}

void series_fit(series *points, size_t columns)
{
    if (points->count == 0)
        return;
    double start = points->items[0].x;
    double extent = ARRAY_LAST(*points).x - start;
    /* Points that all lie at one x fill one column of any width but 0. */
    double width = extent > 0 ? extent / (double)columns : 1;
    series_thin(points, start, width);
    points->capacity = points->count;
    points->items = alloc_resize(points->items, points->capacity, sizeof *points->items);
}
