/* png_encoder.h - a cairo image as the bytes of a PNG file. It takes about 5 ms at the default size. */
#ifndef TRACEPEAK_CHART_BACKEND_PNG_ENCODER_H
#define TRACEPEAK_CHART_BACKEND_PNG_ENCODER_H

#include "base/buffer.h"

#include <cairo.h>

/* Appends the file to `out`. `image` is an image surface in CAIRO_FORMAT_RGB24 with no error, and `dpi` is
 * recorded so that the picture prints at its size. It fails only through alloc_fail. */
void png_encoder_write(cairo_surface_t *image, int dpi, struct buffer *out);

#endif
