/* style.h - the look that all charts share: colours, fonts, the heading, legends and round ticks. */
#ifndef TRACEPEAK_CHART_STYLE_H
#define TRACEPEAK_CHART_STYLE_H

#include "chart/canvas.h"

enum {
    COLOUR_PAPER = 0xffffff,
    COLOUR_INK = 0x1f2328,
    COLOUR_MUTED = 0x59636e,
    COLOUR_FRAME = 0x8c959f,
    COLOUR_GRID = 0xe4e7eb,
    COLOUR_NEUTRAL = 0xb8bec6,
    COLOUR_ALARM = 0xb3001b,
};

enum { MARGIN = 22, LINE_HEIGHT = 16, PALETTE_SIZE = 8 };

#define FONT_LABEL ((struct font){10.5, COLOUR_INK, false})
#define FONT_MUTED ((struct font){10.5, COLOUR_MUTED, false})
#define FONT_STRONG ((struct font){12.5, COLOUR_INK, true})

/* Colours that colour-blind readers can tell apart. */
uint32_t style_colour(size_t index);
/* Towards white: 0 leaves the colour, 1 is white. */
uint32_t style_tint(uint32_t colour, double amount);

/* The subtitle and the warning may be NULL. */
struct heading {
    const char *title, *subtitle, *warning;
};

/* Returns the height at which the chart can start. */
double style_heading(struct canvas *canvas, struct heading heading);

enum swatch { SWATCH_LINE, SWATCH_AREA, SWATCH_CROSS };

struct legend_entry {
    enum swatch swatch;
    struct pen pen;
    const char *label, *detail; /* `detail` may be NULL */
};

typedef ARRAY(struct legend_entry) legend;

/* Lays the entries out in columns from the box's top, and returns their height. */
double style_legend(struct canvas *canvas, const legend *entries, struct box box, bool draw);
void style_cross(struct canvas *canvas, struct spot at, uint32_t colour);

enum quantity { QUANTITY_BYTES, QUANTITY_TIME, QUANTITY_COUNT };

/* Tick i, from `first` to `last`, stands at i times `step`. */
struct ticks {
    double step, unit;
    long first, last;
    int decimals;
    const char *unit_name;
};

/* About `wanted` round ticks between the two values. */
struct ticks style_ticks(enum quantity quantity, double from, double to, double wanted);
void style_tick_label(const struct ticks *ticks, long index, char label[static 32]);

#endif
