#include "chart/panel/rows.h"

#include "chart/panel/contents.h"

#include <math.h>

enum { COLUMN_GAP = 10, MOST_HALF_THICKNESS = 9, LEAST_WIDTH_FOR_BOTH = 220 };

/* The most that the names may take of the width, and what the timelines take of the room for data. */
static const double NAME_PART = 0.34;
static const double TIMELINE_PART = 0.6;

/* How much of its row's height a bar covers on either side of the middle, and a timeline leaves free. */
static const double HALF_THICKNESS_PART = 0.34;
static const double PART_BETWEEN_TIMELINES = 0.14;

#define FONT_VALUE ((struct font){.size = 10.5, .colour = COLOUR_INK, .bold = true})

/* The horizontal places of what all rows have. A timeline or a bar without width is left out. */
struct columns {
    double name_room;
    double timeline_left;
    double timeline_right;
    double bar_left;
    double bar_right;
    double value_right;
};

static struct columns lay_out(struct canvas *canvas, struct box box, const struct panel *panel)
{
    struct columns columns = {.name_room = box_width(box) * NAME_PART};
    double name_width = 0;
    double value_width = 0;
    double change_width = 0;
    ARRAY_EACH (row, panel->rows) {
        name_width = fmax(name_width, canvas_measure(canvas, row->name, FONT_LABEL, columns.name_room));
        value_width = fmax(value_width, canvas_measure(canvas, row->value, FONT_VALUE, INFINITY));
        change_width = fmax(change_width, canvas_measure(canvas, row->change, FONT_MUTED, INFINITY));
    }
    columns.value_right = box.right - change_width - COLUMN_GAP;
    double left = box.left + name_width + COLUMN_GAP;
    double right = columns.value_right - value_width - COLUMN_GAP;
    columns.timeline_left = left;
    columns.bar_right = right;
    if (panel->lines.count == 0) {
        columns.timeline_right = left;
        columns.bar_left = left;
    } else if (right - left < LEAST_WIDTH_FOR_BOTH) {
        columns.timeline_right = right;
        columns.bar_left = right;
    } else {
        columns.timeline_right = left + (right - left) * TIMELINE_PART;
        columns.bar_left = columns.timeline_right + COLUMN_GAP;
    }
    return columns;
}

static void draw_timeline(struct canvas *canvas, struct box box, const struct panel *panel,
                          const struct run_row *row, struct level_range levels)
{
    struct panel own = {.thin = true,
                        .lines = {.items = panel->lines.items + row->first_line, .count = row->line_count}};
    struct plot_area area = {
        .canvas = canvas,
        .box = box,
        .from = row->range.from,
        .to = MAXIMUM(row->range.to, row->range.from + 1),
        .low = (double)levels.lowest,
        .high = (double)MAXIMUM(levels.highest, levels.lowest + 1),
    };
    canvas_fill_box(canvas, box, palette_tint(COLOUR_GRID, 0.6));
    contents_draw(&area, &own);
}

static void draw_bar(struct canvas *canvas, struct box box, const struct panel *panel,
                     const struct run_row *row, int64_t longest)
{
    double left = box.left;
    for (size_t i = 0; i < row->part_count; i++) {
        const struct bar_part *part = &panel->bars.parts.items[row->first_part + i];
        double right = left + (double)part->size / (double)longest * box_width(box);
        canvas_fill_box(canvas,
                        (struct box){.left = left, .top = box.top, .right = right, .bottom = box.bottom},
                        part->colour);
        left = right;
    }
}

static int64_t length_of(const struct panel *panel, const struct run_row *row)
{
    int64_t length = 0;
    for (size_t i = 0; i < row->part_count; i++)
        length += panel->bars.parts.items[row->first_part + i].size;
    return length;
}

void rows_draw(struct canvas *canvas, struct box box, const struct panel *panel)
{
    struct columns columns = lay_out(canvas, box, panel);
    struct level_range levels = contents_range(panel);
    int64_t longest = 1;
    ARRAY_EACH (row, panel->rows)
        longest = MAXIMUM(longest, length_of(panel, row));
    double height = box_height(box) / (double)panel->rows.count;
    double half_thickness = fmin(height * HALF_THICKNESS_PART, MOST_HALF_THICKNESS);
    double half_timeline = height * (1 - PART_BETWEEN_TIMELINES) / 2;

    double y = box.top + height / 2;
    ARRAY_EACH (row, panel->rows) {
        canvas_text(canvas, spot_at(box.left, y), row->name, FONT_LABEL, ALIGN_LEFT, columns.name_room);
        struct box timeline = {.left = columns.timeline_left,
                               .top = y - half_timeline,
                               .right = columns.timeline_right,
                               .bottom = y + half_timeline};
        if (box_width(timeline) > 0)
            draw_timeline(canvas, timeline, panel, row, levels);
        struct box bar = {.left = columns.bar_left,
                          .top = y - half_thickness,
                          .right = columns.bar_right,
                          .bottom = y + half_thickness};
        if (box_width(bar) > 0)
            draw_bar(canvas, bar, panel, row, longest);
        struct font change_font = FONT_MUTED;
        if (row->is_alarming)
            change_font.colour = COLOUR_ALARM;
        canvas_text(canvas, spot_at(columns.value_right, y), row->value, FONT_VALUE, ALIGN_RIGHT, INFINITY);
        canvas_text(canvas, spot_at(box.right, y), row->change, change_font, ALIGN_RIGHT, INFINITY);
        y += height;
    }
    /* A line at the first run's length shows at a glance which others are longer. */
    if (columns.bar_right > columns.bar_left) {
        double part = (double)length_of(panel, &panel->rows.items[0]) / (double)longest;
        double x = columns.bar_left + part * (columns.bar_right - columns.bar_left);
        canvas_line(canvas, spot_at(x, box.top), spot_at(x, box.bottom),
                    (struct pen){.colour = COLOUR_MUTED, .width = 0.6});
    }
}
