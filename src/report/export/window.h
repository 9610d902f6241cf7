/* window.h - writes a stretch of a Chrome trace with all that its events say, for which it reads the file a
 * second time. Memory follows the number of B/E pairs that cross the stretch's ends. */
#ifndef TRACEPEAK_REPORT_EXPORT_WINDOW_H
#define TRACEPEAK_REPORT_EXPORT_WINDOW_H

#include "base/error.h"
#include "input/source.h"
#include "model/wants.h"
#include "read/options.h"
#include "report/export/request.h"

#include <stdbool.h>

/* What the trace must have been read with. */
enum { EXPORT_WINDOW_WANTS = WANT_MEMORY | WANT_BLOCKS | WANT_HEADER | WANT_PAIRS };

/* Writes the header, every event that overlaps the window, and a counter for each device. `source` and
 * `options` are those that the trace was read with, and the source must be rewindable. Returns false and
 * fills `error` if it cannot be read or has changed, and may do so if a write fails. */
bool export_window(const struct export_request *request, struct source *source,
                   const struct read_options *options, struct error *error);

#endif
