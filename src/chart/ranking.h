/* ranking.h - draws ranked times as horizontal bars or as a pie.
 * The cost follows the size of the picture and the number of items. One picture at a time: see canvas.h. */
#ifndef TRACEPEAK_CHART_RANKING_H
#define TRACEPEAK_CHART_RANKING_H

#include "base/buffer.h"
#include "base/error.h"
#include "chart/figure.h"
#include "chart/picture.h"

#include <stdbool.h>

/* Appends the file of a picture with a bar for each item to `bytes`. Returns false and fills `error` if the
 * picture is too low for the bars or the libraries cannot draw it; what was appended is then of no use. */
bool ranking_draw_bars(const struct ranking *ranking, struct picture picture, struct buffer *bytes,
                       struct error *error);

/* Appends the file of a pie and its legend to `bytes`; groups are ignored. Returns false and fills `error` if
 * the libraries cannot draw it. */
bool ranking_draw_pie(const struct ranking *ranking, struct picture picture, struct buffer *bytes,
                      struct error *error);

#endif
