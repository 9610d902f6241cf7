#include "chart/heading.h"

#include "chart/geometry.h"
#include "chart/palette.h"
#include "chart/style.h"

enum { TITLE_Y = MARGIN + 6, GAP_BELOW_TITLE = 5 };

#define FONT_TITLE ((struct font){.size = 17, .colour = COLOUR_INK, .bold = true})
#define FONT_WARNING ((struct font){.size = 10.5, .colour = COLOUR_ALARM, .bold = true})

static void draw_line_of_text(struct canvas *canvas, double y, const char *text, struct font font)
{
    double room = box_width(canvas_bounds(canvas)) - 2 * MARGIN;
    canvas_text(canvas, spot_at(MARGIN, y), text, font, ALIGN_LEFT, room);
}

double heading_draw(struct canvas *canvas, const struct heading *heading)
{
    draw_line_of_text(canvas, TITLE_Y, heading->title, FONT_TITLE);
    double y = TITLE_Y + GAP_BELOW_TITLE + LINE_HEIGHT;
    if (heading->subtitle) {
        draw_line_of_text(canvas, y, heading->subtitle, FONT_MUTED);
        y += LINE_HEIGHT;
    }
    if (heading->warning) {
        draw_line_of_text(canvas, y, heading->warning, FONT_WARNING);
        y += LINE_HEIGHT;
    }
    return y;
}
