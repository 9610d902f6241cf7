#include "chart/ranking.h"

#include "base/alloc.h"
#include "base/units.h"
#include "chart/canvas.h"
#include "chart/geometry.h"
#include "chart/heading.h"
#include "chart/legend.h"
#include "chart/palette.h"
#include "chart/style.h"
#include "chart/ticks.h"

#include <math.h>
#include <stdlib.h>

/* Such as "12.3 ms (45.6%)". The caller frees it. */
static char *describe(const struct ranked *item)
{
    return alloc_printf("%s (%s)", units_time(item->time).text, units_percent(item->share).text);
}

/* A negative time is printed as it is, but has no length or angle. */
static double drawn_time(const struct ranked *item)
{
    return (double)MAXIMUM(item->time, 0);
}

/* Bars: each row holds a group's title, or else a label, a bar and its value. Lengths are points. */

enum {
    USUAL_HEADING_HEIGHT = 80,
    USUAL_ROW_HEIGHT = 24,
    MOST_HALF_THICKNESS = 14,
    LABEL_GAP = 8,
    VALUE_GAP = 6,
    VALUE_ROOM = 120,
    /* Below the bars: */
    TICK_LABEL_DROP = 11,
    AXIS_NAME_DROP = 30,
    AXIS_HEIGHT = 56,
};

/* The most that the labels may take of the picture's width. */
static const double LABEL_PART = 0.42;

/* How much of its row's height a bar covers on either side of the middle. */
static const double HALF_THICKNESS_PART = 0.34;

struct bar_layout {
    struct canvas *canvas;
    struct box box; /* of the bars alone */
    double label_room;
    double row_height;
    double longest_time; /* reaches the box's right edge; at least 1 ns */
};

static double count_rows(const struct ranking *ranking)
{
    size_t rows = ranking->items.count;
    ARRAY_EACH (item, ranking->items) {
        if (item->group)
            rows++;
    }
    return (double)rows;
}

/* `top` is where the heading ends. */
static struct bar_layout lay_out_bars(struct canvas *canvas, const struct ranking *ranking, double top)
{
    struct box bounds = canvas_bounds(canvas);
    struct bar_layout layout = {
        .canvas = canvas,
        .label_room = box_width(bounds) * LABEL_PART,
        .longest_time = 1,
    };
    double widest_label = 0;
    ARRAY_EACH (item, ranking->items) {
        double width = canvas_measure(canvas, item->label, FONT_LABEL, layout.label_room);
        widest_label = MAXIMUM(widest_label, width);
        layout.longest_time = MAXIMUM(layout.longest_time, drawn_time(item));
    }
    layout.box = (struct box){
        .left = MARGIN + widest_label + LABEL_GAP,
        .top = top,
        .right = bounds.right - MARGIN - VALUE_ROOM,
        .bottom = bounds.bottom - AXIS_HEIGHT,
    };
    double rows = count_rows(ranking);
    layout.row_height = box_height(layout.box) / MAXIMUM(rows, 1);
    return layout;
}

static double x_of_time(const struct bar_layout *layout, double time)
{
    return layout->box.left + time / layout->longest_time * box_width(layout->box);
}

static void draw_time_axis(const struct bar_layout *layout)
{
    struct canvas *canvas = layout->canvas;
    struct box box = layout->box;
    struct ticks ticks = ticks_choose(QUANTITY_TIME, 0, layout->longest_time, box_width(box) / TICK_SPACING);
    for (long number = ticks.first; number <= ticks.last; number++) {
        double x = x_of_time(layout, ticks_value(&ticks, number));
        canvas_line(canvas, spot_at(x, box.top), spot_at(x, box.bottom), style_grid_pen(number));
        canvas_text(canvas, spot_at(x, box.bottom + TICK_LABEL_DROP), ticks_label(&ticks, number).text,
                    FONT_MUTED, ALIGN_CENTRE, INFINITY);
    }
    char *name = alloc_printf("Time (%s)", ticks.unit_name);
    struct spot at = spot_at(box_centre(box).x, box.bottom + AXIS_NAME_DROP);
    canvas_text(canvas, at, name, FONT_LABEL, ALIGN_CENTRE, INFINITY);
    free(name);
}

/* `y` is the middle of the row. */
static void draw_bar(const struct bar_layout *layout, const struct ranked *item, double y)
{
    struct canvas *canvas = layout->canvas;
    double half_thickness = MINIMUM(layout->row_height * HALF_THICKNESS_PART, MOST_HALF_THICKNESS);
    struct box bar = {
        .left = layout->box.left,
        .top = y - half_thickness,
        .right = x_of_time(layout, drawn_time(item)),
        .bottom = y + half_thickness,
    };
    canvas_fill_box(canvas, bar, item->colour);
    canvas_text(canvas, spot_at(bar.left - LABEL_GAP, y), item->label, FONT_LABEL, ALIGN_RIGHT,
                layout->label_room);
    char *value = describe(item);
    canvas_text(canvas, spot_at(bar.right + VALUE_GAP, y), value, FONT_LABEL, ALIGN_LEFT, INFINITY);
    free(value);
}

