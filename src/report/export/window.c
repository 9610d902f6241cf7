/* The copy takes each event by its own time, so of a B/E pair that crosses an end of the window it has at
 * most one half. The missing halves are written from the records, before and after it. */
#include "report/export/window.h"

#include "base/alloc.h"
#include "base/io/outfile.h"
#include "model/trace.h"
#include "read/chrome/copy.h"
#include "report/export/memory.h"
#include "report/export/sink.h"
#include "report/export/writer.h"
#include "store/store.h"

#include <stdlib.h>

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

bool export_window(const struct export_request *request, struct source *source,
                   const struct read_options *options, struct error *error)
{
    struct trace_writer writer;
    trace_writer_open(&writer, request);

    record_list unended = {0};
    start_crossing_pairs(&writer, request->window, trace_open_host_spans(request->trace), &unended);
    start_crossing_pairs(&writer, request->window, trace_open_gpu_spans(request->trace), &unended);

    struct copy_request copy = {
        .trace = request->trace,
        .source = source,
        .options = options,
        .from = request->window.from,
        .to = request->window.to,
        .writer = writer.json,
        .drain = drain,
        .context = &writer.sink,
    };
    bool copied = copy_events(&copy, error);

    end_crossing_pairs(&writer, &unended);
    free(unended.items);
    /* The copy has the memory events already. */
    export_memory(&writer, request, EXPORT_COUNTERS_ONLY);
    trace_writer_close(&writer);
    return copied;
}
