/* writer.h - writes records as a Chrome trace, an event to a line, in a form that reads back with the same
 * figures. Memory stays flat if the caller drains the sink. Times are nanoseconds on the trace's clock. */
#ifndef TRACEPEAK_FORMATS_EXPORT_WRITER_H
#define TRACEPEAK_FORMATS_EXPORT_WRITER_H

#include "formats/export/request.h"
#include "formats/export/sink.h"
#include "model/levels.h"
#include "store/record.h"
#include "json/writer.h"

#include <stddef.h>
#include <stdint.h>

/* It must not be moved while it is open. */
struct trace_writer {
    const struct trace *trace;
    struct export_sink sink;
    struct json_writer *json; /* appends to the sink's text, and stands in the array of events */
};

/* Writes all that comes before the first event: the export's mark and the trace's header. `has_all_devices`
 * says whether events will be written for devices that are not chosen too. Returns false and fills `error` if
 * a store fails, and the writer is then not open. */
bool trace_writer_open(struct trace_writer *writer, const struct export_request *request,
                       bool has_all_devices, struct error *error);

/* The events that name the processes and threads for a viewer, if the trace was read with WANT_THREAD_NAMES.
 */
void trace_writer_add_thread_names(struct trace_writer *writer);

/* Writes all that comes after the last event, and frees what the writer holds. */
void trace_writer_close(struct trace_writer *writer);

/* A span as one X event, or one end of a joined pair as a B or an E event. */
void trace_writer_add_span(struct trace_writer *writer, const struct record *span);
void trace_writer_add_span_start(struct trace_writer *writer, const struct record *span);
void trace_writer_add_span_end(struct trace_writer *writer, const struct record *span);

/* An allocation, a free or a failed request, from a trace that was read with WANT_BLOCKS. */
void trace_writer_add_memory_event(struct trace_writer *writer, const struct record *event);

/* A sample of the counter that a viewer draws for the device with that number; likewise. `cause` is the
 * thread of the event that set the level, or NAME_NONE. */
void trace_writer_add_counter(struct trace_writer *writer, size_t device, int64_t time, struct level level,
                              uint32_t cause);

#endif
