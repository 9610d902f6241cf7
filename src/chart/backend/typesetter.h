/* typesetter.h - makes any bytes into a line of text that can be drawn in a given width.
 * PLplot cannot measure text, so this asks Pango, which PLplot draws it with. The first use of a font loads
 * it, which takes longer than drawing a picture. */
#ifndef TRACEPEAK_CHART_BACKEND_TYPESETTER_H
#define TRACEPEAK_CHART_BACKEND_TYPESETTER_H

#include "chart/style.h"

#include <cairo.h>

struct typesetter;

struct fitted_text {
    const char *text; /* printable UTF-8, valid until the typesetter's next call */
    double width;     /* points */
};

/* Measures text as it would be drawn on a surface's context. Never NULL. */
struct typesetter *typesetter_new(cairo_t *cairo);

/* Replaces what cannot be drawn, and drops the text's middle until it is at most `room` points wide.
 * A few characters always stay, so in very little room the result is wider than that. */
struct fitted_text typesetter_fit(struct typesetter *typesetter, const char *text, struct font font,
                                  double room);

/* Accepts NULL. */
void typesetter_free(struct typesetter *typesetter);

#endif
