/* driver.h - starts and stops PLplot on a cairo context, and keeps it from printing, prompting or exiting.
 * PLplot's state is global: it runs once at a time, and always on the same thread. */
#ifndef TRACEPEAK_CHART_BACKEND_DRIVER_H
#define TRACEPEAK_CHART_BACKEND_DRIVER_H

#include "base/error.h"
#include "chart/geometry.h"

#include <cairo.h>
#include <stdbool.h>

/* Makes PLplot's functions draw on a surface's context, in the coordinates of geometry.h. `bounds` is the
 * whole picture. Returns false and fills `error` if PLplot lacks its driver for cairo or cannot start it. */
bool driver_start(cairo_t *cairo, struct box bounds, struct error *error);

/* Follows a successful driver_start, with the same context. Returns false and fills `error` if PLplot or
 * cairo failed at anything that was drawn in between. */
bool driver_stop(cairo_t *cairo, struct error *error);

#endif
