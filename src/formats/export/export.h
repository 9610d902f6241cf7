/* export.h - what all forms of export share: the request, and the buffered output. */
#ifndef TRACEPEAK_FORMATS_EXPORT_EXPORT_H
#define TRACEPEAK_FORMATS_EXPORT_EXPORT_H

#include "base/buffer.h"
#include "base/deflate.h"
#include "base/outfile.h"
#include "model/trace.h"
#include "model/window.h"

#include <stdbool.h>

/* The request */

/* Everything in a request is borrowed. After the export, the caller calls trace_check and outfile_commit,
 * which is where a failed store and a failed write show. */
struct export_request {
    struct trace *trace;
    struct window window;
    const bool *chosen; /* for each of the trace's devices, whether to write it */
    unsigned lacks;     /* the run's */
    struct outfile *file;
    bool gzip;
};

/* Whether any of that cycle of the trace lies in the window. */
bool export_holds_cycle(const struct export_request *request, const struct cycle *cycle);

/* The number of the device under which an event of `device` is written. Files list those of `shared` as the
 * CPU's, and so does an export, unless the CPU is not chosen. */
uint16_t export_listed_device(const struct export_request *request, uint16_t device);

/* The output. A sink carries the text to its file in large pieces, through gzip if that is asked for. It
 * holds about 256 KiB, plus whatever is appended between two drains. */

struct export_sink {
    struct buffer text; /* the caller appends to it */
    bool failed;        /* a write has failed, so more text is of no use; outfile_commit gives the cause */

    struct outfile *file;
    struct deflater *deflater; /* NULL for plain text */
    struct buffer waiting;     /* text for the deflater */
    struct buffer compressed;
};

/* Opens a sink for the request's file, which must outlive it. */
void export_sink_open(struct export_sink *sink, const struct export_request *request);

/* Writes the text out if enough has gathered. Cheap enough to call after each row. */
void export_sink_drain(struct export_sink *sink);

/* Writes the rest, and frees what the sink holds. It does not commit the file. */
void export_sink_close(struct export_sink *sink);

#endif
