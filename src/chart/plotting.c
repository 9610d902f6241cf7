#include "chart/plotting.h"

#include "base/units.h"

#include <math.h>

enum { LABEL_SPACING = 12, LABEL_GAP = 8 };

static const series *series_of(const struct line *line)
{
    return line->role == LINE_RESERVED ? &line->curve->reserved : &line->curve->allocated;
}

void plotting_range(const struct panel *panel, double *low, double *high)
{
    int64_t lowest = 0, highest = 0;
    ARRAY_EACH (line, panel->lines) {
        ARRAY_EACH (point, *series_of(line)) {
            lowest = MINIMUM(lowest, point->y - line->offset);
            highest = MAXIMUM(highest, point->y - line->offset);
        }
    }
    for (size_t i = 0; panel->layers && i < panel->layers->columns.count; i++) {
        const struct layer_column *column = &panel->layers->columns.items[i];
        int64_t sum = 0;
        for (size_t layer = 0; layer < panel->layers->count; layer++) {
            sum += column->bytes[layer];
            lowest = MINIMUM(lowest, sum);
            highest = MAXIMUM(highest, sum);
        }
    }
    *low = (double)lowest;
    *high = (double)highest;
}

/* Adds a corner to a path of steps, and drops the corners that change no pixel. */
static void add_corner(spot_list *path, struct spot spot)
{
    struct spot *last = path->count ? &ARRAY_LAST(*path) : NULL, *before = path->count > 1 ? last - 1 : NULL;
    if (last && last->x == spot.x && last->y == spot.y)
        return;
    bool level = before && before->y == last->y && last->y == spot.y;
    bool onward =
        before && before->x == last->x && last->x == spot.x && (before->y < last->y) == (last->y < spot.y);
    if (level || onward)
        *last = spot;
    else
        *ARRAY_PUSH(*path) = spot;
}

static double snap(double position, double pixel)
{
    return (floor(position / pixel) + 0.5) * pixel;
}

static void draw_steps(const struct frame *frame, const struct line *line)
{
    double pixel = canvas_pixel(frame->canvas);
    series points = {0};
    ARRAY_EACH (point, *series_of(line))
        *ARRAY_PUSH(points) = (struct point){snap(frame_x(frame, point->x), pixel), point->y - line->offset};
    series_thin(&points, 0, pixel);
    spot_list path = {0};
    ARRAY_EACH (point, points) {
        if (path.count)
            add_corner(&path, (struct spot){point->x, ARRAY_LAST(path).y});
        add_corner(&path, (struct spot){point->x, snap(frame_y(frame, (double)point->y), pixel)});
    }
    canvas_stroke(frame->canvas, path.items, path.count, line->pen);
    free(points.items);
    free(path.items);
}

/* Fills between two edges, which both run from left to right. */
static void fill_between(const struct frame *frame, const spot_list *upper, const spot_list *lower,
                         uint32_t colour)
{
    spot_list outline = {0};
    ARRAY_EACH (spot, *upper)
        *ARRAY_PUSH(outline) = *spot;
    for (size_t i = lower->count; i > 0; i--)
        *ARRAY_PUSH(outline) = lower->items[i - 1];
    canvas_fill(frame->canvas, outline.items, outline.count, colour);
    free(outline.items);
}

static void add_ledge(spot_list *edge, double left, double right, double y)
{
    add_corner(edge, (struct spot){left, y});
    add_corner(edge, (struct spot){right, y});
}

struct spread {
    bool any;
    int64_t low, high;
};

static void widen_band(const struct frame *frame, const struct line *line, struct spread *columns)
{
    const series *points = series_of(line);
    double pixel = canvas_pixel(frame->canvas);
    for (size_t i = 0; i < points->count; i++) {
        int64_t level = points->items[i].y - line->offset;
        size_t first = (size_t)((frame_x(frame, points->items[i].x) - frame->box.left) / pixel);
        size_t last =
            (size_t)((frame_x(frame, points->items[MINIMUM(i + 1, points->count - 1)].x) - frame->box.left) /
                     pixel);
        for (struct spread *column = columns + first; column <= columns + last; column++)
            *column = (struct spread){true, column->any ? MINIMUM(column->low, level) : level,
                                      column->any ? MAXIMUM(column->high, level) : level};
    }
}

