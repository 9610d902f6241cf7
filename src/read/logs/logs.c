#include "read/logs/logs.h"

#include "base/units.h"
#include "json/lookahead.h"

#include <inttypes.h>

enum { CHUNK_BYTES = 1 << 17, MOST_WARNINGS = 10 };

struct log_reader {
    struct log_sink sink;
    struct log_entry block, record;
    bool in_block;
    struct buffer prefix; /* what a logger put before the block's heading */
    uint64_t line, entries, bad_lines;
    finding_list *notes;
};

static void clear_entry(struct log_entry *entry)
{
    entry->rows.count = entry->details.length = 0;
    names_clear(&entry->names);
}

static void free_entry(struct log_entry *entry)
{
    free(entry->rows.items);
    names_free(&entry->names);
    buffer_free(&entry->details);
}

static void deliver(struct log_reader *reader, struct log_entry *entry)
{
    reader->sink.take(reader->sink.context, entry);
    reader->entries++;
}

static void end_block(struct log_reader *reader)
{
    if (reader->in_block)
        deliver(reader, &reader->block);
    clear_entry(&reader->block);
    reader->in_block = false;
}

/* A prefix may hold a time, so only its length and its end are compared. */
static struct slice without_prefix(const struct buffer *prefix, struct slice line)
{
    size_t length = prefix->length, tail = MINIMUM(length, 2);
    if (!length || line.length <= length ||
        memcmp(line.data + length - tail, prefix->data + length - tail, tail) != 0)
        return line;
    return (struct slice){line.data + length, line.length - length};
}

static const char *read_line(struct log_reader *reader, struct slice line)
{
    static const char heading[] = "Vulkan Timings:";
    const char *found = memmem(line.data, line.length, heading, sizeof heading - 1);
    if (found) {
        end_block(reader);
        reader->in_block = true;
        reader->prefix.length = 0;
        buffer_append(&reader->prefix, line.data, (size_t)(found - line.data));
        return NULL;
    }
    const char *brace = memchr(line.data, '{', line.length);
    if (brace && (slice_holds(line, "\"total_s\"") || slice_holds(line, "\"phases\"") ||
                  (brace == line.data && !reader->in_block))) {
        clear_entry(&reader->record);
        const char *fault = logs_parse_record(slice_between(brace, line.data + line.length), &reader->record);
        if (!fault)
            deliver(reader, &reader->record);
        return fault;
    }
    line = without_prefix(&reader->prefix, line);
    if (slice_starts(line, "Total time:"))
        end_block(reader);
    return reader->in_block ? logs_parse_vulkan_row(line, &reader->block) : NULL;
}

static bool read_lines(struct log_reader *reader, struct read_buffer *tape, struct error *error)
{
    read_buffer_more(tape);
    tape->next += text_mark_length(slice_between(tape->next, tape->end));
    while (!tape->failed && (read_buffer_held(tape) || !tape->ended)) {
        const char *end = memchr(tape->next, '\n', read_buffer_held(tape));
        if (!end && read_buffer_held(tape) > LARGEST_EVENT)
            return error_set_joined(
                error, "line %" PRIu64 " is longer than 16 MiB, which is the limit; remove it from the log",
                reader->line + 1);
        if (!end && !tape->ended) {
            read_buffer_more(tape);
            continue;
        }
        struct slice line = text_trim(slice_between(tape->next, end ? end : tape->end));
        /* A progress bar that returns to the start of the line is overwritten by what follows. */
        const char *redrawn = slice_find_last(line, '\r');
        const char *fault =
            read_line(reader, redrawn ? slice_between(redrawn + 1, line.data + line.length) : line);
        reader->line++;
        if (fault && ++reader->bad_lines <= MOST_WARNINGS)
            findings_add_joined(reader->notes, SEVERITY_WARNING, "line %" PRIu64 " is left out: %s",
                                reader->line, fault);
        tape->next = end ? end + 1 : tape->end;
    }
    end_block(reader);
    if (tape->failed)
        *error = tape->failure;
    return !tape->failed;
}

bool logs_read(struct source *source, struct log_sink sink, bool *damaged, finding_list *notes,
               struct error *error)
{
    struct log_reader reader = {.sink = sink, .block.vulkan = true, .notes = notes};
    struct read_buffer tape;
    read_buffer_open(&tape, source, CHUNK_BYTES);
    bool ok = read_lines(&reader, &tape, error);
    if (reader.bad_lines > MOST_WARNINGS)
        findings_add_joined(notes, SEVERITY_WARNING, "%s left out",
                            units_amount((int64_t)(reader.bad_lines - MOST_WARNINGS), "more bad line").text);
    *damaged = reader.bad_lines;
    if (ok && !reader.entries) {
        ok = error_set_joined(
            error, "it has no traceEvents, no usable timings record and no \"Vulkan Timings:\" block; "
                   "name a Chrome trace, a timings.jsonl, or a log made with GGML_VK_PERF_LOGGER=1");
        error->foreign = true;
    }
    read_buffer_close(&tape);
    free_entry(&reader.block);
    free_entry(&reader.record);
    buffer_free(&reader.prefix);
    return ok;
}
