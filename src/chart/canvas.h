/* canvas.h - lines, areas and text through PLplot, in points from the top left corner.
 * PLplot's state is global: one canvas at a time, and always on the same thread. */
#ifndef TRACEPEAK_CHART_CANVAS_H
#define TRACEPEAK_CHART_CANVAS_H

#include "base/buffer.h"
#include "base/error.h"
#include "chart/figure.h"
#include "chart/picture.h"

#include <stdint.h>

struct spot {
    double x, y;
};

typedef ARRAY(struct spot) spot_list;

struct box {
    double left, top, right, bottom;
};

struct font {
    double size;
    uint32_t colour;
    bool bold;
};

enum align { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT, ALIGN_UPRIGHT /* centred, reading upwards */ };

/* The font libraries do not survive a failed allocation, so drawing starts only with this much to spare. */
enum { CANVAS_HEADROOM = 48 << 20 };

struct canvas;

/* Loads the fonts, which takes longer than drawing. Optional: call it while other threads read. */
void canvas_warm_up(void);
/* A white page. NULL on failure. */
struct canvas *canvas_open(const struct picture *picture, struct error *error);
/* Gives the file's bytes, and frees the canvas in any case. */
bool canvas_close(struct canvas *canvas, struct buffer *bytes, struct error *error);

struct box canvas_page(const struct canvas *canvas);
/* The width of a pixel at the picture's dpi. */
double canvas_pixel(const struct canvas *canvas);

void canvas_stroke(struct canvas *canvas, const struct spot *spots, size_t count, struct pen pen);
void canvas_line(struct canvas *canvas, struct spot from, struct spot to, struct pen pen);
void canvas_fill(struct canvas *canvas, const struct spot *spots, size_t count, uint32_t colour);
void canvas_fill_box(struct canvas *canvas, struct box box, uint32_t colour);
/* Angles are turns, clockwise from the top. */
void canvas_fill_sector(struct canvas *canvas, struct spot centre, double radius, double from, double to,
                        uint32_t colour);

/* Any bytes will do as text. It is drawn with its middle at the spot's height, and shortened to `room`.
 * Both return the width that it takes. */
double canvas_measure(struct canvas *canvas, const char *text, struct font font, double room);
double canvas_text(struct canvas *canvas, struct spot at, const char *text, struct font font,
                   enum align align, double room);

#endif
