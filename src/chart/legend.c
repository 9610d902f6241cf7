#include "chart/legend.h"

#include "base/alloc.h"
#include "chart/style.h"

#include <math.h>
#include <stdlib.h>

/* An entry is: swatch, SWATCH_GAP, label, DETAIL_GAP, detail. */
enum { SWATCH_WIDTH = 20, SWATCH_HEIGHT = 10, SWATCH_GAP = 6, DETAIL_GAP = 7, COLUMN_GAP = 16 };

/* Past this many entries, texts are shortened until two columns fit, if the legend is wide enough for two. */
enum { MOST_ENTRIES_IN_ONE_COLUMN = 5, WIDTH_FOR_TWO_COLUMNS = 500 };

/* The most that a detail may take of its entry's room. */
static const double DETAIL_PART = 0.6;

/* These keep rounding from shortening a label that just fits, and from making two columns just too wide. */
static const double LABEL_SLACK = 0.01;
static const double COLUMN_SLACK = 0.1;

struct layout {
    double entry_room; /* the most that one entry may take */
    size_t column_count;
    double *column_widths;
};

/* One entry */

static const char *choose_detail(struct canvas *canvas, const struct legend_entry *entry, double room)
{
    enum { ROOM_FOR_LONG_DETAILS = 350 };
    bool fits = room >= ROOM_FOR_LONG_DETAILS &&
                canvas_measure(canvas, entry->detail, FONT_MUTED, INFINITY) <= room * DETAIL_PART;
    return fits || !entry->short_detail ? entry->detail : entry->short_detail;
}

/* Includes the gap before the detail. */
static double detail_width(struct canvas *canvas, const struct legend_entry *entry, double room)
{
    if (!entry->detail)
        return 0;
    return DETAIL_GAP +
           canvas_measure(canvas, choose_detail(canvas, entry, room), FONT_MUTED, room * DETAIL_PART);
}

/* The label gets what the swatch and the detail leave. */
static double label_room(double room, double detail)
{
    return room - SWATCH_WIDTH - SWATCH_GAP - detail + LABEL_SLACK;
}

static double entry_width(struct canvas *canvas, const struct legend_entry *entry, double room)
{
    double detail = detail_width(canvas, entry, room);
    double label = canvas_measure(canvas, entry->label, FONT_LABEL, label_room(room, detail));
    return SWATCH_WIDTH + SWATCH_GAP + label + detail;
}

/* `at` is the middle of the swatch's left edge. */
static void draw_swatch(struct canvas *canvas, const struct legend_entry *entry, struct spot at)
{
    switch (entry->swatch) {
    case SWATCH_LINE: {
        /* Of three spots, since PLplot gives a line of two round ends, which close the dashes' gaps. */
        const struct spot spots[] = {at, spot_at(at.x + 1, at.y), spot_at(at.x + SWATCH_WIDTH, at.y)};
        canvas_stroke(canvas, spots, COUNT_OF(spots), entry->pen);
        break;
    }
    case SWATCH_AREA: {
        const struct box box = {
            .left = at.x,
            .top = at.y - SWATCH_HEIGHT / 2.0,
            .right = at.x + SWATCH_WIDTH,
            .bottom = at.y + SWATCH_HEIGHT / 2.0,
        };
        canvas_fill_box(canvas, box, entry->pen.colour);
        break;
    }
    case SWATCH_CROSS:
        canvas_cross(canvas, spot_at(at.x + SWATCH_WIDTH / 2.0, at.y), entry->pen.colour);
        break;
    }
}

static void draw_entry(struct canvas *canvas, const struct legend_entry *entry, struct spot at, double room)
{
    double detail = detail_width(canvas, entry, room);
    draw_swatch(canvas, entry, at);
    struct spot text_at = spot_at(at.x + SWATCH_WIDTH + SWATCH_GAP, at.y);
    double label =
        canvas_text(canvas, text_at, entry->label, FONT_LABEL, ALIGN_LEFT, label_room(room, detail));
    if (entry->detail) {
        text_at.x += label + DETAIL_GAP;
        canvas_text(canvas, text_at, choose_detail(canvas, entry, room), FONT_MUTED, ALIGN_LEFT,
                    room * DETAIL_PART);
    }
}

/* The columns */

static double choose_entry_room(size_t entry_count, double width)
{
    if (entry_count > MOST_ENTRIES_IN_ONE_COLUMN && width > WIDTH_FOR_TWO_COLUMNS)
        return (width - COLUMN_GAP) / 2 - COLUMN_SLACK;
    return width;
}

/* Deals the entries into `column_count` columns, each as wide as its widest entry. */
static void deal_into_columns(struct layout *layout, size_t column_count, const double *entry_widths,
                              size_t entry_count)
{
    layout->column_count = column_count;
    for (size_t column = 0; column < column_count; column++) {
        double widest = 0;
        for (size_t i = column; i < entry_count; i += column_count)
            widest = MAXIMUM(widest, entry_widths[i]);
        layout->column_widths[column] = widest;
    }
}

static double layout_width(const struct layout *layout)
{
    double width = COLUMN_GAP * (double)(layout->column_count - 1);
    for (size_t column = 0; column < layout->column_count; column++)
        width += layout->column_widths[column];
    return width;
}

static double layout_height(const struct layout *layout, size_t entry_count)
{
    size_t rows = (entry_count + layout->column_count - 1) / layout->column_count;
    return (double)rows * LINE_HEIGHT;
}

/* There must be an entry. The caller frees `column_widths`. */
static struct layout lay_out(struct canvas *canvas, const legend *entries, double width)
{
    size_t count = entries->count;
    struct layout layout = {
        .entry_room = choose_entry_room(count, width),
        .column_widths = alloc_zeroed(count, sizeof(double)),
    };
    double *entry_widths = alloc_zeroed(count, sizeof *entry_widths);
    for (size_t i = 0; i < count; i++)
        entry_widths[i] = entry_width(canvas, &entries->items[i], layout.entry_room);

    deal_into_columns(&layout, count, entry_widths, count);
    while (layout.column_count > 1 && layout_width(&layout) > width)
        deal_into_columns(&layout, layout.column_count - 1, entry_widths, count);
    free(entry_widths);
    return layout;
}

double legend_height(struct canvas *canvas, const legend *entries, double width)
{
    if (entries->count == 0)
        return 0;
    struct layout layout = lay_out(canvas, entries, width);
    double height = layout_height(&layout, entries->count);
    free(layout.column_widths);
    return height;
}

double legend_draw(struct canvas *canvas, const legend *entries, struct spot top_left, double width)
{
    if (entries->count == 0)
        return 0;
    struct layout layout = lay_out(canvas, entries, width);
    struct spot at = spot_at(top_left.x, top_left.y + LINE_HEIGHT / 2.0);
    for (size_t i = 0; i < entries->count; i++) {
        draw_entry(canvas, &entries->items[i], at, layout.entry_room);
        size_t column = i % layout.column_count;
        if (column + 1 < layout.column_count)
            at.x = at.x + layout.column_widths[column] + COLUMN_GAP;
        else
            at = spot_at(top_left.x, at.y + LINE_HEIGHT);
    }
    double height = layout_height(&layout, entries->count);
    free(layout.column_widths);
    return height;
}
