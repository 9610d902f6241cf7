#include "formats/logs/logs.h"

#include "base/order.h"
#include "base/text_match.h"
#include "base/units.h"
#include "formats/logs/entry.h"
#include "input/read_buffer.h"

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
    bool in_block;                 /* `block` has started, and is not yet delivered */
    bool had_total;                /* the latest block that has ended did so in its total */
    enum vulkan_form earlier_form; /* of that block */
    bool lacks_line_end;           /* the last line does */
    bool is_cut;
    int64_t lost_cold_line; /* that of a bad record which no good one of its kind follows; else 0 */
    int64_t lost_warm_line;
    char numbered_end;   /* the byte that ends a line as an editor counts them */
    int64_t line_number; /* of the current line, from 1 */
    int64_t time;        /* of all entries and their rows */
    bool is_too_long;    /* that sum has overflowed */
    int64_t entries;
    int64_t bad_lines;
};

/* Cutting the text into lines */

enum line_search { LINE_FOUND, LINE_NONE, LINE_TOO_LONG };

/* A CR ends a line too. A progress bar returns to the line's start with it, and a row may follow:
 *
 *     " 50%|#####     |\rADD: 12 x 31.5 us"
 *
 * The line is valid until the next call. `end` gets the byte that ends it, or NUL if the text does.
 * LINE_NONE also follows a failure to read. */
static enum line_search next_line(struct read_buffer *text, struct slice *line, char *end)
{
    while (!text->failed) {
        size_t held = read_buffer_held(text);
        const char *line_end = text_find_line_end(slice_between(text->next, text->end));
        if (line_end) {
            *line = slice_between(text->next, line_end);
            *end = *line_end;
            text->next = line_end + 1;
            return LINE_FOUND;
        }
        if (held > LONGEST_LINE_MIB * MIB)
            return LINE_TOO_LONG;
        if (text->ended) {
            if (held == 0)
                return LINE_NONE;
            *line = slice_between(text->next, text->end);
            *end = '\0';
            text->next = text->end;
            return LINE_FOUND;
        }
        read_buffer_more(text);
    }
    return LINE_NONE;
}

/* Telling the formats apart */

