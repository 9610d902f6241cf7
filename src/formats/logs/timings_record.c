#include "formats/logs/timings_record.h"

#include "base/order.h"
#include "json/tree.h"

#include <string.h>
#include <strings.h>

/* A second is 10^9 nanoseconds. */
enum { SECONDS_SCALE = 9 };

bool timings_record_has_key(struct slice line)
{
    return slice_holds(line, "\"total_s\"") || slice_holds(line, "\"phases\"");
}

static bool take_kind(yajl_val record, struct log_entry *entry)
{
    const char *kind = json_tree_member_text(record, "kind").data;
    entry->cold = strcasecmp(kind, "cold") == 0;
    return entry->cold || strcasecmp(kind, "warm") == 0;
}

static bool take_phase(yajl_val phase, struct log_entry *entry)
{
    struct slice name = json_tree_member_text(phase, "name");
    if (name.length == 0)
        return false;
    int64_t time;
    if (!log_entry_parse_time(json_tree_member_text(phase, "secs"), SECONDS_SCALE, &time))
        return false;
    log_entry_add_row(entry, name, 1, time);
    return true;
}

/* Empty for a list, an object and null, which have no short form. */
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

static const char *take_record(yajl_val record, struct log_entry *entry)
{
    /* Only an object has a kind, so from here on the record is one. */
    if (!take_kind(record, entry))
        return "its \"kind\" is not cold or warm";
    if (!log_entry_parse_time(json_tree_member_text(record, "total_s"), SECONDS_SCALE, &entry->total))
        return "its \"total_s\" is not a number of seconds";

    yajl_val phases = json_tree_member(record, "phases");
    if (!YAJL_IS_ARRAY(phases))
        return "it has no list of \"phases\"";
    for (size_t i = 0; i < phases->u.array.len; i++) {
        if (!take_phase(phases->u.array.values[i], entry))
            return "a phase lacks its \"name\" or its \"secs\"";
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
    log_entry_clear(entry);
    entry->format = LOG_TIMINGS;

    yajl_val record = parse_as_python_does(text);
    if (!record)
        return "it is not valid JSON";
    const char *fault = take_record(record, entry);
    yajl_tree_free(record);
    return fault;
}