static void draw_band(const struct frame *frame, const struct panel *panel)
{
    double pixel = canvas_pixel(frame->canvas);
    size_t count = (size_t)((frame->box.right - frame->box.left) / pixel) + 2;
    struct spread *columns = alloc_zeroed(count, sizeof *columns);
    spot_list upper = {0}, lower = {0};
    ARRAY_EACH (line, panel->lines)
        if (line->role == LINE_IN_BAND)
            widen_band(frame, line, columns);
    for (size_t i = 0; i < count; i++) {
        double left = frame->box.left + (double)i * pixel;
        if (columns[i].any) {
            add_ledge(&upper, left, left + pixel, frame_y(frame, (double)columns[i].high));
            add_ledge(&lower, left, left + pixel, frame_y(frame, (double)columns[i].low));
        }
    }
    fill_between(frame, &upper, &lower, BAND_COLOUR);
    free(upper.items);
    free(lower.items);
    free(columns);
}

static void draw_layers(const struct frame *frame, const struct panel *panel)
{
    const struct layers *layers = panel->layers;
    spot_list edges[2] = {{0}};
    add_ledge(&edges[1], frame_x(frame, layers->columns.items[0].x), frame_x(frame, layers->to),
              frame_y(frame, 0));
    for (size_t layer = 0; layer < layers->count; layer++) {
        spot_list *upper = &edges[layer % 2];
        bool any = false;
        upper->count = 0;
        ARRAY_EACH (column, layers->columns) {
            int64_t sum = 0;
            for (size_t below = 0; below <= layer; below++)
                sum += column->bytes[below];
            any |= column->bytes[layer] != 0;
            double until = column == &ARRAY_LAST(layers->columns) ? layers->to : column[1].x;
            add_ledge(upper, frame_x(frame, column->x), frame_x(frame, until), frame_y(frame, (double)sum));
        }
        if (any)
            fill_between(frame, upper, &edges[!(layer % 2)], panel->layer_colours[layer]);
    }
    free(edges[0].items);
    free(edges[1].items);
}

/* A level that gets a dot, a guide to the right edge, and its value in the margin. */
struct callout {
    struct spot at;

    int64_t level;
    uint32_t colour;
};

typedef ARRAY(struct callout) callout_list;

static void add_callout(const struct frame *frame, struct point point, int64_t offset, uint32_t colour,
                        callout_list *callouts)
{
    struct callout callout = {
        {frame_x(frame, point.x), frame_y(frame, (double)(point.y - offset))}, point.y - offset, colour};
    size_t place = callouts->count;
    (void)ARRAY_PUSH(*callouts);
    for (; place && callouts->items[place - 1].level < callout.level; place--)
        callouts->items[place] = callouts->items[place - 1];
    callouts->items[place] = callout;
}

/* Labels keep their order and move apart. Those for which the panel has no room are left to the legend. */
static void draw_callouts(const struct frame *frame, callout_list *callouts, bool labelled)
{
    const struct box *box = &frame->box;
    size_t count =
        labelled ? MINIMUM(callouts->count, (size_t)((box->bottom - box->top) / LABEL_SPACING)) : 0;
    double label_y = box->top - LABEL_SPACING;
    ARRAY_EACH (callout, *callouts) {
        if (!count)
            break;
        double lowest = box->bottom - LABEL_SPACING * (double)--count;
        label_y = MINIMUM(MAXIMUM(callout->at.y, label_y + LABEL_SPACING), lowest);
        canvas_line(frame->canvas, callout->at, (struct spot){box->right, callout->at.y},
                    (struct pen){callout->colour, 0.6, DASH_DOTTED});
        canvas_text(frame->canvas, (struct spot){box->right + LABEL_GAP, label_y},
                    units_bytes(callout->level).text, (struct font){10.5, callout->colour, true}, ALIGN_LEFT,
                    canvas_page(frame->canvas).right - box->right - LABEL_GAP);
    }
    ARRAY_EACH (callout, *callouts)
        canvas_fill_sector(frame->canvas, callout->at, 3.2, 0, 1, callout->colour);
}

void plotting_draw(const struct frame *frame, const struct panel *panel)
{
    callout_list callouts = {0};
    if (panel->layers) {
        draw_layers(frame, panel);
        add_callout(frame, panel->moment, 0, COLOUR_INK, &callouts);
    }
    draw_band(frame, panel);
    ARRAY_EACH (line, panel->lines)
        if (line->role == LINE_RESERVED)
            draw_steps(frame, line);
    ARRAY_EACH (line, panel->lines) {
        if (line->role == LINE_LEVEL) {
            draw_steps(frame, line);
            add_callout(frame, line->curve->peak, line->offset, line->pen.colour, &callouts);
        }
    }
    draw_callouts(frame, &callouts, !panel->thin);
    ARRAY_EACH (line, panel->lines)
        for (size_t i = 0; line->role != LINE_RESERVED && i < line->curve->failures.count; i++) {
            struct point failure = line->curve->failures.items[i];
            style_cross(
                frame->canvas,
                (struct spot){frame_x(frame, failure.x), frame_y(frame, (double)(failure.y - line->offset))},
                COLOUR_ALARM);
        }
    free(callouts.items);
}
