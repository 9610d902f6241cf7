/* Lays the panels out, and draws what surrounds their data: titles, legends, axes, grid and marks. */
#include "chart/timeline.h"

#include "base/units.h"
#include "chart/plotting.h"
#include "chart/ticks.h"

#include <math.h>

enum {
    LEFT_EDGE = 72,
    RIGHT_MARGIN = 84,
    BOTTOM_MARGIN = 52,
    TITLE_HEIGHT = 20,
    PANEL_GAP = 18,
    MARK_ROW = 14,
    THIN_HEIGHT = 44,
    LEAST_HEIGHT = 24,
    TICK_LENGTH = 3,
};

static struct ticks horizontal_ticks(const struct timeline *figure, const struct frame *frame)
{
    return ticks_choose(figure->axis == AXIS_TIME ? QUANTITY_TIME : QUANTITY_COUNT, frame->from, frame->to,
                        (frame->box.right - frame->box.left) / 70);
}

static void draw_marks(const struct curves *marked, const struct frame *frame, bool named)
{
    const struct font font = {9, COLOUR_MUTED, false};
    struct names seen = {0};
    double free_from = 0;
    for (size_t i = 0; marked && i < marked->marks.count; i++) {
        const struct mark *mark = &marked->marks.items[i];
        struct box box = {frame_x(frame, mark->from), frame->box.top, frame_x(frame, mark->to),
                          frame->box.bottom};
        box.right = MAXIMUM(box.right, box.left + canvas_pixel(frame->canvas));
        canvas_fill_box(frame->canvas, box, palette_mark_shade(names_add(&seen, slice_of(mark->name))));
        double middle = (box.left + box.right) / 2, room = MAXIMUM(box.right - box.left, 110);
        if (!named || middle < free_from)
            continue;
        double width = canvas_measure(frame->canvas, mark->name, font, room);
        if (middle - width / 2 >= free_from) {
            canvas_text(frame->canvas, (struct spot){middle, box.top - MARK_ROW / 2.0}, mark->name, font,
                        ALIGN_CENTRE, room);
            free_from = middle + width / 2 + 6;
        }
    }
    names_free(&seen);
}

static void draw_vertical_axis(const struct timeline *figure, const struct panel *panel,
                               const struct frame *frame)
{
    const struct box *box = &frame->box;
    struct ticks ticks = ticks_choose(QUANTITY_BYTES, frame->low, frame->high,
                                      MINIMUM(MAXIMUM((box->bottom - box->top) / 20, 2.5), 10));
    for (long i = ticks.first; i <= ticks.last; i++) {
        double y = frame_y(frame, (double)i * ticks.step);
        canvas_line(frame->canvas, (struct spot){box->left, y}, (struct spot){box->right, y},
                    (struct pen){i ? COLOUR_GRID : COLOUR_FRAME, 0.6, DASH_SOLID});
        struct short_text label = ticks_label(&ticks, i);
        canvas_text(frame->canvas, (struct spot){box->left - 7, y}, label.text, FONT_MUTED, ALIGN_RIGHT,
                    LEFT_EDGE);
    }
    char *name = alloc_printf("%s (%s)", figure->level_name, ticks.unit_name);
    bool fits =
        !panel->thin && canvas_measure(frame->canvas, name, FONT_LABEL, INFINITY) < box->bottom - box->top;
    canvas_text(frame->canvas, (struct spot){MARGIN + 5, (box->top + box->bottom) / 2},
                fits ? name : ticks.unit_name, FONT_LABEL, ALIGN_UPRIGHT, INFINITY);
    free(name);
}

static void draw_horizontal_axis(const struct timeline *figure, const struct frame *frame, bool labelled)
{
    const struct box *box = &frame->box;
    const struct pen axis = {COLOUR_FRAME, 0.8, DASH_SOLID};
    struct ticks ticks = horizontal_ticks(figure, frame);
    for (long i = ticks.first; i <= ticks.last; i++) {
        double x = frame_x(frame, (double)i * ticks.step);
        canvas_line(frame->canvas, (struct spot){x, box->top}, (struct spot){x, box->bottom},
                    (struct pen){COLOUR_GRID, 0.6, DASH_SOLID});
        canvas_line(frame->canvas, (struct spot){x, box->bottom}, (struct spot){x, box->bottom + TICK_LENGTH},
                    axis);
        struct short_text label = ticks_label(&ticks, i);
        if (labelled)
            canvas_text(frame->canvas, (struct spot){x, box->bottom + 13}, label.text, FONT_MUTED,
                        ALIGN_CENTRE, INFINITY);
    }
    canvas_stroke(frame->canvas,
                  (struct spot[]){{box->left, box->top}, {box->left, box->bottom}, {box->right, box->bottom}},
                  3, axis);
    char *name = figure->axis == AXIS_TIME
                     ? alloc_printf("Time since the first memory event (%s)", ticks.unit_name)
                     : alloc_text(figure->axis == AXIS_STEP ? "Steps completed" : "Allocations made");
    if (labelled)
        canvas_text(frame->canvas, (struct spot){(box->left + box->right) / 2, box->bottom + 32}, name,
                    FONT_LABEL, ALIGN_CENTRE, box->right);
    free(name);
}

