#include "chart/panel/bars.h"

#include "base/units.h"
#include "chart/style.h"

#include <math.h>
#include <stdlib.h>

enum { ROW_HEIGHT = 14, BAR_HEIGHT = 10, WIDEST_SPACE = 3 };

/* The most of all rows that the spaces between bars may take. */
static const double PART_FOR_SPACES = 0.15;

/* By so much the scale is coarsened until the bars fit. */
static const double SCALE_STEP = 1.02;

/* Places are points along the rows, as if those were laid end to end. */
struct flow {
    double row_width;
    double bytes_per_point;
    double space;
};

static double start_of_next_row(const struct flow *flow, double place)
{
    return ceil(place / flow->row_width) * flow->row_width;
}

/* Gives the bar's start, and moves `place` past it. */
static double place_bar(const struct flow *flow, const struct bar *bar, double *place)
{
    double length = (double)bar->size / flow->bytes_per_point;
    double start = *place;
    if (start + length > start_of_next_row(flow, start))
        start = start_of_next_row(flow, start);
    *place = MINIMUM(start + length + flow->space, start_of_next_row(flow, start + length));
    if (bar->ends_row)
        *place = start_of_next_row(flow, *place);
    return start;
}

static double length_of_all(const struct flow *flow, const struct bars *bars)
{
    double place = 0;
    ARRAY_EACH (bar, bars->list)
        place_bar(flow, bar, &place);
    return place;
}

/* There must be a bar, and two rows or more. */
static struct flow fit(const struct bars *bars, double row_width, double row_count)
{
    double room = row_width * row_count;
    double bytes = 1;
    ARRAY_EACH (bar, bars->list)
        bytes += (double)bar->size;
    struct flow flow = {
        .row_width = row_width,
        .bytes_per_point = bytes / room,
        .space = MINIMUM(WIDEST_SPACE, room * PART_FOR_SPACES / (double)bars->list.count),
    };
    while (length_of_all(&flow, bars) > room)
        flow.bytes_per_point *= SCALE_STEP;
    return flow;
}

static void fill_between(struct canvas *canvas, struct box box, const struct flow *flow, double from,
                         double to, uint32_t colour)
{
    for (long row = (long)(from / flow->row_width); (double)row * flow->row_width < to; row++) {
        double row_start = (double)row * flow->row_width;
        struct box piece = {
            .left = box.left + MAXIMUM(from - row_start, 0),
            .top = box.top + (double)row * ROW_HEIGHT,
            .right = box.left + MINIMUM(to - row_start, flow->row_width),
        };
        piece.bottom = piece.top + BAR_HEIGHT;
        /* Rounding can leave a bar that starts a row just short of it. */
        if (box_width(piece) > 1e-6)
            canvas_fill_box(canvas, piece, colour);
    }
}

void bars_draw(struct canvas *canvas, struct box box, const struct bars *bars)
{
    if (bars->list.count == 0)
        return;
    double row_count = MAXIMUM(floor((box_height(box) - LINE_HEIGHT) / ROW_HEIGHT), 2);
    struct flow flow = fit(bars, floor(box_width(box)), row_count);
    double place = 0;
    ARRAY_EACH (bar, bars->list) {
        double from = place_bar(&flow, bar, &place);
        for (size_t i = 0; i < bar->part_count; i++) {
            const struct bar_part *part = &bars->parts.items[bar->first_part + i];
            double to = from + (double)part->size / flow.bytes_per_point;
            fill_between(canvas, box, &flow, from, to, part->colour);
            from = to;
        }
    }

    char *scale =
        alloc_printf("A full row is %s.", units_bytes((int64_t)(flow.bytes_per_point * flow.row_width)).text);
    double bottom = box.top + ceil(place / flow.row_width) * ROW_HEIGHT;
    canvas_text(canvas, spot_at(box.left, bottom + LINE_HEIGHT / 2.0), scale, FONT_MUTED, ALIGN_LEFT,
                box_width(box));
    free(scale);
}
