#include "chart/panel/strips.h"

#include "base/alloc.h"
#include "chart/canvas.h"
#include "chart/geometry.h"
#include "chart/style.h"

#include <math.h>

enum {
    STRIP_HEIGHT = 13,
    GAP_ABOVE_STRIP = 4,
    LABEL_GAP = 8,
    NAME_PADDING = 4,
    LEAST_NAME_ROOM = 20,  /* this spares measuring most names when there are thousands */
    ROOM_TO_SHORTEN = 150, /* in less, a shortened name would say nothing */
};

double strips_height(const struct panel *panel)
{
    return (double)panel->strips.count * (GAP_ABOVE_STRIP + STRIP_HEIGHT);
}

static void draw_name(struct canvas *canvas, const char *name, struct box box)
{
    const struct font font = {.size = FONT_SMALL.size, .colour = COLOUR_INK};
    double room = box_width(box) - NAME_PADDING;
    if (room < LEAST_NAME_ROOM)
        return;
    if (room >= ROOM_TO_SHORTEN || canvas_measure(canvas, name, font, INFINITY) <= room)
        canvas_text(canvas, box_centre(box), name, font, ALIGN_CENTRE, room);
}

static void draw_strip(const struct plot_area *area, const struct strip *strip, double top)
{
    ARRAY_EACH (part, strip->parts) {
        struct box box = {
            .left = plot_area_x(area, part->from),
            .top = top,
            .right = plot_area_x(area, part->to),
            .bottom = top + STRIP_HEIGHT,
        };
        canvas_fill_box(area->canvas, box, part->colour);
        draw_name(area->canvas, part->name, box);
    }
    if (!strip->label)
        return;
    const struct font font = {.size = FONT_SMALL.size, .colour = strip->label_colour};
    struct spot at = spot_at(area->box.right + LABEL_GAP, top + STRIP_HEIGHT / 2.0);
    canvas_text(area->canvas, at, strip->label, font, ALIGN_LEFT, canvas_bounds(area->canvas).right - at.x);
}

void strips_draw(const struct plot_area *area, const struct panel *panel)
{
    double top = area->box.bottom + GAP_ABOVE_STRIP;
    ARRAY_EACH (strip, panel->strips) {
        draw_strip(area, strip, top);
        top += STRIP_HEIGHT + GAP_ABOVE_STRIP;
    }
}
