/* The copy takes each event by its own time, so of a B/E pair that crosses an end of the window it has at
 * most one half. The missing halves are written from the records, before and after it. */
#include "formats/export/window.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/outfile.h"
#include "formats/chrome/batch.h"
#include "formats/chrome/chrome.h"
#include "formats/chrome/document.h"
#include "formats/chrome/events.h"
#include "formats/chrome/excerpt.h"
#include "formats/export/export.h"
#include "formats/export/trace_writer.h"
#include "formats/options.h"
#include "input/source.h"
#include "model/trace.h"
#include "store/store.h"
#include "json/writer.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Copying one file's events. The records lack most of what the events say, so the file is read again. That
 * takes about as long as the first reading, and memory stays flat. */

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

static bool write_batch(void *context, struct batch *batch, struct error *error)
{
    const struct copy_request *request = context;
    excerpt_write(&batch->excerpt, request->trace->host, request->writer);
    return request->drain(request->context, error);
}

/* Writes each event that overlaps the stretch, and all metadata, in the order of the file and each on a line
 * of its own. Returns false and fills `error` if the source cannot be read, or has changed. */
static bool copy_events(const struct copy_request *request, struct error *error)
{
    struct excerpt_bounds bounds = {
        .from = request->from,
        .to = request->to,
        .zero_is_unknown = file_extras_zero_is_unknown(request->trace),
    };
    struct event_request text_only = {.options = *request->options, .excerpt = &bounds};
    text_only.options.wants = 0;
    /* A copy, since a sink's context is not const. */
    struct copy_request context = *request;
    struct batch_sink sink = {.take = write_batch, .context = &context};

    struct chrome_document document = {0};
    bool copied = chrome_document_read(request->source, &text_only, sink, &document, error);
    int64_t event_count = (int64_t)document.counts.events;
    chrome_document_free(&document);
    if (!copied)
        return false;

    if (event_count != request->event_count) {
        error_set(error, "the file changed while it was read");
        error_advise(error, "try again when nothing is writing it");
        return false;
    }
    return true;
}

/* The window */

/* Writes the B of each pair that starts before the window and reaches it. Appends the pairs whose E comes
 * after the window to `unended`. Closes the cursor. */
static void start_crossing_pairs(struct trace_writer *writer, struct window window, struct cursor *spans,
                                 record_list *unended)
{
    const struct record *span;
    while ((span = cursor_next(spans))) {
        if (span->time > window.to)
            break;
        if (!(span->flags & RECORD_JOINED) || span->span.end < window.from)
            continue;
        if (span->time < window.from)
            trace_writer_add_span_start(writer, span);
        if (span->span.end > window.to)
            *ARRAY_PUSH(*unended) = *span;
    }
    cursor_close(spans);
}

/* The last to start comes first, since an E ends the latest open B. */
static void end_crossing_pairs(struct trace_writer *writer, const record_list *unended)
{
    for (size_t i = unended->count; i > 0; i--)
        trace_writer_add_span_end(writer, &unended->items[i - 1]);
}

static bool drain(void *context, struct error *error)
{
    struct export_sink *sink = context;
    export_sink_drain(sink);
    if (!sink->failed)
        return true;
    /* After a failed write this commits nothing, but gives the cause. */
    return outfile_commit(sink->file, error);
}

static bool copy_cycle(struct copy_request copy, const struct export_origin *origin,
                       const struct cycle *cycle, struct error *error)
{
    /* The text is copied as it stands, with the times of its own file. */
    if (cycle->shift != 0) {
        error_set(error, "the window holds cycle %" PRId64 ", whose file is on another clock than the first",
                  cycle->number);
        error_advise(error, "export it alone, with --cycle %" PRId64, cycle->number);
        return false;
    }
    const struct export_file *file = origin->files;
    while (file->cycle != cycle->number)
        file++;
    copy.event_count = cycle->event_count;
    copy.source = source_open(file->path, &origin->source_options, error);
    bool copied = copy.source && copy_events(&copy, error);
    source_close(copy.source);
    if (!copied)
        error_prefix(error, "%s", file->path);
    return copied;
}

static bool copy_files(struct copy_request copy, const struct export_request *request,
                       const struct export_origin *origin, struct error *error)
{
    if (origin->file_count == 1) {
        copy.source = origin->source;
        copy.event_count = request->trace->event_count;
        return source_rewind(copy.source, error) && copy_events(&copy, error);
    }
    ARRAY_EACH (cycle, request->trace->cycles)
        if (export_holds_cycle(request, cycle) && !copy_cycle(copy, origin, cycle, error))
            return false;
    return true;
}

bool export_window(const struct export_request *request, const struct export_origin *origin,
                   struct error *error)
{
    struct trace_writer writer;
    if (!trace_writer_open(&writer, request, true, error))
        return false;

    record_list unended = {0};
    start_crossing_pairs(&writer, request->window, trace_open_host_spans(request->trace), &unended);
    start_crossing_pairs(&writer, request->window, trace_open_gpu_spans(request->trace), &unended);

    struct copy_request copy = {
        .trace = request->trace,
        .options = origin->options,
        .from = request->window.from,
        .to = request->window.to,
        .writer = writer.json,
        .drain = drain,
        .context = &writer.sink,
    };
    bool copied = copy_files(copy, request, origin, error);

    end_crossing_pairs(&writer, &unended);
    free(unended.items);
    /* The copy has the memory events already. */
    export_memory(&writer, request, EXPORT_COUNTERS_ONLY);
    trace_writer_close(&writer);
    return copied;
}
