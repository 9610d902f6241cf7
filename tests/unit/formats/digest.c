#include "unit/formats/digest.h"

#include "base/files.h"
#include "base/finding.h"
#include "formats/chrome/chrome.h"
#include "store/store.h"
#include "json/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The fuzzer links this file without cmocka, so a fault of the test itself aborts. */
static int write_scratch_file(struct slice text)
{
    struct error error;
    int descriptor = files_open_scratch(&error);
    if (descriptor < 0)
        abort();
    if (!files_write(descriptor, text.data, text.length))
        abort();
    /* On macOS, opening /dev/fd/N shares the position. */
    lseek(descriptor, 0, SEEK_SET);
    return descriptor;
}

struct source *digest_open(struct slice text, const struct read_options *options, struct error *error)
{
    int descriptor = write_scratch_file(text);
    char path[sizeof "/dev/fd/-2147483648"];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    struct source_options source_options = {.prefetch = options->threads > 1};
    struct source *source = source_open(path, &source_options, error);
    close(descriptor);
    return source;
}

bool digest_load(struct slice text, const struct read_options *options, struct trace *trace,
                 struct error *error)
{
    *trace = (struct trace){0};
    struct source *source = digest_open(text, options, error);
    if (!source)
        return false;
    bool ok = formats_read_trace(trace, source, options, error);
    source_close(source);
    return ok;
}

/* As JSON strings, since a name can hold any byte. */
static void write_thread(struct buffer *out, struct thread_name name)
{
    struct json_writer *writer = json_writer_new(out, JSON_COMPACT);
    json_begin_array(writer);
    json_write_slice(writer, name.process);
    json_write_slice(writer, name.thread);
    json_end_array(writer);
    json_writer_free(writer);
}

static void write_span(struct buffer *out, const struct trace *trace, const struct record *span)
{
    buffer_printf(out, " %s %" PRId64 " %" PRId64, trace_span_name(trace, span), span->span.end,
                  span->span.correlation);
    if (span->span.shapes != NAME_NONE)
        buffer_printf(out, " shapes %s", names_text(&trace->shapes, span->span.shapes));
}

static void write_memory_event(struct buffer *out, const struct trace *trace, const struct record *event)
{
    buffer_printf(out, " %s %" PRId64 " %" PRId64 " %" PRId64 " %" PRIu64,
                  trace->devices.items[event->device].name, event->memory.bytes, event->memory.total,
                  event->memory.reserved, event->memory.address);
}

/* Closes the cursor. */
static void write_records(struct buffer *out, const struct trace *trace, struct cursor *cursor)
{
    const struct record *record;
    while ((record = cursor_next(cursor))) {
        buffer_printf(out, "%" PRId64 " kind %d flags %d ", record->time, record->kind, record->flags);
        if (record->thread != NAME_NONE)
            write_thread(out, trace_thread_name(trace, record->thread));
        if (record_is_span(record))
            write_span(out, trace, record);
        else
            write_memory_event(out, trace, record);
        buffer_add(out, "\n");
    }
    cursor_close(cursor);
}

static void write_header(struct buffer *out, const struct trace *trace)
{
    struct json_writer *writer = json_writer_new(out, JSON_COMPACT);
    json_begin_object(writer);
    chrome_write_header(trace, writer);
    json_end_object(writer);
    json_writer_free(writer);
    buffer_add(out, "\n");
}

static void write_warnings(struct buffer *out, const struct trace *trace)
{
    finding_list warnings = {0};
    trace_describe_damage(trace, &warnings);
    ARRAY_EACH (warning, warnings) {
        finding_write(warning, out);
        buffer_add(out, "\n");
    }
    findings_free(&warnings);
}

static void write_job(struct buffer *out, const struct trace *trace)
{
    buffer_printf(out, "rank %" PRId64 " of %" PRId64 " on %s, clock %" PRId64 "\n", trace->rank,
                  trace->world_size, trace->host ? trace->host : "any host", trace->clock_base);
    ARRAY_EACH (cycle, trace->cycles)
        buffer_printf(out, "cycle %" PRId64 " from %" PRId64 " to %" PRId64 "\n", cycle->number,
                      cycle->extent.start, cycle->extent.end);
}

static void write_doubts(struct buffer *out, const struct trace *trace)
{
    ARRAY_EACH (doubt, trace->damage.doubts)
        buffer_printf(out, "doubt from %" PRId64 " to %" PRId64 "\n", doubt->start, doubt->end);
}

static void write_trace(struct buffer *out, struct trace *trace)
{
    const char *state = trace_is_complete(trace) ? "complete" : "incomplete";
    buffer_printf(out, "%" PRId64 " events, %s\n", trace->event_count, state);
    buffer_printf(out, "work from %" PRId64 " to %" PRId64 "\n", trace->work.start, trace->work.end);
    write_header(out, trace);
    write_job(out, trace);
    write_warnings(out, trace);
    write_doubts(out, trace);
    write_records(out, trace, trace_open_memory_events(trace));
    write_records(out, trace, trace_open_host_spans(trace));
    write_records(out, trace, trace_open_gpu_spans(trace));
}

char *digest_of(struct slice text, struct read_options options)
{
    struct buffer out = {0};
    struct trace trace;
    struct error error;
    if (digest_load(text, &options, &trace, &error))
        write_trace(&out, &trace);
    else
        buffer_printf(&out, "refused: %s; %s", error.cause, error.remedy);
    trace_free(&trace);
    return buffer_text(&out);
}
