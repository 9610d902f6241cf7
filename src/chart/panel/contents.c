#include "chart/panel/contents.h"

#include "base/alloc.h"
#include "chart/canvas.h"
#include "chart/geometry.h"
#include "chart/palette.h"
#include "chart/panel/axes.h"
#include "chart/panel/callouts.h"
#include "chart/panel/outline.h"
#include "chart/panel/stack.h"
#include "memory/curves.h"
#include "memory/series.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static const series *series_of(const struct line *line)
{
    if (line->role == LINE_RESERVED)
        return &line->curve->reserved;
    return &line->curve->allocated;
}

/* A point of the line's curve, at the level at which it is drawn. */
static struct point shown_point(const struct line *line, struct point point)
{
    return (struct point){.x = point.x, .y = point.y - line->offset};
}

/* The range */

static void widen_range(struct level_range *range, int64_t level)
{
    range->lowest = MINIMUM(range->lowest, level);
    range->highest = MAXIMUM(range->highest, level);
}

struct level_range contents_range(const struct panel *panel)
{
    struct level_range range = {.lowest = panel->bottom, .highest = panel->top};
    if (panel->capacity > 0)
        widen_range(&range, panel->capacity);
    ARRAY_EACH (line, panel->lines) {
        const series *points = series_of(line);
        ARRAY_EACH (point, *points)
            widen_range(&range, shown_point(line, *point).y);
    }
    return range;
}

/* The band: from the lowest to the highest of many lines, in each column of pixels */

struct band_column {
    bool reached; /* by any line */
    struct level_range range;
};

static size_t band_column_at(const struct plot_area *area, double place)
{
    return (size_t)((plot_area_x(area, place) - area->box.left) / canvas_pixel(area->canvas));
}

static void widen_band_column(struct band_column *column, int64_t level)
{
    if (column->reached) {
        widen_range(&column->range, level);
        return;
    }
    column->reached = true;
    column->range = (struct level_range){.lowest = level, .highest = level};
}

static void widen_band(const struct plot_area *area, struct band_column *columns, double from, double until,
                       int64_t level)
{
    for (size_t column = band_column_at(area, from); column <= band_column_at(area, until); column++)
        widen_band_column(&columns[column], level);
}

static void add_to_band(const struct plot_area *area, const struct line *line, struct band_column *columns)
{
    const series *points = series_of(line);
    size_t next_gap = 0;
    for (size_t i = 0; i < points->count; i++) {
        struct point point = shown_point(line, points->items[i]);
        /* A level holds until the next point, but not through a gap. */
        double from = point.x;
        double until = points->items[MINIMUM(i + 1, points->count - 1)].x;
        for (; next_gap < line->gaps->count && line->gaps->items[next_gap].from < until; next_gap++) {
            const struct gap *gap = &line->gaps->items[next_gap];
            widen_band(area, columns, from, gap->from, point.y);
            from = gap->to;
        }
        /* At a gap's end the next point takes over, and the old level is not drawn again. */
        if (from < until || from == point.x)
            widen_band(area, columns, from, until, point.y);
    }
}

/* Empties both edges. */
static void fill_band(const struct plot_area *area, spot_list *upper, spot_list *lower)
{
    if (upper->count > 0)
        outline_fill_between(area->canvas, upper, lower, COLOUR_BAND);
    upper->count = 0;
    lower->count = 0;
}

static void draw_band(const struct plot_area *area, const struct panel *panel)
{
    double pixel = canvas_pixel(area->canvas);
    /* One more for the right edge itself, and one against rounding. */
    size_t column_count = (size_t)(box_width(area->box) / pixel) + 2;
    struct band_column *columns = alloc_zeroed(column_count, sizeof *columns);
    ARRAY_EACH (line, panel->lines) {
        if (line->role == LINE_IN_BAND)
            add_to_band(area, line, columns);
    }

    spot_list upper = {0};
    spot_list lower = {0};
    for (size_t i = 0; i < column_count; i++) {
        if (!columns[i].reached) {
            fill_band(area, &upper, &lower);
            continue;
        }
        double left = area->box.left + (double)i * pixel;
        outline_add_ledge(&upper, left, left + pixel, plot_area_y(area, (double)columns[i].range.highest));
        outline_add_ledge(&lower, left, left + pixel, plot_area_y(area, (double)columns[i].range.lowest));
    }
    fill_band(area, &upper, &lower);
    free(upper.items);
    free(lower.items);
    free(columns);
}

/* Lines */

