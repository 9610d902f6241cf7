/* memory.h - writes the memory of a run into an exported trace. One sweep; memory stays flat. */
#ifndef TRACEPEAK_FORMATS_EXPORT_MEMORY_H
#define TRACEPEAK_FORMATS_EXPORT_MEMORY_H

#include "formats/export/request.h"
#include "formats/export/writer.h"

enum export_memory_detail {
    EXPORT_COUNTERS_ONLY,
    EXPORT_COUNTERS_AND_EVENTS,
};

/* Writes a counter's sample for each change of a chosen device's level within the window, and one where the
 * window starts if that is in mid-run. It stops early if a write fails. */
void export_memory(struct trace_writer *writer, const struct export_request *request,
                   enum export_memory_detail detail);

#endif
