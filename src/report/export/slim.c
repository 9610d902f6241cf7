#include "report/export/slim.h"

#include "model/trace.h"
#include "report/export/memory.h"
#include "report/export/sink.h"
#include "report/export/writer.h"
#include "store/store.h"

static void write_host_spans(struct trace_writer *writer, struct trace *trace)
{
    struct cursor *cursor = trace_open_host_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor))) {
        export_sink_drain(&writer->sink);
        if (writer->sink.failed)
            break;
        trace_writer_add_span(writer, span);
    }
    cursor_close(cursor);
}

void export_slim_trace(const struct export_request *request)
{
    struct trace_writer writer;
    trace_writer_open(&writer, request);
    write_host_spans(&writer, request->trace);
    export_memory(&writer, request, EXPORT_COUNTERS_AND_EVENTS);
    trace_writer_close(&writer);
}