static void deliver(struct log_reader *reader, struct log_entry *entry)
{
    if (__builtin_add_overflow(reader->time, entry->total, &reader->time))
        reader->is_too_long = true;
    ARRAY_EACH (row, entry->rows)
        if (__builtin_add_overflow(reader->time, row->total, &reader->time))
            reader->is_too_long = true;
    if (!reader->is_too_long)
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

/* The last record of each kind is what gets shown, so an older one must not stand in for it unseen. */
static const char *read_record(struct log_reader *reader, struct slice text)
{
    const char *fault = timings_record_parse(text, &reader->record);
    if (!fault)
        deliver(reader, &reader->record);
    bool is_cold = fault ? slice_holds(text, "\"cold\"") : reader->record.cold;
    int64_t *lost_line = is_cold ? &reader->lost_cold_line : &reader->lost_warm_line;
    if (!fault)
        *lost_line = 0;
    else if (timings_record_has_key(text))
        *lost_line = reader->line_number;
    return fault;
}

/* Returns NULL, or what is wrong with the line. */
static const char *read_line(struct log_reader *reader, struct slice line)
{
    const char *heading = vulkan_block_find_heading(line);
    if (heading) {
        /* A block without a total lasts until the next one starts. */
        if (reader->in_block)
            reader->had_total = false;
        end_block(reader);
        vulkan_block_start(&reader->block, slice_between(line.data, heading));
        reader->in_block = true;
        return NULL;
    }

    const char *record = find_record(reader, line);
    if (record)
        return read_record(reader, slice_between(record, line.data + line.length));

    if (!reader->in_block)
        return NULL;
    if (vulkan_block_ends_at(&reader->block, line)) {
        reader->had_total = true;
        reader->earlier_form = reader->block.form;
        end_block(reader);
        return NULL;
    }
    return vulkan_block_add_line(&reader->block, line);
}

/* The whole log */

/* Whether a last line that lacks its line break was cut. A whole line may lack it too, as after some
 * editors. */
static bool is_cut_line(const struct log_reader *reader, struct slice line)
{
    const char *record = find_record(reader, line);
    if (record)
        return !timings_record_is_whole(slice_between(record, line.data + line.length));
    return vulkan_block_is_cut_line(&reader->block, reader->in_block, line);
}

/* Whether the block that is open at the end of the log lacks its own end. */
static bool is_cut_block(const struct log_reader *reader)
{
    /* The loggers that write each row's total also end each block in one. */
    if (reader->block.entry.rows.count == 0 || reader->block.form == VULKAN_WITH_TOTALS)
        return true;
    if (!reader->had_total)
        return false;
    /* An older one that ends one block in a total ends all so. */
    if (reader->block.form == reader->earlier_form)
        return true;
    /* "ADD: 2 x 5 us" may be what is left of "ADD: 2 x 5 us = 10 us". */
    return reader->lacks_line_end && reader->block.form == VULKAN_IN_MICROSECONDS;
}

static bool read_lines(struct log_reader *reader, struct read_buffer *text, struct error *error)
{
    for (;;) {
        struct slice line;
        char end;
        enum line_search search = next_line(text, &line, &end);
        if (search == LINE_NONE)
            return true;
        if (search == LINE_TOO_LONG) {
            error_set(error, "line %" PRId64 " is longer than %d MiB, which is the limit",
                      reader->line_number, LONGEST_LINE_MIB);
            error_advise(error, "remove it from the log");
            return false;
        }
        reader->lacks_line_end = end == '\0';
        if (reader->lacks_line_end && is_cut_line(reader, text_trim(line))) {
            reader->is_cut = true;
            continue;
        }
        const char *fault = read_line(reader, text_trim(line));
        if (fault) {
            reader->bad_lines++;
            if (reader->bad_lines <= MOST_WARNINGS)
                findings_add(reader->warnings, SEVERITY_WARNING, "line %" PRId64 " is left out: %s",
                             reader->line_number, fault);
        }
        if (end == reader->numbered_end)
            reader->line_number++;
    }
}

static bool read_entries(struct log_reader *reader, struct read_buffer *text, struct error *error)
{
    if (!read_lines(reader, text, error))
        return false;
    if (reader->in_block && is_cut_block(reader)) {
        reader->is_cut = true;
    } else if (reader->in_block && reader->entries == 0 && reader->block.form == VULKAN_IN_MICROSECONDS) {
        /* Only some of the loggers that write such rows end a block in a total, and no other block tells
         * which. */
        findings_add(reader->warnings, SEVERITY_WARNING, "its only block has no line with the total time");
        findings_advise(reader->warnings, "older loggers write none, but check that the log is all there");
    }
    end_block(reader);

    if (text->failed) {
        *error = text->failure;
        return false;
    }
    if (reader->is_too_long) {
        error_set(error, "its times come to more than 292 years, which cannot be added up");
        error_advise(error, "check their units");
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

static void warn_of_cut(const struct log_reader *reader, const struct source *source)
{
    if (source_is_cut(source))
        findings_add(reader->warnings, SEVERITY_WARNING, "its compressed data is cut short");
    else
        findings_add(reader->warnings, SEVERITY_WARNING, "it is cut short at line %" PRId64,
                     reader->line_number);
    findings_advise(reader->warnings, "the figures leave out whatever followed, so copy or record it again");
}

bool logs_read(struct source *source, struct log_sink sink, struct log_damage *damage, finding_list *warnings,
               struct error *error)
{
    struct log_reader reader = {
        .sink = sink,
        .warnings = warnings,
        .numbered_end = slice_holds(source_head(source), "\n") ? '\n' : '\r',
        .line_number = 1,
    };
    struct read_buffer text;
    read_buffer_open(&text, source, CHUNK_BYTES);

    bool ok = read_entries(&reader, &text, error);
    int64_t further = reader.bad_lines - MOST_WARNINGS;
    if (further > 0)
        findings_add(warnings, SEVERITY_WARNING, "%s left out", units_amount(further, "more bad line").text);
    *damage = (struct log_damage){
        .has_bad_lines = reader.bad_lines > 0,
        .is_cut = reader.is_cut || source_is_cut(source),
    };
    if (damage->is_cut)
        warn_of_cut(&reader, source);
    int64_t lost_line = MAXIMUM(reader.lost_cold_line, reader.lost_warm_line);
    if (lost_line > 0) {
        damage->lacks_last_record = true;
        findings_add(warnings, SEVERITY_WARNING, "line %" PRId64 " was the last record of its kind",
                     lost_line);
        findings_advise(warnings, "any that is shown in its place is older, so mend that line");
    }

    read_buffer_close(&text);
    log_entry_free(&reader.record);
    vulkan_block_free(&reader.block);
    return ok;
}
