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

static bool has_title(const struct heading *heading)
{
    return heading->title[0] != '\0';
}

double heading_height(const struct heading *heading)
{
    double height = has_title(heading) ? TITLE_Y + GAP_BELOW_TITLE + LINE_HEIGHT : LINE_HEIGHT / 2.0;
    if (has_title(heading) && heading->subtitle)
        height += LINE_HEIGHT;
    return heading->warning ? height + LINE_HEIGHT : height;
}

double heading_draw(struct canvas *canvas, const struct heading *heading)
{
    double y = heading_height(heading);
    if (has_title(heading))
        draw_line_of_text(canvas, TITLE_Y, heading->title, FONT_TITLE);
    if (has_title(heading) && heading->subtitle)
        draw_line_of_text(canvas, TITLE_Y + GAP_BELOW_TITLE + LINE_HEIGHT, heading->subtitle, FONT_MUTED);
    if (heading->warning)
        draw_line_of_text(canvas, y - LINE_HEIGHT, heading->warning, FONT_WARNING);
    return y;
}
