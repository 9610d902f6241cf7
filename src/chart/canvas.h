/* canvas.h - lines, areas and text through PLplot, in the coordinates of geometry.h.
 * PLplot's state is global: one canvas at a time, and everything here always on the same thread.
 * Drawing reports no failure until canvas_close. If memory runs out, alloc_fail ends the program.
 * Pango keeps threads of its own, so a process that has called anything here must not fork and then draw. */
#ifndef TRACEPEAK_CHART_CANVAS_H
#define TRACEPEAK_CHART_CANVAS_H

#include "base/buffer.h"
#include "base/error.h"
#include "chart/figure.h"
#include "chart/geometry.h"
#include "chart/picture.h"
#include "chart/style.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where a text stands in relation to its spot. */
enum align {
    ALIGN_LEFT, /* it starts there */
    ALIGN_CENTRE,
    ALIGN_RIGHT,   /* it ends there */
    ALIGN_UPRIGHT, /* centred, reading upwards */
};

struct canvas;

/* Loads the picture's fonts, which takes longer than drawing. Optional: call it while other threads read, and
 * not while a canvas is open. */
void canvas_warm_up(struct picture picture);

/* A white canvas of the picture's size, whose height must not be 0. Returns NULL and fills `error` if the
 * libraries cannot make one. */
struct canvas *canvas_open(const struct picture *picture, struct error *error);

/* Appends the picture's file to `bytes`, or returns false and fills `error` if anything could not be drawn.
 * Frees the canvas in either case. */
bool canvas_close(struct canvas *canvas, struct buffer *bytes, struct error *error);

/* The whole picture; its left and top are 0. */
struct box canvas_bounds(const struct canvas *canvas);

/* The width of a pixel at the picture's dpi, in points. */
double canvas_pixel(const struct canvas *canvas);

/* Draws a line through the spots; nothing if there are fewer than two. */
void canvas_stroke(struct canvas *canvas, const struct spot *spots, size_t count, struct pen pen);

/* Draws one straight line, with round ends. */
void canvas_line(struct canvas *canvas, struct spot from, struct spot to, struct pen pen);

/* Draws a small X with a white rim, so that it shows on top of lines. */
void canvas_cross(struct canvas *canvas, struct spot centre, uint32_t colour);

/* Fills the polygon with these corners; nothing if there are fewer than three. */
void canvas_fill(struct canvas *canvas, const struct spot *spots, size_t count, uint32_t colour);
/* The same for an area whose sides are all level or upright. */
void canvas_fill_ledges(struct canvas *canvas, const struct spot *spots, size_t count, uint32_t colour);

/* Fills a rectangle. */
void canvas_fill_box(struct canvas *canvas, struct box box, uint32_t colour);

/* Fills a slice of a circle. The angles are turns, as for spot_on_circle: 0 to 1 fills all of it. */
void canvas_fill_sector(struct canvas *canvas, struct spot centre, double radius, double from, double to,
                        uint32_t colour);

/* The width that canvas_text would give the text. */
double canvas_measure(struct canvas *canvas, const char *text, struct font font, double room);

/* Draws any bytes as one line of text, with its middle at the spot's height, and returns its width.
 * It is shortened to be at most `room` wide, which may be INFINITY. */
double canvas_text(struct canvas *canvas, struct spot at, const char *text, struct font font,
                   enum align align, double room);

#endif
