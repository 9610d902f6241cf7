/* timeline.h - draws a timeline: its heading, and its panels above one another.
 * The cost follows the size of the picture, not of the traces. One picture at a time: see canvas.h. */
#ifndef TRACEPEAK_CHART_TIMELINE_H
#define TRACEPEAK_CHART_TIMELINE_H

#include "base/buffer.h"
#include "base/error.h"
#include "chart/figure.h"
#include "chart/picture.h"

#include <stdbool.h>

/* Appends the picture's file to `bytes`. Returns false and fills `error` if the picture is too low for the
 * panels or the libraries cannot draw it; whatever was appended is then of no use. */
bool timeline_draw(const struct timeline *figure, struct picture picture, struct buffer *bytes,
                   struct error *error);

#endif