static void draw_rows(const struct bar_layout *layout, const struct ranking *ranking)
{
    /* The middle of the row before the one to draw. */
    double y = layout->box.top - layout->row_height / 2;
    ARRAY_EACH (item, ranking->items) {
        if (item->group) {
            y += layout->row_height;
            struct spot at = spot_at(layout->box.left - LABEL_GAP, y);
            canvas_text(layout->canvas, at, item->group, FONT_STRONG, ALIGN_RIGHT, INFINITY);
        }
        y += layout->row_height;
        draw_bar(layout, item, y);
    }
}

bool ranking_draw_bars(const struct ranking *ranking, struct picture picture, struct buffer *bytes,
                       struct error *error)
{
    if (picture.height == 0) {
        double points = USUAL_HEADING_HEIGHT + AXIS_HEIGHT + count_rows(ranking) * USUAL_ROW_HEIGHT;
        picture.height = points * picture.scale / POINTS_PER_INCH;
    }
    struct canvas *canvas = canvas_open(&picture, error);
    if (!canvas)
        return false;
    double top = heading_draw(canvas, &ranking->heading);
    struct bar_layout layout = lay_out_bars(canvas, ranking, top);
    draw_time_axis(&layout);
    draw_rows(&layout, ranking);
    if (!canvas_close(canvas, bytes, error))
        return false;

    if (layout.row_height < FONT_LABEL.size) {
        error_set(error, "the picture is too low for its bars");
        error_advise(error, "give a higher --size or a lower --top");
        return false;
    }
    return true;
}

/* The pie: it fills the left half of the picture, and its legend the right half. Lengths are points. */

enum {
    LEAST_RADIUS = 10,
    SHARE_DISTANCE = 24, /* from the rim to the middle of a slice's share */
    ROOM_ABOVE_PIE = 32, /* these two hold the shares */
    ROOM_BESIDE_PIE = 48,
    LEGEND_ROW_GAP = 4,
};

/* The shares of thinner slices would run into one another. */
static const double LEAST_LABELLED_TURN = 0.035;

static void draw_slices(struct canvas *canvas, const struct ranking *ranking, struct spot centre,
                        double radius)
{
    const struct pen divider = {.colour = COLOUR_PAPER, .width = 1.2};
    double whole = 0;
    ARRAY_EACH (item, ranking->items)
        whole += drawn_time(item);

    double start = 0;
    ARRAY_EACH (item, ranking->items) {
        double turn = drawn_time(item) / MAXIMUM(whole, 1);
        canvas_fill_sector(canvas, centre, radius, start, start + turn, item->colour);
        if (turn < 1)
            canvas_line(canvas, centre, spot_on_circle(centre, radius, start), divider);
        if (turn >= LEAST_LABELLED_TURN) {
            struct spot at = spot_on_circle(centre, radius + SHARE_DISTANCE, start + turn / 2);
            canvas_text(canvas, at, units_percent(item->share).text, FONT_LABEL, ALIGN_CENTRE, INFINITY);
        }
        start += turn;
    }
}

/* Each item is a legend of its own, which keeps them in one column. The list is centred on `middle_y`. */
static void draw_pie_legend(struct canvas *canvas, const struct ranking *ranking, double middle_y)
{
    struct box bounds = canvas_bounds(canvas);
    double left = box_centre(bounds).x + MARGIN;
    double width = bounds.right - MARGIN - left;
    double y = middle_y - (double)ranking->items.count * (LINE_HEIGHT + LEGEND_ROW_GAP) / 2;
    ARRAY_EACH (item, ranking->items) {
        char *value = describe(item);
        struct legend_entry entry = {
            .swatch = SWATCH_AREA,
            .pen = {.colour = item->colour},
            .label = item->label,
            .detail = value,
        };
        const legend row = {.items = &entry, .count = 1};
        double height = legend_draw(canvas, &row, spot_at(left, y), width);
        y += LEGEND_ROW_GAP + height;
        free(value);
    }
}

bool ranking_draw_pie(const struct ranking *ranking, struct picture picture, struct buffer *bytes,
                      struct error *error)
{
    if (picture.height == 0)
        picture.height = picture.width / 2;
    struct canvas *canvas = canvas_open(&picture, error);
    if (!canvas)
        return false;
    struct box bounds = canvas_bounds(canvas);
    double top = heading_draw(canvas, &ranking->heading);

    double quarter_width = box_width(bounds) / 4;
    struct spot centre = spot_at(quarter_width + MARGIN / 2.0, (top + bounds.bottom - MARGIN / 2.0) / 2);
    double radius = MINIMUM(centre.y - top - ROOM_ABOVE_PIE, quarter_width - ROOM_BESIDE_PIE);
    radius = MAXIMUM(radius, LEAST_RADIUS);
    draw_slices(canvas, ranking, centre, radius);
    draw_pie_legend(canvas, ranking, centre.y);
    return canvas_close(canvas, bytes, error);
}
