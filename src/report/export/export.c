#include "report/export/export.h"

#include "analysis/memory/levels.h"
#include "base/deflate.h"
#include "base/text.h"

#include <inttypes.h>

enum { FLUSH_BYTES = 1 << 18 };

struct writer {
    const struct export_job *job;
    struct deflater *deflater;
    struct buffer text, packed;
    bool *shown; /* by device */
    bool started, healthy;
};

unsigned export_wants(bool windowed)
{
    return WANT_MEMORY | WANT_BLOCKS | WANT_HEADER | (windowed ? WANT_PAIRS : WANT_STEPS | WANT_PHASES);
}

static struct writer open_writer(const struct export_job *job)
{
    struct writer writer = {
        .job = job, .deflater = job->gzip ? deflate_new(DEFLATE_GZIP) : NULL, .healthy = true};
    writer.shown = alloc_zeroed(job->trace->devices.count, sizeof *writer.shown);
    ARRAY_EACH (device, job->summary->devices)
        writer.shown[device->number] = true;
    return writer;
}

/* Returns whether writing is still worth going on with. */
static bool flush(struct writer *writer, bool last)
{
    if (!last && writer->text.length < FLUSH_BYTES)
        return writer->healthy;
    struct buffer *ready = writer->deflater ? &writer->packed : &writer->text;
    if (writer->deflater)
        deflate_add(writer->deflater, buffer_slice(&writer->text), last, &writer->packed);
    writer->healthy = outfile_write(writer->job->file, ready->data, ready->length);
    writer->text.length = writer->packed.length = 0;
    return writer->healthy;
}

static void close_writer(struct writer *writer)
{
    flush(writer, true);
    deflate_free(writer->deflater);
    buffer_free(&writer->text);
    buffer_free(&writer->packed);
    free(writer->shown);
}

void export_csv(const struct export_job *job)
{
    struct writer writer = open_writer(job);
    struct buffer *out = &writer.text;
    bool complete = trace_is_complete(job->trace);
    buffer_printf(out, "device,time_ns,bytes,allocated_bytes,reserved_bytes,address%s\n",
                  complete ? "" : ",complete");
    struct levels levels;
    levels_open(&levels, job->trace);
    levels_skip_to(&levels, job->window.from);
    for (struct change change; flush(&writer, false) && levels_step(&levels, job->window.to, &change);) {
        const struct record *event = &change.event;
        if (change.kind == CHANGE_FAILED || !writer.shown[event->device])
            continue;
        buffer_printf(out, "%s,%" PRId64 ",%" PRId64 ",%" PRId64 ",",
                      job->trace->devices.items[event->device].name, event->time - trace_origin(job->trace),
                      event->memory.bytes, change.after);
        if (event->memory.reserved != UNKNOWN)
            buffer_printf(out, "%" PRId64, event->memory.reserved);
        buffer_add(out, ",");
        if (event->flags & RECORD_HAS_ADDRESS)
            buffer_printf(out, "%" PRId64, (int64_t)event->memory.address);
        buffer_add(out, complete ? "\n" : ",false\n");
    }
    levels_close(&levels);
    close_writer(&writer);
}

static void open_document(struct writer *writer)
{
    const struct trace *trace = writer->job->trace;
    const struct buffer *header = &trace->document.header.text;
    buffer_printf(&writer->text, "{\n\"tracepeak\":{\"schema\":%d,\"complete\":%s},\n", HEADER_EXPORT_SCHEMA,
                  trace_is_complete(trace) ? "true" : "false");
    buffer_append(&writer->text, header->data, header->length);
    buffer_add(&writer->text, "\"traceEvents\":[");
}

static void close_document(struct writer *writer)
{
    buffer_add(&writer->text, "\n]}\n");
    close_writer(writer);
}

/* Writes all of an event but its closing brace. */
static void open_event(struct writer *writer, char type, const char *name, uint32_t thread, int64_t time)
{
    struct buffer *out = &writer->text;
    struct slice key = names_slice(&writer->job->trace->threads, thread), process = slice_of(key.data);
    buffer_printf(out, "%s\n{\"ph\":\"%c\",\"name\":", writer->started ? "," : "", type);
    writer->started = true;
    text_json(out, slice_of(name));
    buffer_add(out, ",\"pid\":");
    excerpt_identifier(out, process);
    buffer_add(out, ",\"tid\":");
    excerpt_identifier(out, slice_between(key.data + process.length + 1, key.data + key.length));
    buffer_add(out, ",\"ts\":");
    excerpt_time(out, time);
}

static void write_memory_event(struct writer *writer, const struct record *event)
{
    struct buffer *out = &writer->text;
    struct device_key key = writer->job->trace->devices.items[event->device].key;
    open_event(writer, 'i', event->kind == RECORD_MEMORY ? "[memory]" : "[OutOfMemory]", event->thread,
               event->time);
    buffer_printf(out,
                  ",\"cat\":\"cpu_instant_event\",\"s\":\"t\",\"args\":{\"Device Type\":%d,\"Device "
                  "Id\":%d,\"Bytes\":%" PRId64,
                  key.type, key.id, event->memory.bytes);
    if (event->flags & RECORD_HAS_ADDRESS)
        buffer_printf(out, ",\"Addr\":%" PRId64, (int64_t)event->memory.address);
    if (event->memory.total != UNKNOWN)
        buffer_printf(out, ",\"Total Allocated\":%" PRId64, event->memory.total);
    if (event->memory.reserved != UNKNOWN)
        buffer_printf(out, ",\"Total Reserved\":%" PRId64, event->memory.reserved);
    buffer_add(out, "}}");
}

