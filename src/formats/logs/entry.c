#include "formats/logs/entry.h"

#include "base/decimal.h"
#include "base/order.h"
#include "base/text.h"
#include "base/text_match.h"
#include "json/tree.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Entries */

/* Reads a decimal number as a time, in units 10^scale times finer than the text's.
 * Returns false if it is no number, is negative, or comes to more than LOG_LONGEST_TIME. */
static bool parse_time(struct slice number, int scale, int64_t *time)
{
    if (!decimal_scaled(number, scale, time))
        return false;
    return *time >= 0 && *time <= LOG_LONGEST_TIME;
}

/* Appends a row, with a repaired copy of `name`. */
static void add_row(struct log_entry *entry, struct slice name, int64_t count, int64_t total)
{
    struct buffer repaired = {0};
    text_repair(&repaired, name);
    uint32_t number = names_add(&entry->names, buffer_slice(&repaired));
    buffer_free(&repaired);
    *ARRAY_PUSH(entry->rows) = (struct log_row){.name = number, .count = count, .total = total};
}

/* Forgets the rows, names and details, and keeps the memory. */
static void clear_entry(struct log_entry *entry)
{
    entry->rows.count = 0;
    entry->details.length = 0;
    names_clear(&entry->names);
}

void log_entry_free(struct log_entry *entry)
{
    free(entry->rows.items);
    names_free(&entry->names);
    buffer_free(&entry->details);
}

/* A record of a timings.jsonl */

/* A second is 10^9 nanoseconds. */
enum { SECONDS_SCALE = 9 };

bool timings_record_has_key(struct slice line)
{
    return slice_holds(line, "\"total_s\"") || slice_holds(line, "\"phases\"");
}

/* The text is empty for a list, an object and null, which have no short form. */
static const char *plain_value_text(yajl_val value)
{
    if (YAJL_IS_TRUE(value))
        return "true";
    if (YAJL_IS_FALSE(value))
        return "false";
    return json_tree_text(value).data;
}

static void describe_other_keys(yajl_val record, struct buffer *details)
{
    for (size_t i = 0; i < record->u.object.len; i++) {
        const char *key = record->u.object.keys[i];
        if (strcmp(key, "kind") == 0 || strcmp(key, "total_s") == 0)
            continue;
        const char *value = plain_value_text(record->u.object.values[i]);
        if (value[0] == '\0')
            continue;
        if (details->length > 0)
            buffer_add(details, ", ");
        buffer_printf(details, "%s=%s", key, value);
    }
}

static const char *read_record(yajl_val record, struct log_entry *entry)
{
    /* Only an object has a kind, so from here on the record is one. */
    const char *kind = json_tree_member_text(record, "kind").data;
    entry->cold = strcasecmp(kind, "cold") == 0;
    if (!entry->cold && strcasecmp(kind, "warm") != 0)
        return "its \"kind\" is not cold or warm";
    if (!parse_time(json_tree_member_text(record, "total_s"), SECONDS_SCALE, &entry->total))
        return "its \"total_s\" is not a number of seconds";

    yajl_val phases = json_tree_member(record, "phases");
    if (!YAJL_IS_ARRAY(phases))
        return "it has no list of \"phases\"";
    for (size_t i = 0; i < phases->u.array.len; i++) {
        yajl_val phase = phases->u.array.values[i];
        struct slice name = json_tree_member_text(phase, "name");
        int64_t time;
        if (name.length == 0 || !parse_time(json_tree_member_text(phase, "secs"), SECONDS_SCALE, &time))
            return "a phase lacks its \"name\" or its \"secs\"";
        add_row(entry, name, 1, time);
    }
    describe_other_keys(record, &entry->details);
    return NULL;
}

/* Python's json writes NaN and Infinity, as for a loss that has diverged. They become strings here. */
static void quote_bare_words(struct slice text, struct buffer *out)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    bool in_string = false;
    while (text.length > 0) {
        size_t length = in_string && text.data[0] == '\\' ? MINIMUM(2, text.length) : 1;
        const char *quote = "";
        if (text.data[0] == '"')
            in_string = !in_string;
        for (size_t i = 0; i < COUNT_OF(words) && !in_string; i++) {
            if (slice_starts(text, words[i])) {
                length = strlen(words[i]);
                quote = "\"";
            }
        }
        buffer_add(out, quote);
        buffer_append(out, text.data, length);
        buffer_add(out, quote);
        text = slice_after(text, length);
    }
}

