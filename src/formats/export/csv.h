/* csv.h - writes a run's allocations and frees as CSV, a row for each. One sweep; memory stays flat. */
#ifndef TRACEPEAK_FORMATS_EXPORT_CSV_H
#define TRACEPEAK_FORMATS_EXPORT_CSV_H

#include "formats/export/export.h"
#include "model/wants.h"

/* The trace must have been read with these wants. */
enum { EXPORT_CSV_WANTS = WANT_MEMORY | WANT_BLOCKS };

/* Writes the events within the window. Times are nanoseconds since time zero, and a figure that the trace
 * does not give is left empty. An incomplete trace gets a last column that says so. */
void export_csv(const struct export_request *request);

#endif