static void draw_capacity(const struct frame *frame, const struct panel *panel)
{
    double y = frame_y(frame, (double)panel->capacity);
    char *label =
        alloc_printf("capacity %s%s%s", units_bytes(panel->capacity).text, panel->capacity_of ? " of " : "",
                     panel->capacity_of ? panel->capacity_of : "");
    canvas_line(frame->canvas, (struct spot){frame->box.left, y}, (struct spot){frame->box.right, y},
                (struct pen){COLOUR_ALARM, 0.9, DASH_LONG});
    canvas_text(frame->canvas, (struct spot){frame->box.left + 6, y - 8}, label,
                (struct font){9, COLOUR_ALARM, false}, ALIGN_LEFT, frame->box.right - frame->box.left);
    free(label);
}

static void draw_panel(const struct timeline *figure, const struct panel *panel, struct frame frame)
{
    plotting_range(panel, &frame.low, &frame.high);
    bool near_capacity = panel->capacity > 0;
    if (near_capacity)
        frame.high = MAXIMUM(frame.high, (double)panel->capacity);
    /* Panels of stacked areas are there to be compared, so they share a scale. */
    ARRAY_EACH (other, figure->panels) {
        double low, high;
        if (!panel->layers || other->scale != panel->scale)
            continue;
        plotting_range(other, &low, &high);
        frame.high = MAXIMUM(frame.high, high);
    }
    double span = MAXIMUM(frame.high - frame.low, 1), height = frame.box.bottom - frame.box.top;
    frame.high = frame.low + span * (1 + (near_capacity ? 18 : 10) / height);
    frame.low -= frame.low < 0 ? span * 0.02 : 0;
    draw_marks(figure->marked, &frame, panel == figure->panels.items);
    draw_vertical_axis(figure, panel, &frame);
    draw_horizontal_axis(figure, &frame, panel == &ARRAY_LAST(figure->panels));
    if (near_capacity)
        draw_capacity(&frame, panel);
    plotting_draw(&frame, panel);
}

/* The title and the legend stand above the frame, where they cover no data. Returns their height. */
static double draw_caption(struct canvas *canvas, const struct timeline *figure, const struct panel *panel,
                           double top, bool draw)
{
    struct box box = {LEFT_EDGE, top + TITLE_HEIGHT, canvas_page(canvas).right - MARGIN, 0};
    if (draw) {
        struct spot at = {LEFT_EDGE, top + TITLE_HEIGHT / 2.0 - 1};
        at.x += 10 + canvas_text(canvas, at, panel->title, FONT_STRONG, ALIGN_LEFT,
                                 (box.right - at.x) * (panel->remark ? 0.6 : 1));
        if (panel->remark)
            canvas_text(canvas, at, panel->remark, FONT_MUTED, ALIGN_LEFT, box.right - at.x);
    }
    bool marks = panel == figure->panels.items && figure->marked && figure->marked->marks.count;
    return TITLE_HEIGHT + style_legend(canvas, &panel->entries, box, draw) + 5 + (marks ? MARK_ROW : 0);
}

static bool draw_figure(struct canvas *canvas, const struct timeline *figure, struct error *error)
{
    struct box page = canvas_page(canvas);
    double top = style_heading(canvas, figure->heading),
           spare = page.bottom - BOTTOM_MARGIN - top + PANEL_GAP, full = 0;
    ARRAY_EACH (panel, figure->panels) {
        spare -= draw_caption(canvas, figure, panel, 0, false) + PANEL_GAP + (panel->thin ? THIN_HEIGHT : 0);
        full += !panel->thin;
    }
    if (spare < full * LEAST_HEIGHT)
        return error_set_joined(error,
                                "the picture is too low for its axes and legends; give a higher --size");
    ARRAY_EACH (panel, figure->panels) {
        top += draw_caption(canvas, figure, panel, top, true);
        struct box box = {LEFT_EDGE, top, page.right - RIGHT_MARGIN,
                          top + (panel->thin ? THIN_HEIGHT : spare / full)};
        draw_panel(figure, panel,
                   (struct frame){canvas, box, figure->from, MAXIMUM(figure->to, figure->from + 1), 0, 0});
        top = box.bottom + PANEL_GAP;
    }
    return true;
}

bool timeline_draw(const struct timeline *figure, struct picture picture, struct buffer *bytes,
                   struct error *error)
{
    double panels = (double)figure->panels.count;
    if (picture.height == 0)
        picture.height = panels < 2 ? 6.5 : 10 + 3 * (panels - 2);
    struct canvas *canvas = canvas_open(&picture, error);
    if (!canvas)
        return false;
    bool drawn = draw_figure(canvas, figure, error);
    return canvas_close(canvas, bytes, error) && drawn;
}
