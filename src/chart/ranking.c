#include "chart/ranking.h"

#include "base/units.h"
#include "chart/style.h"
#include "chart/ticks.h"

#include <math.h>

enum { ROW_HEIGHT = 24, AXIS_HEIGHT = 56, HEADING_HEIGHT = 80, VALUE_ROOM = 120, LABEL_GAP = 8 };

static char *describe(const struct ranked *item)
{
    return alloc_printf("%s (%s)", units_time(item->time).text, units_percent(item->share).text);
}

static void draw_time_axis(struct canvas *canvas, struct box box, double longest)
{
    struct ticks ticks = ticks_choose(QUANTITY_TIME, 0, longest, (box.right - box.left) / 70);
    for (long i = 0; i <= ticks.last; i++) {
        double x = box.left + (double)i * ticks.step / longest * (box.right - box.left);
        canvas_line(canvas, (struct spot){x, box.top}, (struct spot){x, box.bottom},
                    (struct pen){i ? COLOUR_GRID : COLOUR_FRAME, 0.6, DASH_SOLID});
        struct short_text label = ticks_label(&ticks, i);
        canvas_text(canvas, (struct spot){x, box.bottom + 11}, label.text, FONT_MUTED, ALIGN_CENTRE,
                    INFINITY);
    }
    char *name = alloc_printf("Time (%s)", ticks.unit_name);
    canvas_text(canvas, (struct spot){(box.left + box.right) / 2, box.bottom + 30}, name, FONT_LABEL,
                ALIGN_CENTRE, INFINITY);
    free(name);
}

bool ranking_draw_bars(const struct ranking *ranking, struct picture picture, struct buffer *bytes,
                       struct error *error)
{
    double rows = 0, longest = 1, labels = 0;
    ARRAY_EACH (item, ranking->items) {
        rows += item->group ? 2 : 1;
        longest = MAXIMUM(longest, (double)item->time);
    }
    if (picture.height == 0)
        picture.height = (HEADING_HEIGHT + AXIS_HEIGHT + rows * ROW_HEIGHT) / POINTS_PER_INCH;
    struct canvas *canvas = canvas_open(&picture, error);
    if (!canvas)
        return false;
    struct box page = canvas_page(canvas);
    double room = page.right * 0.42;
    ARRAY_EACH (item, ranking->items) {
        double width = canvas_measure(canvas, item->label, FONT_LABEL, room);
        labels = MAXIMUM(labels, width);
    }
    struct box box = {MARGIN + labels + LABEL_GAP, style_heading(canvas, ranking->heading),
                      page.right - MARGIN - VALUE_ROOM, page.bottom - AXIS_HEIGHT};
    double height = (box.bottom - box.top) / MAXIMUM(rows, 1), y = box.top - height / 2;
    draw_time_axis(canvas, box, longest);
    ARRAY_EACH (item, ranking->items) {
        if (item->group)
            canvas_text(canvas, (struct spot){box.left - LABEL_GAP, y += height}, item->group, FONT_STRONG,
                        ALIGN_RIGHT, INFINITY);
        y += height;
        double right = box.left + (double)MAXIMUM(item->time, 0) / longest * (box.right - box.left),
               half = MINIMUM(height * 0.34, 14);
        char *value = describe(item);
        canvas_fill_box(canvas, (struct box){box.left, y - half, right, y + half}, item->colour);
        canvas_text(canvas, (struct spot){box.left - LABEL_GAP, y}, item->label, FONT_LABEL, ALIGN_RIGHT,
                    room);
        canvas_text(canvas, (struct spot){right + 6, y}, value, FONT_LABEL, ALIGN_LEFT, INFINITY);
        free(value);
    }
    return canvas_close(canvas, bytes, error) &&
           (height >= FONT_LABEL.size ||
            error_set_joined(error,
                             "the picture is too low for its bars; give a higher --size or a lower --top"));
}

static struct spot on_circle(struct spot centre, double radius, double turn)
{
    return (struct spot){centre.x + radius * sin(2 * M_PI * turn), centre.y - radius * cos(2 * M_PI * turn)};
}

static void draw_slices(struct canvas *canvas, const struct ranking *ranking, struct spot centre,
                        double radius)
{
    double whole = 0, turn = 0;
    ARRAY_EACH (item, ranking->items)
        whole += (double)MAXIMUM(item->time, 0);
    ARRAY_EACH (item, ranking->items) {
        double part = (double)MAXIMUM(item->time, 0) / MAXIMUM(whole, 1);
        canvas_fill_sector(canvas, centre, radius, turn, turn + part, item->colour);
        if (part < 1)
            canvas_line(canvas, centre, on_circle(centre, radius, turn),
                        (struct pen){COLOUR_PAPER, 1.2, DASH_SOLID});
        if (part >= 0.035)
            canvas_text(canvas, on_circle(centre, radius + 24, turn + part / 2),
                        units_percent(item->share).text, FONT_LABEL, ALIGN_CENTRE, INFINITY);
        turn += part;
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
    struct box page = canvas_page(canvas);
    double top = style_heading(canvas, ranking->heading), middle = (top + page.bottom - MARGIN / 2.0) / 2;
    double radius = MAXIMUM(MINIMUM(middle - top - 32, page.right / 4 - 48), 10);
    draw_slices(canvas, ranking, (struct spot){page.right / 4 + MARGIN / 2.0, middle}, radius);
    double y = middle - (double)ranking->items.count * (LINE_HEIGHT + 4) / 2;
    ARRAY_EACH (item, ranking->items) {
        char *value = describe(item);
        struct legend_entry entry = {SWATCH_AREA, {.colour = item->colour}, item->label, value};
        y += 4 + style_legend(canvas, &(legend){&entry, 1, 1},
                              (struct box){page.right / 2 + MARGIN, y, page.right - MARGIN, 0}, true);
        free(value);
    }
    return canvas_close(canvas, bytes, error);
}
