#include "formats/logs/vulkan_block.h"

#include "base/decimal.h"
#include "base/order.h"
#include "base/text_match.h"

#include <string.h>

#define HEADING "Vulkan Timings:"
#define LAST_LINE "Total time:"

/* So many bytes at the end of a logger's prefix are the same on each line. */
enum { PREFIX_TAIL = 2 };

/* Each unit as a power of ten of a picosecond. */
enum time_unit { UNIT_PICOSECOND = 0, UNIT_NANOSECOND = 3, UNIT_MICROSECOND = 6, UNIT_MILLISECOND = 9 };
enum { PICOSECONDS_PER_NANOSECOND = 1000 };

const char *vulkan_block_find_heading(struct slice line)
{
    return memmem(line.data, line.length, HEADING, strlen(HEADING));
}

void vulkan_block_start(struct vulkan_block *block, struct slice prefix)
{
    log_entry_clear(&block->entry);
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
static struct slice take_word(struct slice *rest)
{
    struct slice word = *rest;
    const char *space = memchr(rest->data, ' ', rest->length);
    if (space)
        word = slice_between(rest->data, space);
    *rest = text_trim(slice_after(*rest, word.length));
    return word;
}

/* Takes "31.5 us" or "1.2 ms" off `rest`, and gives it in the unit that is wanted. */
static bool take_time(struct slice *rest, enum time_unit wanted, int64_t *time)
{
    struct slice number = take_word(rest);
    struct slice unit = take_word(rest);
    if (slice_is(unit, "us"))
        return log_entry_parse_time(number, UNIT_MICROSECOND - (int)wanted, time);
    if (slice_is(unit, "ms"))
        return log_entry_parse_time(number, UNIT_MILLISECOND - (int)wanted, time);
    return false;
}

/* The time of `count` calls, from the text after the "x": "1.2 ms", "1.2 ms = 28.8 ms", and either with a
 * rate such as "(538 GFLOPS/s)" after it. */
static bool parse_total(struct slice rest, int64_t count, int64_t *total)
{
    /* The mean is kept in picoseconds, so that its rounding is not multiplied by the count. */
    int64_t mean;
    if (!take_time(&rest, UNIT_PICOSECOND, &mean))
        return false;
    __int128 picoseconds = (__int128)count * mean;
    __int128 nanoseconds = (picoseconds + PICOSECONDS_PER_NANOSECOND / 2) / PICOSECONDS_PER_NANOSECOND;
    if (nanoseconds > LOG_LONGEST_TIME)
        return false;
    *total = (int64_t)nanoseconds;

    /* A total that is written out is more exact than the product of a rounded mean. */
    if (slice_starts(rest, "=")) {
        take_word(&rest);
        if (!take_time(&rest, UNIT_NANOSECOND, total))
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

const char *vulkan_block_take_line(struct vulkan_block *block, struct slice line)
{
    /* A line with "NAME: WORD x" is meant as a row. One such as "loading model: 80% done" is not. */
    line = without_prefix(block, line);
    const char *colon = find_end_of_name(line);
    if (!colon)
        return NULL;
    struct slice name = slice_between(line.data, colon);
    struct slice rest = text_trim(slice_after(line, name.length + 1));
    struct slice count_text = take_word(&rest);
    struct slice times_sign = take_word(&rest);
    if (!slice_is(times_sign, "x"))
        return NULL;

    static const char fault[] = "a row should read NAME: COUNT x MEAN us";
    int64_t count;
    if (!parse_count(count_text, &count))
        return fault;
    int64_t total;
    if (!parse_total(rest, count, &total))
        return fault;
    log_entry_add_row(&block->entry, text_trim(name), count, total);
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
    struct slice word = take_word(&rest);
    for (size_t i = 0; i < word.length; i++)
        if (word.data[i] >= 'a' && word.data[i] <= 'z')
            return false;
    const char *colon = find_end_of_name(line);
    if (!colon)
        return slice_holds(word, "_");

    rest = text_trim(slice_between(colon + 1, line.data + line.length));
    int64_t count;
    int64_t total;
    if (!parse_count(take_word(&rest), &count))
        return false;
    struct slice times_sign = take_word(&rest);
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
