/* The rows form stairs, so that few lines cross any words. Words run towards the middle, and of those on one
 * side, the outermost stand highest:
 *
 *     | forward  model.py(12): attention
 *     |        | backward  aten::mm
 *     |        |                       Optimizer.step  aten::sqrt |
 */
#include "chart/panel/pointers.h"

#include "base/alloc.h"
#include "base/order.h"
#include "chart/canvas.h"
#include "chart/style.h"

#include <stdlib.h>

enum { ROW_HEIGHT = 14, TEXT_GAP = 5 };

static const double FONT_SIZE = 9.5;
static const double DOT_RADIUS = 2.2;

/* The most that the lead may take of the room for both texts. */
static const double LEAD_PART = 0.45;

struct row {
    const struct pointer *pointer;
    struct spot point;
    bool runs_left;
    double y;
};

static size_t count_rows(const struct panel *panel, struct box box)
{
    size_t most = (size_t)(box_height(box) / 2 / ROW_HEIGHT);
    return MINIMUM(panel->pointers.count, most);
}

double pointers_height(const struct panel *panel, struct box box)
{
    return (double)count_rows(panel, box) * ROW_HEIGHT;
}

static int compare_rows(const void *a, const void *b)
{
    const struct row *first = a;
    const struct row *second = b;
    if (first->runs_left != second->runs_left)
        return first->runs_left ? 1 : -1;
    if (first->point.x == second->point.x)
        return ORDER(first->pointer, second->pointer);
    if (first->runs_left)
        return ORDER(second->point.x, first->point.x);
    return ORDER(first->point.x, second->point.x);
}

static void draw_line(struct canvas *canvas, const struct row *row)
{
    /* In the run's colour, it would be taken for a spike. */
    const struct pen pen = {.colour = COLOUR_FRAME, .width = 0.5, .dash = DASH_SHORT};
    canvas_line(canvas, row->point, spot_at(row->point.x, row->y - FONT_SIZE / 2), pen);
    canvas_fill_sector(canvas, row->point, DOT_RADIUS, 0, 1, row->pointer->colour);
}

static void draw_words(const struct plot_area *area, const struct row *row)
{
    struct canvas *canvas = area->canvas;
    const struct pointer *pointer = row->pointer;
    const struct font lead_font = {.size = FONT_SIZE, .colour = pointer->colour, .bold = true};
    const struct font label_font = {.size = FONT_SIZE, .colour = COLOUR_INK};

    double room = row->runs_left ? row->point.x - area->box.left : area->box.right - row->point.x;
    room -= 2 * TEXT_GAP;
    double lead_room = room * LEAD_PART;
    double lead_width = canvas_measure(canvas, pointer->lead, lead_font, lead_room);
    double label_room = room - lead_width;
    double width = lead_width + TEXT_GAP + canvas_measure(canvas, pointer->label, label_font, label_room);
    double left = row->runs_left ? row->point.x - TEXT_GAP - width : row->point.x + TEXT_GAP;

    /* It hides the grid, and any line of another row. */
    struct box backing = {
        .left = left - 1,
        .top = row->y - ROW_HEIGHT / 2.0 + 1,
        .right = left + width + 1,
        .bottom = row->y + ROW_HEIGHT / 2.0 - 1,
    };
    canvas_fill_box(canvas, backing, COLOUR_PAPER);
    canvas_text(canvas, spot_at(left, row->y), pointer->lead, lead_font, ALIGN_LEFT, lead_room);
    canvas_text(canvas, spot_at(left + lead_width + TEXT_GAP, row->y), pointer->label, label_font, ALIGN_LEFT,
                label_room);
}

void pointers_draw(const struct plot_area *area, const struct panel *panel)
{
    ARRAY(struct row) rows = {0};
    for (size_t i = 0; i < count_rows(panel, area->box); i++) {
        struct row row = {.pointer = &panel->pointers.items[i]};
        row.point = plot_area_spot(area, row.pointer->point);
        row.runs_left = row.point.x > box_centre(area->box).x;
        *ARRAY_PUSH(rows) = row;
    }
    ARRAY_SORT(rows, compare_rows);

    double y = area->box.top + ROW_HEIGHT / 2.0;
    ARRAY_EACH (row, rows) {
        row->y = y;
        y += ROW_HEIGHT;
        draw_line(area->canvas, row);
    }
    ARRAY_EACH (row, rows)
        draw_words(area, row);
    free(rows.items);
}