static yajl_val parse_as_python_does(struct slice text)
{
    yajl_val record = json_tree_parse(text);
    if (record)
        return record;
    struct buffer valid = {0};
    quote_bare_words(text, &valid);
    record = json_tree_parse(buffer_slice(&valid));
    buffer_free(&valid);
    return record;
}

bool timings_record_is_whole(struct slice text)
{
    yajl_val record = parse_as_python_does(text);
    bool is_whole = record != NULL;
    yajl_tree_free(record);
    return is_whole;
}

const char *timings_record_parse(struct slice text, struct log_entry *entry)
{
    clear_entry(entry);
    entry->format = LOG_TIMINGS;

    yajl_val record = parse_as_python_does(text);
    if (!record)
        return "it is not valid JSON";
    const char *fault = read_record(record, entry);
    yajl_tree_free(record);
    return fault;
}

/* A block of ggml's Vulkan log */

#define HEADING "Vulkan Timings:"
#define LAST_LINE "Total time:"

/* This many bytes at the end of a logger's prefix are the same on each line. */
enum { PREFIX_TAIL = 2 };

/* The value of each unit is its power of ten in picoseconds. */
enum time_unit { UNIT_PICOSECOND = 0, UNIT_NANOSECOND = 3, UNIT_MICROSECOND = 6, UNIT_MILLISECOND = 9 };
enum { PICOSECONDS_PER_NANOSECOND = 1000 };

const char *vulkan_block_find_heading(struct slice line)
{
    return memmem(line.data, line.length, HEADING, strlen(HEADING));
}

void vulkan_block_start(struct vulkan_block *block, struct slice prefix)
{
    clear_entry(&block->entry);
    block->entry.format = LOG_VULKAN;
    block->prefix.length = 0;
    buffer_add_slice(&block->prefix, prefix);
}

/* A prefix may hold a time, so only its length and its tail are compared with those of the heading's:
 *
 *     [12:00:01.250] Vulkan Timings:
 *     [12:00:01.254] ADD: 12 x 31.5 us
 */
static struct slice without_prefix(const struct vulkan_block *block, struct slice line)
{
    size_t length = block->prefix.length;
    if (length == 0 || line.length <= length)
        return line;
    size_t tail = MINIMUM(length, PREFIX_TAIL);
    if (memcmp(line.data + length - tail, block->prefix.data + length - tail, tail) != 0)
        return line;
    return slice_after(line, length);
}

bool vulkan_block_ends_at(const struct vulkan_block *block, struct slice line)
{
    return slice_starts(without_prefix(block, line), LAST_LINE);
}

/* Takes the first word, and the white space after it, off `rest`. The word is empty at the end. */
static struct slice next_word(struct slice *rest)
{
    struct slice word = *rest;
    const char *space = memchr(rest->data, ' ', rest->length);
    if (space)
        word = slice_between(rest->data, space);
    *rest = text_trim(slice_after(*rest, word.length));
    return word;
}

/* Takes "31.5 us" or "1.2 ms" off `rest`, and gives it in the unit that is wanted. */
static bool next_time(struct slice *rest, enum time_unit wanted, int64_t *time)
{
    struct slice number = next_word(rest);
    struct slice unit = next_word(rest);
    if (slice_is(unit, "us"))
        return parse_time(number, UNIT_MICROSECOND - (int)wanted, time);
    if (slice_is(unit, "ms"))
        return parse_time(number, UNIT_MILLISECOND - (int)wanted, time);
    return false;
}

/* The time of `count` calls, from the text after the "x": "1.2 ms", "1.2 ms = 28.8 ms", and either with a
 * rate such as "(538 GFLOPS/s)" after it. */
