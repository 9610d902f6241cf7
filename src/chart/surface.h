/* surface.h - the cairo surface that PLplot draws on, and its bytes as PNG, SVG or PDF.
 * The bytes go to memory, so files and their errors stay with the caller. */
#ifndef TRACEPEAK_CHART_SURFACE_H
#define TRACEPEAK_CHART_SURFACE_H

#include "base/buffer.h"
#include "base/error.h"
#include "chart/picture.h"

#include <cairo.h>

/* `out` must outlive the surface, which the caller destroys. */
cairo_surface_t *surface_open(const struct picture *picture, struct buffer *out);
bool surface_finish(cairo_surface_t *surface, const struct picture *picture, struct buffer *out,
                    struct error *error);

#endif
