/* style.h - the look that all charts share: colours, fonts, the heading, legends and round ticks. */
#ifndef TRACEPEAK_CHART_STYLE_H
#define TRACEPEAK_CHART_STYLE_H

#include "chart/canvas.h"

enum { MARGIN = 22, LINE_HEIGHT = 16 };

#define FONT_LABEL ((struct font){10.5, COLOUR_INK, false})
#define FONT_MUTED ((struct font){10.5, COLOUR_MUTED, false})
#define FONT_STRONG ((struct font){12.5, COLOUR_INK, true})

/* Returns the height at which the chart can start. */
double style_heading(struct canvas *canvas, struct heading heading);

/* Lays the entries out in columns from the box's top, and returns their height. */
double style_legend(struct canvas *canvas, const legend *entries, struct box box, bool draw);
void style_cross(struct canvas *canvas, struct spot at, uint32_t colour);

#endif
