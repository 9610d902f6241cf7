/* trace_writer.h - writes records as a Chrome trace that reads back with the same figures, one event to a
 * line. Memory stays flat if the caller drains the sink. Times are nanoseconds on the trace's clock. */
#ifndef TRACEPEAK_FORMATS_EXPORT_TRACE_WRITER_H
#define TRACEPEAK_FORMATS_EXPORT_TRACE_WRITER_H

#include "base/error.h"
#include "formats/chrome/export_info.h"
#include "formats/export/event_text.h"
#include "formats/export/export.h"
#include "model/forward_passes.h"
#include "model/levels.h"
#include "model/wants.h"
#include "store/record.h"
#include "json/writer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The levels that a window starts from. The window's events do not give them for a device that is idle in it,
 * or whose levels are a sum. Finding them takes one sweep up to the window, and a copy of each process if the
 * trace has several. */

/* Whether the CPU's levels in the window rest on cycles before it, and so read back differently. */
bool export_loses_correction(const struct export_request *request);

/* Writing single events */

/* A writer must not be moved while it is open. */
struct trace_writer {
    const struct trace *trace;
    struct export_sink sink;
    struct json_writer *json; /* appends to the sink's text, and stands in the array of events */
    struct event_text event;
};

/* Writes all that comes before the first event: the "tracepeak" member and the trace's header.
 * `has_all_devices` says whether events will also be written for devices that are not chosen. Returns false
 * and fills `error` if a store fails, and the writer is then not open. */
bool trace_writer_open(struct trace_writer *writer, const struct export_request *request,
                       bool has_all_devices, struct error *error);

/* Writes all that comes after the last event, and frees what the writer holds. */
void trace_writer_close(struct trace_writer *writer);

/* A span as one X event, or one end of a joined pair as a B or an E event. */
void trace_writer_add_span(struct trace_writer *writer, const struct record *span);
void trace_writer_add_span_start(struct trace_writer *writer, const struct record *span);
void trace_writer_add_span_end(struct trace_writer *writer, const struct record *span);

/* The memory of the window */

enum export_memory_detail {
    EXPORT_COUNTERS_ONLY,
    EXPORT_COUNTERS_AND_EVENTS,
};

/* Writes a counter's sample for each change of a chosen device's level within the window, and one where the
 * window starts if that is in mid-run. It stops early if a write fails. */
void trace_writer_add_memory(struct trace_writer *writer, const struct export_request *request,
                             enum export_memory_detail detail);

/* The small trace, which is written from the records alone */

/* The trace must have been read with these wants. */
enum {
    EXPORT_SLIM_WANTS =
        WANT_MEMORY | WANT_BLOCKS | WANT_HEADER | WANT_THREAD_NAMES | FORWARD_PASS_WANTS | WANT_GPU
};

/* Writes the header, the steps and phases, the forward passes, the memory events, and a counter for each
 * device. The nodes of a backward pass become one span wherever no memory event lies between them. Returns
 * false and fills `error` if a store fails. */
bool export_slim_trace(const struct export_request *request, struct error *error);

#endif
