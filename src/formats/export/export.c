#include "formats/export/export.h"

#include "base/privacy.h"

/* The request */

bool export_holds_cycle(const struct export_request *request, const struct cycle *cycle)
{
    return cycle->extent.start <= request->window.to && cycle->extent.end >= request->window.from;
}

uint16_t export_listed_device(const struct export_request *request, uint16_t device)
{
    const struct trace *trace = request->trace;
    if (!device_is_shared(trace->devices.items[device].key))
        return device;
    const struct device *cpu = trace_find_cpu(trace);
    if (!cpu || !request->chosen[cpu - trace->devices.items])
        return device;
    return (uint16_t)(cpu - trace->devices.items);
}

/* The output */

enum { PIECE_BYTES = 1 << 18 };

void export_sink_open(struct export_sink *sink, const struct export_request *request)
{
    *sink = (struct export_sink){.file = request->file};
    if (request->gzip)
        sink->deflater = deflate_new(DEFLATE_GZIP);
}

static void write_and_empty(struct export_sink *sink, struct buffer *bytes)
{
    if (!outfile_write(sink->file, bytes->data, bytes->length))
        sink->failed = true;
    bytes->length = 0;
}

/* The compressed bytes depend on how the text is handed over, which may depend on -j. So the deflater always
 * gets PIECE_BYTES at a time, and the rest waits. */
static void compress_text(struct export_sink *sink, bool last)
{
    struct buffer *waiting = &sink->waiting;
    buffer_add_slice(waiting, buffer_slice(&sink->text));
    sink->text.length = 0;
    struct slice rest = buffer_slice(waiting);
    for (; rest.length >= PIECE_BYTES; rest = slice_after(rest, PIECE_BYTES))
        deflate_add(sink->deflater, (struct slice){.data = rest.data, .length = PIECE_BYTES}, false,
                    &sink->compressed);
    if (last)
        deflate_add(sink->deflater, rest, true, &sink->compressed);
    memmove(waiting->data, rest.data, rest.length);
    waiting->length = rest.length;
}

/* The `last` piece ends the gzip stream. */
static void write_piece(struct export_sink *sink, bool last)
{
    privacy_hide_homes(&sink->text);
    if (!sink->deflater) {
        write_and_empty(sink, &sink->text);
        return;
    }
    compress_text(sink, last);
    write_and_empty(sink, &sink->compressed);
}

void export_sink_drain(struct export_sink *sink)
{
    if (sink->text.length >= PIECE_BYTES)
        write_piece(sink, false);
}

void export_sink_close(struct export_sink *sink)
{
    write_piece(sink, true);
    deflate_free(sink->deflater);
    buffer_free(&sink->text);
    buffer_free(&sink->waiting);
    buffer_free(&sink->compressed);
}
