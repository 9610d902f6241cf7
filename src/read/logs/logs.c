#include "read/logs/logs.h"

#include "base/text_match.h"
#include "base/units.h"
#include "input/read_buffer.h"
#include "read/logs/timings_record.h"
#include "read/logs/vulkan_block.h"

#include <inttypes.h>
#include <string.h>

enum {
    CHUNK_BYTES = 128 * KIB,
    LONGEST_LINE_MIB = 16, /* without a limit, a file with no line break would be held whole */
    MOST_WARNINGS = 10,
};

struct log_reader {
    struct log_sink sink;
    finding_list *warnings;
    struct log_entry record;
    struct vulkan_block block;
    bool in_block;       /* `block` has started, and is not yet delivered */
    int64_t line_number; /* of the current line, from 1 */
    int64_t entries;
    int64_t bad_lines;
};

/* Cutting the text into lines */

enum line_search { LINE_FOUND, LINE_NONE, LINE_TOO_LONG };

/* The line, without its line feed, is valid until the next call. LINE_NONE also follows a failure to read. */
static enum line_search next_line(struct read_buffer *text, struct slice *line)
{
    while (!text->failed) {
        size_t held = read_buffer_held(text);
        const char *line_feed = memchr(text->next, '\n', held);
        if (line_feed) {
            *line = slice_between(text->next, line_feed);
            text->next = line_feed + 1;
            return LINE_FOUND;
        }
        if (held > LONGEST_LINE_MIB * MIB)
            return LINE_TOO_LONG;
        if (text->ended) {
            if (held == 0)
                return LINE_NONE;
            *line = slice_between(text->next, text->end);
            text->next = text->end;
            return LINE_FOUND;
        }
        read_buffer_more(text);
    }
    return LINE_NONE;
}

/* What a terminal would show. A progress bar returns to the line's start, and what follows overwrites it:
 *
 *     " 50%|#####     |\rADD: 12 x 31.5 us"
 */
static struct slice visible_part(struct slice line)
{
    /* This also takes the carriage return of a CRLF. */
    line = text_trim(line);
    const char *carriage_return = slice_find_last(line, '\r');
    if (!carriage_return)
        return line;
    return slice_between(carriage_return + 1, line.data + line.length);
}

/* Telling the formats apart */

static void deliver(struct log_reader *reader, struct log_entry *entry)
{
    reader->sink.take(reader->sink.context, entry);
    reader->entries++;
}

static void end_block(struct log_reader *reader)
{
    if (reader->in_block)
        deliver(reader, &reader->block.entry);
    reader->in_block = false;
}

/* Where the record starts, if the line is meant as one; else NULL. */
static const char *find_record(const struct log_reader *reader, struct slice line)
{
    const char *brace = memchr(line.data, '{', line.length);
    if (!brace)
        return NULL;
    /* A logger may put a prefix before it: INFO bench: {"kind": "warm", "total_s": 12.0, ... */
    if (timings_record_has_key(line))
        return brace;
    /* A record may be cut before those keys: {"kind": "wa
     * Inside a block, though, such a line is taken for a row or for other output. */
    if (brace == line.data && !reader->in_block)
        return brace;
    return NULL;
}

/* Returns NULL, or what is wrong with the line. */
static const char *take_line(struct log_reader *reader, struct slice line)
{
    const char *heading = vulkan_block_find_heading(line);
    if (heading) {
        /* A block without a total lasts until the next one starts. */
        end_block(reader);
        vulkan_block_start(&reader->block, slice_between(line.data, heading));
        reader->in_block = true;
        return NULL;
    }

    const char *record = find_record(reader, line);
    if (record) {
        struct slice text = slice_between(record, line.data + line.length);
        const char *fault = timings_record_parse(text, &reader->record);
        if (!fault)
            deliver(reader, &reader->record);
        return fault;
    }

    if (!reader->in_block)
        return NULL;
    if (vulkan_block_ends_at(&reader->block, line)) {
        end_block(reader);
        return NULL;
    }
    return vulkan_block_take_line(&reader->block, line);
}

/* The whole log */

static void note_bad_line(struct log_reader *reader, const char *fault)
{
    reader->bad_lines++;
    if (reader->bad_lines <= MOST_WARNINGS)
        findings_add(reader->warnings, SEVERITY_WARNING, "line %" PRId64 " is left out: %s",
                     reader->line_number, fault);
}

static void note_further_bad_lines(const struct log_reader *reader)
{
    int64_t further = reader->bad_lines - MOST_WARNINGS;
    if (further > 0)
        findings_add(reader->warnings, SEVERITY_WARNING, "%s left out",
                     units_amount(further, "more bad line").text);
}

static bool read_entries(struct log_reader *reader, struct read_buffer *text, struct error *error)
{
    for (;;) {
        struct slice line;
        enum line_search search = next_line(text, &line);
        if (search == LINE_NONE)
            break;
        reader->line_number++;
        if (search == LINE_TOO_LONG) {
            error_set(error, "line %" PRId64 " is longer than %d MiB, which is the limit",
                      reader->line_number, LONGEST_LINE_MIB);
            error_advise(error, "remove it from the log");
            return false;
        }
        const char *fault = take_line(reader, visible_part(line));
        if (fault)
            note_bad_line(reader, fault);
    }
    end_block(reader);

    if (text->failed) {
        *error = text->failure;
        return false;
    }
    if (reader->entries == 0) {
        /* Whatever is not a trace is tried as a log, so the message speaks of both. */
        error_set(error, "it has no traceEvents, no usable timings record and no \"Vulkan Timings:\" block");
        error_advise(error, "name a Chrome trace, a timings.jsonl, or a log made with GGML_VK_PERF_LOGGER=1");
        error->foreign = true;
        return false;
    }
    return true;
}

bool logs_read(struct source *source, struct log_sink sink, bool *damaged, finding_list *warnings,
               struct error *error)
{
    struct log_reader reader = {.sink = sink, .warnings = warnings};
    struct read_buffer text;
    read_buffer_open(&text, source, CHUNK_BYTES);

    bool ok = read_entries(&reader, &text, error);
    note_further_bad_lines(&reader);
    *damaged = reader.bad_lines > 0;

    read_buffer_close(&text);
    log_entry_free(&reader.record);
    vulkan_block_free(&reader.block);
    return ok;
}