static bool parse_total(struct slice rest, int64_t count, int64_t *total)
{
    /* The mean is kept in picoseconds, so that its rounding is not multiplied by the count. */
    int64_t mean;
    if (!next_time(&rest, UNIT_PICOSECOND, &mean))
        return false;
    __int128 picoseconds = (__int128)count * mean;
    __int128 nanoseconds = (picoseconds + PICOSECONDS_PER_NANOSECOND / 2) / PICOSECONDS_PER_NANOSECOND;
    if (nanoseconds > LOG_LONGEST_TIME)
        return false;
    *total = (int64_t)nanoseconds;

    /* A total that is written out is more exact than the product of a rounded mean. */
    if (slice_starts(rest, "=")) {
        next_word(&rest);
        if (!next_time(&rest, UNIT_NANOSECOND, total))
            return false;
    }
    return rest.length == 0 || slice_starts(rest, "(");
}

static enum vulkan_form form_of(struct slice times)
{
    if (slice_holds(times, " = "))
        return VULKAN_WITH_TOTALS;
    return slice_holds(times, " us") ? VULKAN_IN_MICROSECONDS : VULKAN_IN_MILLISECONDS;
}

static bool parse_count(struct slice text, int64_t *count)
{
    if (!decimal_integer(text, count))
        return false;
    return *count >= 0 && *count <= INT32_MAX;
}

/* The colon of the last ": ", since a name may hold one too; NULL if there is none. */
static const char *find_end_of_name(struct slice line)
{
    const char *colon = NULL;
    for (size_t i = 0; i + 1 < line.length; i++) {
        if (line.data[i] == ':' && line.data[i + 1] == ' ')
            colon = &line.data[i];
    }
    return colon;
}

const char *vulkan_block_add_line(struct vulkan_block *block, struct slice line)
{
    /* A line with "NAME: WORD x" is meant as a row. One such as "loading model: 80% done" is not. */
    line = without_prefix(block, line);
    const char *colon = find_end_of_name(line);
    if (!colon)
        return NULL;
    struct slice name = slice_between(line.data, colon);
    struct slice rest = text_trim(slice_after(line, name.length + 1));
    struct slice count_text = next_word(&rest);
    struct slice times_sign = next_word(&rest);
    if (!slice_is(times_sign, "x"))
        return NULL;

    static const char fault[] = "a row should read NAME: COUNT x MEAN us";
    int64_t count;
    if (!parse_count(count_text, &count))
        return fault;
    int64_t total;
    if (!parse_total(rest, count, &total))
        return fault;
    add_row(&block->entry, text_trim(name), count, total);
    block->form = form_of(rest);
    return NULL;
}

static bool is_start_of(struct slice part, const char *whole)
{
    return part.length > 0 && part.length < strlen(whole) && memcmp(part.data, whole, part.length) == 0;
}

/* "MUL_M", "ADD: 7" or "ADD: 72 x 15", but neither "DONE" nor "INFO: finished". */
static bool is_cut_row(struct slice line)
{
    struct slice rest = line;
    struct slice word = next_word(&rest);
    for (size_t i = 0; i < word.length; i++)
        if (word.data[i] >= 'a' && word.data[i] <= 'z')
            return false;
    const char *colon = find_end_of_name(line);
    if (!colon)
        return slice_holds(word, "_");

    rest = text_trim(slice_between(colon + 1, line.data + line.length));
    int64_t count;
    int64_t total;
    if (!parse_count(next_word(&rest), &count))
        return false;
    struct slice times_sign = next_word(&rest);
    return times_sign.length == 0 || (slice_is(times_sign, "x") && !parse_total(rest, count, &total));
}

bool vulkan_block_is_cut_line(const struct vulkan_block *block, bool is_within, struct slice line)
{
    line = without_prefix(block, line);
    if (is_start_of(line, HEADING))
        return true;
    if (!is_within)
        return false;
    if (slice_starts(line, LAST_LINE))
        return !slice_holds(line, " us");
    return is_start_of(line, LAST_LINE) || is_cut_row(line);
}

void vulkan_block_free(struct vulkan_block *block)
{
    log_entry_free(&block->entry);
    buffer_free(&block->prefix);
}
