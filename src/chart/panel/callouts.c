#include "chart/panel/callouts.h"

#include "base/units.h"
#include "chart/canvas.h"
#include "chart/figure.h"
#include "chart/geometry.h"
#include "chart/style.h"

enum {
    VALUE_HEIGHT = 12,
    VALUE_GAP = 8, /* from the area's right edge */
};

static const double DOT_RADIUS = 3.2;

void callouts_add(callout_list *callouts, struct point point, uint32_t colour)
{
    struct callout callout = {.point = point, .colour = colour};
    *ARRAY_PUSH(*callouts) = callout;
    size_t place = callouts->count - 1;
    while (place > 0 && callouts->items[place - 1].point.y < point.y) {
        callouts->items[place] = callouts->items[place - 1];
        place--;
    }
    callouts->items[place] = callout;
}

static void draw_guide(const struct plot_area *area, const struct callout *callout)
{
    const struct pen pen = {.colour = callout->colour, .width = 0.6, .dash = DASH_DOTTED};
    struct spot dot = plot_area_spot(area, callout->point);
    canvas_line(area->canvas, dot, spot_at(area->box.right, dot.y), pen);
}

static void draw_value(const struct plot_area *area, const struct callout *callout, double y)
{
    const struct font font = {.size = FONT_LABEL.size, .colour = callout->colour, .bold = true};
    double room = canvas_bounds(area->canvas).right - area->box.right - VALUE_GAP;
    canvas_text(area->canvas, spot_at(area->box.right + VALUE_GAP, y), units_bytes(callout->point.y).text,
                font, ALIGN_LEFT, room);
}

void callouts_draw_values(const struct plot_area *area, const callout_list *callouts)
{
    size_t most_that_fit = (size_t)(box_height(area->box) / VALUE_HEIGHT);
    size_t count = MINIMUM(callouts->count, most_that_fit);
    double first_free_y = area->box.top;
    for (size_t i = 0; i < count; i++) {
        const struct callout *callout = &callouts->items[i];
        size_t still_to_come = count - 1 - i;
        double last_free_y = area->box.bottom - VALUE_HEIGHT * (double)still_to_come;

        double y = plot_area_y(area, (double)callout->point.y);
        y = MAXIMUM(y, first_free_y);
        y = MINIMUM(y, last_free_y);
        draw_guide(area, callout);
        draw_value(area, callout, y);
        first_free_y = y + VALUE_HEIGHT;
    }
}

void callouts_draw_dots(const struct plot_area *area, const callout_list *callouts)
{
    ARRAY_EACH (callout, *callouts) {
        struct spot centre = plot_area_spot(area, callout->point);
        canvas_fill_sector(area->canvas, centre, DOT_RADIUS, 0, 1, callout->colour);
    }
}
