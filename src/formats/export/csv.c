#include "formats/export/csv.h"

#include "base/buffer.h"
#include "base/unknown.h"
#include "formats/export/export.h"
#include "model/levels.h"
#include "report/csv.h"

#include <stdlib.h>

static void add_number(struct buffer *out, bool is_known, int64_t number)
{
    buffer_add_byte(out, ',');
    if (is_known)
        buffer_add_integer(out, number);
}

static void write_row(struct buffer *out, const struct trace *trace, const struct record *event,
                      int64_t level)
{
    const char *device = trace->devices.items[event->device].name;
    /* Only a counter's name comes from the file, and so may need quoting. */
    if (trace->has.counters)
        report_write_csv_text(device, out);
    else
        buffer_add(out, device);
    add_number(out, !trace->has.no_clock, event->time - trace_origin(trace));
    add_number(out, true, event->memory.bytes);
    add_number(out, true, level);
    add_number(out, event->memory.reserved != UNKNOWN, event->memory.reserved);
    /* The address is signed, as PyTorch writes it. */
    add_number(out, event->flags & RECORD_HAS_ADDRESS, (int64_t)event->memory.address);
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
