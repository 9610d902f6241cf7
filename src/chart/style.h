/* style.h - the look that all figures share: margins, fonts and pens. Lengths are points. */
#ifndef TRACEPEAK_CHART_STYLE_H
#define TRACEPEAK_CHART_STYLE_H

#include "chart/figure.h"
#include "chart/palette.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    MARGIN = 22,       /* around the picture */
    LINE_HEIGHT = 16,  /* of a line of text */
    TICK_SPACING = 70, /* the least that is wanted between the ticks of a horizontal axis */
};

struct font {
    double size;
    uint32_t colour;
    bool bold;
};

#define FONT_LABEL ((struct font){.size = 10.5, .colour = COLOUR_INK})
#define FONT_MUTED ((struct font){.size = 10.5, .colour = COLOUR_MUTED})
#define FONT_SMALL ((struct font){.size = 9, .colour = COLOUR_MUTED})
#define FONT_STRONG ((struct font){.size = 12.5, .colour = COLOUR_INK, .bold = true})

#define PEN_GRID ((struct pen){.colour = COLOUR_GRID, .width = 0.6})

/* The pen for the grid line at a tick of an axis of sizes or times. The line at 0 stands out. */
static inline struct pen style_grid_pen(long tick_number)
{
    struct pen pen = PEN_GRID;
    if (tick_number == 0)
        pen.colour = COLOUR_FRAME;
    return pen;
}

#endif
