/* copy.h - reads a trace's file a second time, for the text of the events in a stretch of time.
 * The records lack most of what the events say, so an export of a window cannot be made from them.
 * It takes about as long as the first reading, and memory stays flat. */
#ifndef TRACEPEAK_FORMATS_CHROME_COPY_H
#define TRACEPEAK_FORMATS_CHROME_COPY_H

#include "base/error.h"
#include "formats/options.h"
#include "input/source.h"
#include "model/trace.h"
#include "json/writer.h"

#include <stdbool.h>
#include <stdint.h>

struct copy_request {
    const struct trace *trace;          /* what the first reading gave */
    struct source *source;              /* one of its files, at the start */
    int64_t event_count;                /* what that file had then */
    const struct read_options *options; /* its `wants` is ignored */
    int64_t from;                       /* nanoseconds on the trace's clock; both ends are included */
    int64_t to;
    struct json_writer *writer; /* inside an array */

    /* Called after each few megabytes of the source, to empty the writer's buffer; on any thread, but on one
     * at a time. It returns false and fills `error` to stop the copy. */
    bool (*drain)(void *context, struct error *error);
    void *context;
};

/* Writes each event that overlaps the stretch, and all metadata, in the order of the file and each on a line
 * of its own. Returns false and fills `error` if the source cannot be read, or has changed. */
bool copy_events(const struct copy_request *request, struct error *error);

#endif
