/* One line of each log format. */
#include "read/logs/logs.h"

#include "base/decimal.h"
#include "base/units.h"
#include "read/chrome/sax.h"

/* A year. Sums of such times stay far from overflow. */
#define LONGEST_TIME (SECOND * 3600 * 24 * 366)

static bool parse_duration(struct slice text, int scale, int64_t *time)
{
    return decimal_scaled(text, scale, time) && *time >= 0 && *time <= LONGEST_TIME;
}

static void add_row(struct log_entry *entry, struct slice name, int64_t count, int64_t total)
{
    struct buffer clean = {0};
    text_repair(&clean, name);
    *ARRAY_PUSH(entry->rows) = (struct log_row){names_add(&entry->names, buffer_slice(&clean)), count, total};
    buffer_free(&clean);
}

static void describe_other_keys(yajl_val record, struct buffer *details)
{
    for (size_t i = 0; i < record->u.object.len; i++) {
        const char *key = record->u.object.keys[i];
        yajl_val value = record->u.object.values[i];
        const char *text = YAJL_IS_TRUE(value)    ? "true"
                           : YAJL_IS_FALSE(value) ? "false"
                                                  : sax_text(value).data;
        if (*text && strcmp(key, "kind") != 0 && strcmp(key, "total_s") != 0)
            buffer_printf(details, "%s%s=%s", details->length ? ", " : "", key, text);
    }
}

static const char *take_record(yajl_val record, struct log_entry *entry)
{
    struct slice kind = sax_text(sax_member(record, "kind"));
    yajl_val phases = sax_member(record, "phases");
    entry->cold = strcasecmp(kind.data, "cold") == 0;
    if (!entry->cold && strcasecmp(kind.data, "warm") != 0)
        return "its \"kind\" is not cold or warm";
    if (!parse_duration(sax_text(sax_member(record, "total_s")), 9, &entry->total))
        return "its \"total_s\" is not a number of seconds";
    if (!YAJL_IS_ARRAY(phases))
        return "it has no list of \"phases\"";
    for (size_t i = 0; i < phases->u.array.len; i++) {
        struct slice name = sax_text(sax_member(phases->u.array.values[i], "name"));
        int64_t time;
        if (!name.length ||
            !parse_duration(sax_text(sax_member(phases->u.array.values[i], "secs")), 9, &time))
            return "a phase lacks its \"name\" or its \"secs\"";
        add_row(entry, name, 1, time);
    }
    describe_other_keys(record, &entry->details);
    return NULL;
}

const char *logs_parse_record(struct slice line, struct log_entry *entry)
{
    yajl_val record = sax_tree(line);
    const char *fault = record ? take_record(record, entry) : "it is not valid JSON";
    yajl_tree_free(record);
    return fault;
}

static struct slice next_word(struct slice *rest)
{
    const char *space = memchr(rest->data, ' ', rest->length), *end = rest->data + rest->length;
    struct slice word = slice_between(rest->data, space ? space : end);
    *rest = text_trim(slice_between(word.data + word.length, end));
    return word;
}

/* `NUMBER us` or `NUMBER ms`, in units of 10^-finer nanoseconds. */
static bool next_time(struct slice *rest, int finer, int64_t *time)
{
    struct slice number = next_word(rest), unit = next_word(rest);
    return (slice_is(unit, "us") || slice_is(unit, "ms")) &&
           parse_duration(number, (*unit.data == 'u' ? 3 : 6) + finer, time);
}

const char *logs_parse_vulkan_row(struct slice line, struct log_entry *entry)
{
    static const char form[] = "a row should read NAME: COUNT x MEAN us";
    const char *colon = NULL, *end = line.data + line.length;
    for (const char *at = line.data; at + 1 < end; at++)
        if (at[0] == ':' && at[1] == ' ')
            colon = at;
    struct slice rest = text_trim(slice_between(colon ? colon + 1 : end, end));
    struct slice count_text = next_word(&rest);
    if (!slice_is(next_word(&rest), "x"))
        return NULL; /* other output */
    /* The mean is kept in picoseconds, so that its rounding is not multiplied by the count. */
    int64_t count, mean, total;
    if (!decimal_integer(count_text, &count) || count < 0 || count > INT32_MAX || !next_time(&rest, 3, &mean))
        return form;
    __int128 product = ((__int128)count * mean + 500) / 1000;
    total = (int64_t)MINIMUM(product, LONGEST_TIME);
    if (slice_starts(rest, "=") && (next_word(&rest), !next_time(&rest, 0, &total)))
        return form;
    if (product > LONGEST_TIME || (rest.length && *rest.data != '('))
        return form;
    add_row(entry, text_trim(slice_between(line.data, colon)), count, total);
    return NULL;
}
