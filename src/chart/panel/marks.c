#include "chart/panel/marks.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/names.h"
#include "chart/canvas.h"
#include "chart/geometry.h"
#include "chart/palette.h"
#include "chart/style.h"

enum {
    LEAST_NAME_ROOM = 110, /* the name of a narrow mark may reach beyond it */
    NAME_GAP = 6,
};

/* At least a pixel wide, so that no mark is lost. */
static struct box box_of(const struct plot_area *area, const struct mark *mark)
{
    struct box box = area->box;
    box.left = plot_area_x(area, mark->from);
    box.right = plot_area_x(area, mark->to);
    double least_right = box.left + canvas_pixel(area->canvas);
    box.right = MAXIMUM(box.right, least_right);
    return box;
}

/* `seen` numbers the names. */
static void shade(const struct plot_area *area, const struct mark *mark, struct names *seen)
{
    uint32_t number = names_add(seen, slice_of(mark->name));
    canvas_fill_box(area->canvas, box_of(area, mark), palette_mark_shade(number));
}

/* The row is free from `free_from` to the right. Returns where it is free from afterwards. */
static double draw_name(const struct plot_area *area, const struct mark *mark, double free_from)
{
    struct box box = box_of(area, mark);
    double middle = box_centre(box).x;
    /* This spares measuring most of the names when there are thousands. */
    if (middle < free_from)
        return free_from;
    double room = MAXIMUM(box_width(box), LEAST_NAME_ROOM);
    double width = canvas_measure(area->canvas, mark->name, FONT_SMALL, room);
    if (middle - width / 2 < free_from)
        return free_from;
    struct spot at = spot_at(middle, box.top - MARKS_ROW_HEIGHT / 2.0);
    canvas_text(area->canvas, at, mark->name, FONT_SMALL, ALIGN_CENTRE, room);
    return middle + width / 2 + NAME_GAP;
}

void marks_draw(const struct plot_area *area, const struct curves *marked)
{
    struct names seen = {0};
    ARRAY_EACH (mark, marked->marks)
        shade(area, mark, &seen);
    names_free(&seen);
}

void marks_draw_with_names(const struct plot_area *area, const struct curves *marked)
{
    struct names seen = {0};
    double free_from = 0;
    ARRAY_EACH (mark, marked->marks) {
        shade(area, mark, &seen);
        free_from = draw_name(area, mark, free_from);
    }
    names_free(&seen);
}