/* A line through the middle of its pixels is sharp, and keeps its full colour however short it is. */
static double middle_of_pixel(double position, double pixel)
{
    return (floor(position / pixel) + 0.5) * pixel;
}

/* The line's levels with x on the canvas, and only the few to a pixel that show.
 * The caller frees the items. */
static series thin_to_pixels(const struct plot_area *area, const struct line *line)
{
    double pixel = canvas_pixel(area->canvas);
    const series *points = series_of(line);
    series thinned = {0};
    ARRAY_EACH (point, *points) {
        struct point shown = shown_point(line, *point);
        shown.x = middle_of_pixel(plot_area_x(area, shown.x), pixel);
        *ARRAY_PUSH(thinned) = shown;
    }
    series_thin(&thinned, 0, pixel);
    return thinned;
}

/* Draws the path up to the gap, and leaves it to go on after that: at the old level, unless a point stands
 * right at the gap's end. `next_x` is that of the next point, on the canvas. */
static void break_at_gap(const struct plot_area *area, const struct line *line, const struct gap *gap,
                         double next_x, spot_list *path)
{
    double pixel = canvas_pixel(area->canvas);
    double from = middle_of_pixel(plot_area_x(area, gap->from), pixel);
    double to = middle_of_pixel(plot_area_x(area, gap->to), pixel);
    if (path->count == 0 || to <= from + pixel)
        return;
    double y = ARRAY_LAST(*path).y;
    outline_add_corner(path, spot_at(from, y));
    canvas_stroke(area->canvas, path->items, path->count, line->pen);
    path->count = 0;
    if (next_x > to)
        outline_add_corner(path, spot_at(to, y));
}

static bool is_past_start(const struct plot_area *area, const struct gap *gap, double x)
{
    return x > middle_of_pixel(plot_area_x(area, gap->from), canvas_pixel(area->canvas));
}

static void draw_line(const struct plot_area *area, const struct line *line)
{
    double pixel = canvas_pixel(area->canvas);
    series points = thin_to_pixels(area, line);
    spot_list path = {0};
    size_t next_gap = 0;
    ARRAY_EACH (point, points) {
        for (; next_gap < line->gaps->count && is_past_start(area, &line->gaps->items[next_gap], point->x);
             next_gap++)
            break_at_gap(area, line, &line->gaps->items[next_gap], point->x, &path);
        /* Memory changes in steps: along at the old level, then up or down to the new one. */
        if (path.count > 0)
            outline_add_corner(&path, spot_at(point->x, ARRAY_LAST(path).y));
        double y = middle_of_pixel(plot_area_y(area, (double)point->y), pixel);
        outline_add_corner(&path, spot_at(point->x, y));
    }
    canvas_stroke(area->canvas, path.items, path.count, line->pen);
    free(path.items);
    free(points.items);
}

static void draw_lines(const struct plot_area *area, const struct panel *panel, enum line_role role)
{
    ARRAY_EACH (line, panel->lines) {
        if (line->role == role)
            draw_line(area, line);
    }
}

/* What is marked on top */

static void draw_peaks(const struct plot_area *area, const struct panel *panel)
{
    callout_list callouts = {0};
    if (panel->stack.layers)
        callouts_add(&callouts, panel->stack.moment, COLOUR_INK);
    ARRAY_EACH (line, panel->lines) {
        if (line->role == LINE_LEVEL)
            callouts_add(&callouts, shown_point(line, line->curve->peak), line->pen.colour);
    }
    callouts_draw_values(area, &callouts);
    callouts_draw_dots(area, &callouts);
    free(callouts.items);
}

static void draw_failures(const struct plot_area *area, const struct panel *panel)
{
    ARRAY_EACH (line, panel->lines) {
        /* It shares its curve, and so its failures, with a line of allocated bytes. */
        if (line->role == LINE_RESERVED)
            continue;
        ARRAY_EACH (failure, line->curve->failures)
            canvas_cross(area->canvas, plot_area_spot(area, shown_point(line, *failure)), COLOUR_ALARM);
    }
}

void contents_draw(const struct plot_area *area, const struct panel *panel)
{
    if (panel->stack.layers)
        stack_draw(area, &panel->stack);
    if (panel->capacity > 0)
        axes_draw_capacity(area, panel);
    draw_band(area, panel);
    draw_lines(area, panel, LINE_RESERVED);
    draw_lines(area, panel, LINE_LEVEL);
    if (!panel->thin)
        draw_peaks(area, panel);
    draw_failures(area, panel);
}
