#include "chart/panel/axes.h"

#include "base/alloc.h"
#include "base/units.h"
#include "chart/canvas.h"
#include "chart/geometry.h"
#include "chart/palette.h"
#include "chart/style.h"
#include "chart/ticks.h"

#include <math.h>
#include <stdlib.h>

#define PEN_AXIS ((struct pen){.colour = COLOUR_FRAME, .width = 0.8})

static void draw_level_line(const struct plot_area *area, double y, struct pen pen)
{
    canvas_line(area->canvas, spot_at(area->box.left, y), spot_at(area->box.right, y), pen);
}

/* The vertical axis */

enum {
    LEVEL_SPACING = 20, /* the least that is wanted between grid lines */
    LEVEL_LABEL_GAP = 7,
    LEVEL_NAME_X = MARGIN + 5,
};

/* The bounds on the number of steps that ticks_choose is asked for. */
static const double FEWEST_LEVEL_STEPS = 2.5;
static const double MOST_LEVEL_STEPS = 10;

static struct ticks vertical_ticks(const struct plot_area *area)
{
    double wanted = box_height(area->box) / LEVEL_SPACING;
    wanted = MAXIMUM(wanted, FEWEST_LEVEL_STEPS);
    wanted = MINIMUM(wanted, MOST_LEVEL_STEPS);
    return ticks_choose(QUANTITY_BYTES, area->low, area->high, wanted);
}

/* The caller frees the result. */
static char *vertical_name(const struct plot_area *area, const char *level_name, const char *unit_name)
{
    if (level_name) {
        char *name = alloc_printf("%s (%s)", level_name, unit_name);
        if (canvas_measure(area->canvas, name, FONT_LABEL, INFINITY) < box_height(area->box))
            return name;
        free(name);
    }
    return alloc_text(unit_name);
}

void axes_draw_vertical(const struct plot_area *area, const char *level_name)
{
    struct ticks ticks = vertical_ticks(area);
    for (long number = ticks.first; number <= ticks.last; number++) {
        double y = plot_area_y(area, ticks_value(&ticks, number));
        draw_level_line(area, y, style_grid_pen(number));
        canvas_text(area->canvas, spot_at(area->box.left - LEVEL_LABEL_GAP, y),
                    ticks_label(&ticks, number).text, FONT_MUTED, ALIGN_RIGHT, AXES_ROOM_AT_LEFT);
    }
    char *name = vertical_name(area, level_name, ticks.unit_name);
    struct spot at = spot_at(LEVEL_NAME_X, box_centre(area->box).y);
    canvas_text(area->canvas, at, name, FONT_LABEL, ALIGN_UPRIGHT, INFINITY);
    free(name);
}

/* The horizontal axis */

/* Distances below the area. */
enum { TICK_LENGTH = 3, TICK_LABEL_DROP = 13, AXIS_NAME_DROP = 32 };

static struct ticks horizontal_ticks(const struct plot_area *area, enum axis_kind axis)
{
    enum quantity quantity = axis == AXIS_TIME ? QUANTITY_TIME : QUANTITY_COUNT;
    return ticks_choose(quantity, area->from, area->to, box_width(area->box) / TICK_SPACING);
}

/* The caller frees the result. */
static char *horizontal_name(enum axis_kind axis, const char *unit_name)
{
    switch (axis) {
    case AXIS_STEP:
        return alloc_text("Steps completed");
    case AXIS_EVENTS:
        return alloc_text("Allocations made");
    case AXIS_TIME:
        break;
    }
    return alloc_printf("Time since the first memory event (%s)", unit_name);
}

static void draw_tick(const struct plot_area *area, double x)
{
    struct spot foot = spot_at(x, area->box.bottom);
    canvas_line(area->canvas, spot_at(x, area->box.top), foot, PEN_GRID);
    canvas_line(area->canvas, foot, spot_at(x, foot.y + TICK_LENGTH), PEN_AXIS);
}

static void draw_edges(const struct plot_area *area)
{
    const struct box *box = &area->box;
    const struct spot corners[] = {
        spot_at(box->left, box->top),
        spot_at(box->left, box->bottom),
        spot_at(box->right, box->bottom),
    };
    canvas_stroke(area->canvas, corners, COUNT_OF(corners), PEN_AXIS);
}

void axes_draw_horizontal(const struct plot_area *area, enum axis_kind axis)
{
    struct ticks ticks = horizontal_ticks(area, axis);
    for (long number = ticks.first; number <= ticks.last; number++)
        draw_tick(area, plot_area_x(area, ticks_value(&ticks, number)));
    draw_edges(area);
}

void axes_label_horizontal(const struct plot_area *area, enum axis_kind axis, const char *own_name,
                           double top)
{
    struct ticks ticks = horizontal_ticks(area, axis);
    for (long number = ticks.first; number <= ticks.last; number++) {
        double x = plot_area_x(area, ticks_value(&ticks, number));
        canvas_text(area->canvas, spot_at(x, top + TICK_LABEL_DROP), ticks_label(&ticks, number).text,
                    FONT_MUTED, ALIGN_CENTRE, INFINITY);
    }

    char *name = own_name ? alloc_text(own_name) : horizontal_name(axis, ticks.unit_name);
    struct spot at = spot_at(box_centre(area->box).x, top + AXIS_NAME_DROP);
    canvas_text(area->canvas, at, name, FONT_LABEL, ALIGN_CENTRE, area->box.right);
    free(name);
}

/* The capacity */

enum { CAPACITY_LABEL_INDENT = 6, CAPACITY_LABEL_RISE = 8 };

/* The caller frees the result. */
static char *capacity_label(const struct panel *panel)
{
    struct short_text size = units_bytes(panel->capacity);
    if (panel->capacity_of)
        return alloc_printf("capacity %s of %s", size.text, panel->capacity_of);
    return alloc_printf("%s %s", panel->capacity_name ? panel->capacity_name : "capacity", size.text);
}

void axes_draw_capacity(const struct plot_area *area, const struct panel *panel)
{
    const struct pen pen = {.colour = COLOUR_ALARM, .width = 0.9, .dash = DASH_LONG};
    const struct font font = {.size = FONT_SMALL.size, .colour = COLOUR_ALARM};
    double y = plot_area_y(area, (double)panel->capacity);
    draw_level_line(area, y, pen);

    char *label = capacity_label(panel);
    struct spot at = spot_at(area->box.left + CAPACITY_LABEL_INDENT, y - CAPACITY_LABEL_RISE);
    /* A budget's panel has the lines of the recorded runs at its left, and the dot at its right. */
    if (panel->capacity_name)
        at.x = box_centre(area->box).x;
    canvas_text(area->canvas, at, label, font, ALIGN_LEFT, box_width(area->box));
    free(label);
}
