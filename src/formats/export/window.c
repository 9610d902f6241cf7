/* The copy takes each event by its own time, so of a B/E pair that crosses an end of the window it has at
 * most one half. The missing halves are written from the records, before and after it. */
#include "formats/export/window.h"

#include "base/alloc.h"
#include "base/outfile.h"
#include "formats/chrome/copy.h"
#include "formats/export/memory.h"
#include "formats/export/sink.h"
#include "formats/export/writer.h"
#include "model/trace.h"
#include "store/store.h"

#include <inttypes.h>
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

static const char *path_of_cycle(const cycle_file_list *files, const struct cycle *cycle)
{
    const struct cycle_file *file = files->items;
    while (file->number != cycle->number)
        file++;
    return file->path;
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
    const char *path = path_of_cycle(origin->files, cycle);
    copy.event_count = cycle->event_count;
    copy.source = source_open(path, &origin->source_options, error);
    bool copied = copy.source && copy_events(&copy, error);
    source_close(copy.source);
    if (!copied)
        error_prefix(error, "%s", path);
    return copied;
}

static bool copy_files(struct copy_request copy, const struct export_request *request,
                       const struct export_origin *origin, struct error *error)
{
    if (origin->files->count == 1) {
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
