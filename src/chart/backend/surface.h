/* surface.h - the cairo surface that PLplot draws on, and its bytes as PNG, SVG or PDF.
 * The bytes go to memory, so files and their errors stay with the caller. A PNG takes four bytes a pixel. */
#ifndef TRACEPEAK_CHART_BACKEND_SURFACE_H
#define TRACEPEAK_CHART_BACKEND_SURFACE_H

#include "base/buffer.h"
#include "base/error.h"
#include "chart/picture.h"

#include <cairo.h>
#include <stdbool.h>

/* The scale of a surface's coordinates. PLplot outlines every area with a line one unit wide, so the units
 * are made fine. */
enum { SURFACE_UNITS_PER_POINT = 8 };

struct surface;

/* A white surface of the picture's size, whose height must not be 0. Never NULL: surface_check says whether
 * it is of use. */
struct surface *surface_new(const struct picture *picture);

/* Returns false and fills `error` if cairo could not make the surface, as when it is too large. */
bool surface_check(const struct surface *surface, struct error *error);

/* The context to draw with, which lives as long as the surface. */
cairo_t *surface_cairo(const struct surface *surface);

/* Ends the drawing and appends the picture's file to `out`. Returns false and fills `error`, with nothing
 * appended, if cairo could not complete it. */
bool surface_finish(struct surface *surface, struct buffer *out, struct error *error);

/* Frees the surface, finished or not. */
void surface_free(struct surface *surface);

#endif
