#include "unit/read/digest.h"

#include "base/files.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

bool digest_load(struct slice text, const struct read_options *options, struct trace *trace,
                 struct error *error)
{
    char path[64];
    int descriptor = memfd_create("trace", 0);
    if (descriptor < 0 || !files_write(descriptor, text.data, text.length))
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    *trace = (struct trace){0};
    struct source *source =
        source_open(path, &(struct source_options){.prefetch = options->threads > 1}, error);
    bool ok = source && read_trace(trace, source, options, error);
    source_close(source);
    close(descriptor);
    return ok;
}

static void write_record(struct buffer *out, const struct trace *trace, const struct record *record)
{
    buffer_printf(out, "%" PRId64 " kind %d flags %d ", record->time, record->kind, record->flags);
    if (record->thread != NAME_NONE)
        text_json(out, names_slice(&trace->threads, record->thread));
    if (record_is_span(record))
        buffer_printf(out, " %s %" PRId64 " %" PRId64 " %s\n", trace_span_name(trace, record),
                      record->span.end, record->span.correlation,
                      record->span.shapes == NAME_NONE ? "-"
                                                       : names_text(&trace->shapes, record->span.shapes));
    else
        buffer_printf(out, " %s %" PRId64 " %" PRId64 " %" PRId64 " %" PRIu64 "\n",
                      trace->devices.items[record->device].name, record->memory.bytes, record->memory.total,
                      record->memory.reserved, record->memory.address);
}

static void write_trace(struct buffer *out, struct trace *trace)
{
    finding_list notes = {0};
    trace_describe_damage(trace, &notes);
    buffer_printf(out, "%" PRIu64 " events, complete %d\n%s", trace->document.tally.events,
                  trace_is_complete(trace), buffer_text(&trace->document.header.text));
    ARRAY_EACH (note, notes)
        buffer_printf(out, "%s\n", note->cause);
    findings_free(&notes);
    for (enum pile pile = PILE_MEMORY; pile <= PILE_GPU; pile++) {
        struct cursor *cursor = cursor_open(&trace->piles[pile]);
        for (const struct record *record; (record = cursor_next(cursor));)
            write_record(out, trace, record);
        cursor_close(cursor);
    }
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
