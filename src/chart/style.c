#include "chart/style.h"

#include "base/units.h"

#include <math.h>
#include <stdio.h>

enum { SWATCH_WIDTH = 20, SWATCH_GAP = 6, DETAIL_GAP = 7, ENTRY_GAP = 20 };

double style_heading(struct canvas *canvas, struct heading heading)
{
    double room = canvas_page(canvas).right - 2 * MARGIN, y = MARGIN + 6;
    canvas_text(canvas, (struct spot){MARGIN, y}, heading.title, (struct font){17, COLOUR_INK, true},
                ALIGN_LEFT, room);
    y += 5;
    if (heading.subtitle)
        canvas_text(canvas, (struct spot){MARGIN, y += LINE_HEIGHT}, heading.subtitle, FONT_MUTED, ALIGN_LEFT,
                    room);
    if (heading.warning)
        canvas_text(canvas, (struct spot){MARGIN, y += LINE_HEIGHT}, heading.warning,
                    (struct font){10.5, COLOUR_ALARM, true}, ALIGN_LEFT, room);
    return y + LINE_HEIGHT;
}

void style_cross(struct canvas *canvas, struct spot at, uint32_t colour)
{
    const double arm = 4;
    const struct pen pens[] = {{COLOUR_PAPER, 4.5, DASH_SOLID}, {colour, 2.2, DASH_SOLID}};
    for (size_t i = 0; i < COUNT_OF(pens); i++) {
        canvas_line(canvas, (struct spot){at.x - arm, at.y - arm}, (struct spot){at.x + arm, at.y + arm},
                    pens[i]);
        canvas_line(canvas, (struct spot){at.x - arm, at.y + arm}, (struct spot){at.x + arm, at.y - arm},
                    pens[i]);
    }
}

/* Returns the entry's width. */
static double put_entry(struct canvas *canvas, const struct legend_entry *entry, struct spot at, double room,
                        bool draw)
{
    double detail =
        entry->detail ? DETAIL_GAP + canvas_measure(canvas, entry->detail, FONT_MUTED, room * 0.6) : 0;
    double label_room = room - SWATCH_WIDTH - SWATCH_GAP - detail + 0.01;
    struct spot text = {at.x + SWATCH_WIDTH + SWATCH_GAP, at.y};
    if (!draw)
        return SWATCH_WIDTH + SWATCH_GAP + canvas_measure(canvas, entry->label, FONT_LABEL, label_room) +
               detail;
    if (entry->swatch == SWATCH_AREA)
        canvas_fill_box(canvas, (struct box){at.x, at.y - 5, at.x + SWATCH_WIDTH, at.y + 5},
                        entry->pen.colour);
    else if (entry->swatch == SWATCH_CROSS)
        style_cross(canvas, (struct spot){at.x + SWATCH_WIDTH / 2.0, at.y}, entry->pen.colour);
    else
        /* Of three points, since PLplot gives a single segment round ends, which close the dashes' gaps. */
        canvas_stroke(canvas, (struct spot[]){at, {at.x + 1, at.y}, {at.x + SWATCH_WIDTH, at.y}}, 3,
                      entry->pen);
    text.x += canvas_text(canvas, text, entry->label, FONT_LABEL, ALIGN_LEFT, label_room) + DETAIL_GAP;
    if (entry->detail)
        canvas_text(canvas, text, entry->detail, FONT_MUTED, ALIGN_LEFT, room * 0.6);
    return 0;
}

/* The width of each column if the entries stand in that many, and their sum with the gaps. */
static double column_widths(const double *widths, size_t count, size_t columns, double *result)
{
    double total = ENTRY_GAP * (double)(columns - 1);
    for (size_t column = 0; column < columns; column++) {
        result[column] = 0;
        for (size_t i = column; i < count; i += columns)
            result[column] = MAXIMUM(result[column], widths[i]);
        total += result[column];
    }
    return total;
}

double style_legend(struct canvas *canvas, const legend *entries, struct box box, bool draw)
{
    enum { MOST_ROWS_OF_ONE = 5 };
    size_t count = entries->count, columns = count;
    if (!count)
        return 0;
    double width = box.right - box.left,
           room = count > MOST_ROWS_OF_ONE && width > 500 ? (width - ENTRY_GAP) / 2 - 0.1 : width;
    double *widths = alloc_zeroed(2 * count, sizeof *widths), *by_column = widths + count;
    for (size_t i = 0; i < count; i++)
        widths[i] = put_entry(canvas, &entries->items[i], (struct spot){0, 0}, room, false);
    while (column_widths(widths, count, columns, by_column) > width && columns > 1)
        columns--;
    struct spot at = {box.left, box.top + LINE_HEIGHT / 2.0};
    for (size_t i = 0; draw && i < count; i++) {
        put_entry(canvas, &entries->items[i], at, room, true);
        at = (i + 1) % columns ? (struct spot){at.x + by_column[i % columns] + ENTRY_GAP, at.y}
                               : (struct spot){box.left, at.y + LINE_HEIGHT};
    }
    free(widths);
    return ceil((double)count / (double)columns) * LINE_HEIGHT;
}
