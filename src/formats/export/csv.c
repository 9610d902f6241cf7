#include "formats/export/csv.h"

#include "base/buffer.h"
#include "base/unknown.h"
#include "formats/export/export.h"
#include "model/levels.h"
#include "report/csv.h"

#include <inttypes.h>
#include <stdlib.h>

static void write_row(struct buffer *out, const struct trace *trace, const struct record *event,
                      int64_t level)
{
    const char *device = trace->devices.items[event->device].name;
    /* Only a counter's name comes from the file, and so may need quoting. */
    if (trace->has.counters)
        report_write_csv_text(device, out);
    else
        buffer_add(out, device);
    if (trace->has.no_clock)
        buffer_printf(out, ",,%" PRId64 ",%" PRId64 ",", event->memory.bytes, level);
    else
        buffer_printf(out, ",%" PRId64 ",%" PRId64 ",%" PRId64 ",", event->time - trace_origin(trace),
                      event->memory.bytes, level);
    if (event->memory.reserved != UNKNOWN)
        buffer_printf(out, "%" PRId64, event->memory.reserved);
    buffer_add(out, ",");
    /* The address is signed, as PyTorch writes it. */
    if (event->flags & RECORD_HAS_ADDRESS)
        buffer_printf(out, "%" PRId64, (int64_t)event->memory.address);
    if (!trace_is_complete(trace))
        buffer_add(out, ",false");
    buffer_add(out, "\n");
}

void export_csv(const struct export_request *request)
{
    struct export_sink sink;
    export_sink_open(&sink, request);
    buffer_add(&sink.text, "device,time_ns,bytes,allocated_bytes,reserved_bytes,address");
    if (!trace_is_complete(request->trace))
        buffer_add(&sink.text, ",complete");
    buffer_add(&sink.text, "\n");

    struct levels levels;
    levels_open(&levels, request->trace);
    levels_skip_to(&levels, request->window.from);
    struct change change;
    while (levels_step(&levels, request->window.to, &change)) {
        struct record *event = &change.event;
        event->device = export_listed_device(request, event->device);
        if (change.kind != CHANGE_REAL || !request->chosen[event->device])
            continue;
        write_row(&sink.text, request->trace, event, levels.now[event->device].allocated);
        export_sink_drain(&sink);
        if (sink.failed)
            break;
    }
    levels_close(&levels);
    export_sink_close(&sink);
}