/* All of a device's samples stand under one process, so that they make one track. */
static void write_counter(struct writer *writer, size_t number, int64_t time, struct level level)
{
    const struct device *device = &writer->job->trace->devices.items[number];
    char name[sizeof device->name + 8];
    stpcpy(stpcpy(name, device->name), " memory");
    open_event(writer, 'C', name, (device->events ? device->first : device->first_failure).thread, time);
    buffer_printf(&writer->text, ",\"args\":{\"allocated\":%" PRId64, level.allocated);
    if (level.reserved > 0)
        buffer_printf(&writer->text, ",\"reserved\":%" PRId64, level.reserved);
    buffer_add(&writer->text, "}}");
}

static void write_memory(struct writer *writer, bool with_events)
{
    const struct export_job *job = writer->job;
    struct levels levels;
    levels_open(&levels, job->trace);
    levels_skip_to(&levels, job->window.from);
    for (size_t i = 0; job->window.from > job->trace->memory.start && i < job->trace->devices.count; i++)
        if (writer->shown[i])
            write_counter(writer, i, job->window.from, levels.now[i]);
    for (struct change change; flush(writer, false) && levels_step(&levels, job->window.to, &change);) {
        uint16_t device = change.event.device;
        if (writer->shown[device] && with_events)
            write_memory_event(writer, &change.event);
        if (writer->shown[device] && change.kind == CHANGE_REAL)
            write_counter(writer, device, change.event.time, levels.now[device]);
    }
    levels_close(&levels);
}

static void open_span(struct writer *writer, char type, const struct record *span, int64_t time)
{
    static const char *const categories[RECORD_IGNORED + 1] = {
        [RECORD_OPERATOR] = "cpu_op", [RECORD_FRAME] = "python_function", [RECORD_LAUNCH] = "cuda_runtime",
        [RECORD_GPU] = "kernel",      [RECORD_IGNORED] = "Trace",
    };
    const char *category =
        span->flags & (RECORD_STEP | RECORD_PHASE) ? "user_annotation" : categories[span->kind];
    open_event(writer, type, trace_span_name(writer->job->trace, span), span->thread, time);
    if (category)
        buffer_printf(&writer->text, ",\"cat\":\"%s\"", category);
}

void export_slim_trace(const struct export_job *job)
{
    struct writer writer = open_writer(job);
    open_document(&writer);
    struct cursor *cursor = trace_open_host_spans(job->trace);
    for (const struct record *span; flush(&writer, false) && (span = cursor_next(cursor));) {
        open_span(&writer, 'X', span, span->time);
        buffer_add(&writer.text, ",\"dur\":");
        excerpt_time(&writer.text, span->span.end - span->time);
        buffer_add(&writer.text, "}");
    }
    cursor_close(cursor);
    write_memory(&writer, true);
    close_document(&writer);
}

/* Of a B/E pair that crosses the window's edge, the copy holds only the half inside. This writes the B
 * halves from before the window, and lists the pairs whose E comes after it. */
static void open_crossing_pairs(struct writer *writer, enum pile pile, record_list *unended)
{
    struct window window = writer->job->window;
    struct cursor *cursor = cursor_open(&writer->job->trace->piles[pile]);
    for (const struct record *span; (span = cursor_next(cursor)) && span->time <= window.to;) {
        if (!(span->flags & RECORD_JOINED) || span->span.end < window.from)
            continue;
        if (span->time < window.from) {
            open_span(writer, 'B', span, span->time);
            buffer_add(&writer->text, "}");
        }
        if (span->span.end > window.to)
            *ARRAY_PUSH(*unended) = *span;
    }
    cursor_close(cursor);
}

static bool copy_batch(void *context, struct batch *batch, struct error *error)
{
    struct writer *writer = context;
    if (batch->excerpt.length) {
        size_t comma = !writer->started;
        buffer_append(&writer->text, batch->excerpt.data + comma, batch->excerpt.length - comma);
        writer->started = true;
    }
    return flush(writer, false) || outfile_commit(writer->job->file, error);
}

bool export_window(const struct export_job *job, struct source *source, const struct read_options *options,
                   struct error *error)
{
    struct writer writer = open_writer(job);
    record_list unended = {0};
    open_document(&writer);
    open_crossing_pairs(&writer, PILE_HOST, &unended);
    open_crossing_pairs(&writer, PILE_GPU, &unended);

    struct excerpt excerpt = {job->window.from, job->window.to, job->trace->zero_is_unknown};
    struct read_options again = *options;
    struct document document = {0};
    again.wants = 0;
    again.excerpt = &excerpt;
    bool ok = source_rewind(source, error) &&
              document_read(source, &again, (struct batch_sink){copy_batch, &writer}, &document, error);
    if (ok && document.tally.events != job->trace->document.tally.events)
        ok = error_set_joined(error,
                              "the file changed while it was read; try again when nothing is writing it");
    header_free(&document.header);

    for (size_t i = unended.count; i > 0; i--) {
        open_span(&writer, 'E', &unended.items[i - 1], unended.items[i - 1].span.end);
        buffer_add(&writer.text, "}");
    }
    free(unended.items);
    write_memory(&writer, false);
    close_document(&writer);
    return ok;
}
