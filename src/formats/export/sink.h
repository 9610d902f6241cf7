/* sink.h - carries an export's text to its file in large pieces, through gzip if that is asked for.
 * It holds about 256 KiB, and whatever is appended between two drains. */
#ifndef TRACEPEAK_FORMATS_EXPORT_SINK_H
#define TRACEPEAK_FORMATS_EXPORT_SINK_H

#include "base/buffer.h"
#include "base/deflate.h"
#include "base/outfile.h"
#include "formats/export/request.h"

#include <stdbool.h>

struct export_sink {
    struct buffer text; /* the caller appends to it */
    bool failed;        /* a write has failed, so more text is of no use; outfile_commit gives the cause */

    struct outfile *file;
    struct deflater *deflater; /* NULL for plain text */
    struct buffer compressed;
};

/* For the request's file, which must outlive the sink. */
void export_sink_open(struct export_sink *sink, const struct export_request *request);

/* Writes the text out if enough has gathered. Cheap enough to call after each row. */
void export_sink_drain(struct export_sink *sink);

/* Writes the rest, and frees what the sink holds. It does not commit the file. */
void export_sink_close(struct export_sink *sink);

#endif
