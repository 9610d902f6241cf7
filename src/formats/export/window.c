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

/* Copying the events. The records lack most of what the events say, so each file is read again. That takes
 * about as long as the first reading, and memory stays flat. */

struct copy {
    const struct export_request *request;
    const struct export_origin *origin;
    struct trace_writer *writer;
};

/* The reader calls this after each few megabytes of the source, on any thread but on one at a time. */
static bool write_batch(void *context, struct batch *batch, struct error *error)
{
    const struct copy *copy = context;
    struct export_sink *sink = &copy->writer->sink;
    excerpt_write(&batch->excerpt, copy->request->trace->host, copy->writer->json);
    export_sink_drain(sink);
    if (!sink->failed)
        return true;
    /* After a failed write this commits nothing, but gives the cause. */
    return outfile_commit(sink->file, error);
}

/* Writes all metadata and each event that overlaps the window, in the order of the file. `source` stands at
 * its start, and had `event_count` events at the first reading. Returns false and fills `error` if it cannot
 * be read, or has changed. */
static bool copy_events(struct copy *copy, struct source *source, int64_t event_count, struct error *error)
{
    struct excerpt_bounds bounds = {
        .from = copy->request->window.from,
        .to = copy->request->window.to,
        .zero_is_unknown = chrome_zero_is_unknown(copy->request->trace),
    };
    struct event_request text_only = {.options = *copy->origin->options, .excerpt = &bounds};
    text_only.options.wants = 0;
    struct batch_sink sink = {.receive = write_batch, .context = copy};

    struct chrome_document document = {0};
    bool copied = chrome_document_read(source, &text_only, sink, &document, error);
    bool has_changed = (int64_t)document.counts.events != event_count;
    chrome_document_free(&document);
    if (!copied)
        return false;

    if (has_changed) {
        error_set(error, "the file changed while it was read");
        error_advise(error, "try again when nothing is writing it");
        return false;
    }
    return true;
}

static bool copy_cycle(struct copy *copy, const struct cycle *cycle, struct error *error)
{
    /* The text is copied as it stands, with the times of its own file. */
    if (cycle->shift != 0) {
        error_set(error, "the window holds cycle %" PRId64 ", whose file is on another clock than the first",
                  cycle->number);
        error_advise(error, "export it alone, with --cycle %" PRId64, cycle->number);
        return false;
    }
    const struct export_file *file = copy->origin->files;
    while (file->cycle != cycle->number)
        file++;
    struct source *source = source_open(file->path, &copy->origin->source_options, error);
    bool copied = source && copy_events(copy, source, cycle->event_count, error);
    source_close(source);
    if (!copied)
        error_prefix(error, "%s", file->path);
    return copied;
}

static bool copy_files(struct copy *copy, struct error *error)
{
    const struct export_request *request = copy->request;
    struct source *source = copy->origin->source;
    if (copy->origin->file_count == 1)
        return source_rewind(source, error) && copy_events(copy, source, request->trace->event_count, error);
    ARRAY_EACH (cycle, request->trace->cycles)
        if (export_holds_cycle(request, cycle) && !copy_cycle(copy, cycle, error))
            return false;
    return true;
}

/* The B/E pairs that cross the window's ends. The copy takes each event by its own time, so it has at most
 * one half of such a pair. The missing halves are written from the records, before and after it. */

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

bool export_window(const struct export_request *request, const struct export_origin *origin,
                   struct error *error)
{
    struct trace_writer writer;
    if (!trace_writer_open(&writer, request, true, error))
        return false;

    record_list unended = {0};
    start_crossing_pairs(&writer, request->window, trace_open_host_spans(request->trace), &unended);
    start_crossing_pairs(&writer, request->window, trace_open_gpu_spans(request->trace), &unended);

    struct copy copy = {.request = request, .origin = origin, .writer = &writer};
    bool copied = copy_files(&copy, error);

    /* The last pair to start ends first, since an E ends the latest open B. */
    for (size_t i = unended.count; i > 0; i--)
        trace_writer_add_span_end(&writer, &unended.items[i - 1]);
    free(unended.items);
    /* The copy has the memory events already. */
    trace_writer_add_memory(&writer, request, EXPORT_COUNTERS_ONLY);
    trace_writer_close(&writer);
    return copied;
}
