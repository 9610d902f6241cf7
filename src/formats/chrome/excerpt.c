#include "formats/chrome/excerpt.h"

#include "base/privacy.h"
#include "formats/chrome/counters.h"
#include "formats/chrome/values.h"

bool excerpt_includes(const struct excerpt_bounds *bounds, const struct fields *fields)
{
    /* Some writers give memory events the type X, and a "dur" that means nothing. */
    bool is_memory = fields_name_memory(fields);
    char type = fields_type(fields);
    /* Metadata names the processes and threads, whatever its time. */
    if (type == 'M' && !is_memory)
        return true;
    if (bounds->has_only_metadata)
        return false;
    /* An export of an export writes its own counters again. */
    if (type == 'C' && counters_find_rule(fields) == counters_export_rule)
        return false;

    int64_t start;
    if (!values_parse_time(fields_get(fields, FIELD_TS), &start))
        return false;
    if (start == 0 && bounds->zero_is_unknown)
        return false;
    int64_t duration = 0;
    if (type == 'X' && !is_memory) {
        if (!values_parse_time(fields_get(fields, FIELD_DUR), &duration))
            return false;
    }
    if (start > bounds->to)
        return false;
    return start >= bounds->from || start + duration > bounds->from;
}

static void end_event(struct buffer *excerpt)
{
    buffer_append(excerpt, "", 1);
}

void excerpt_add_valid(struct buffer *excerpt, struct slice valid)
{
    values_append_compact(excerpt, valid);
    end_event(excerpt);
}

static void write_time(struct json_writer *writer, int64_t time)
{
    struct buffer text = {0};
    values_append_time(&text, time);
    json_write_valid(writer, buffer_slice(&text));
    buffer_free(&text);
}

/* A field does not say whether it was quoted, so its meaning decides. */
static void write_member(struct json_writer *writer, enum field field, struct slice value)
{
    int64_t time;
    json_write_text(writer, field_keys[field]);
    switch (field) {
    case FIELD_NAME:
    case FIELD_CAT:
    case FIELD_PH:
        json_write_slice(writer, value);
        break;
    case FIELD_TS:
    case FIELD_DUR:
        if (values_parse_time(value, &time))
            write_time(writer, time);
        else
            values_write_identifier(writer, value);
        break;
    default:
        values_write_identifier(writer, value);
        break;
    }
}

static void write_members(struct json_writer *writer, const struct fields *fields, uint32_t set)
{
    for (uint32_t rest = fields->present & set; rest; rest = field_set_rest(rest)) {
        enum field field = field_set_first(rest);
        write_member(writer, field, fields->value[field]);
    }
}

void excerpt_add_salvaged(struct buffer *excerpt, const struct fields *fields)
{
    struct json_writer *writer = json_writer_new(excerpt, JSON_COMPACT);
    json_begin_object(writer);
    write_members(writer, fields, FIELDS_OF_EVENT);
    json_write_text(writer, field_keys[FIELD_ARGS]);
    json_begin_object(writer);
    write_members(writer, fields, FIELDS_OF_ARGS);
    json_end_object(writer);
    json_end_object(writer);
    json_writer_free(writer);
    end_event(excerpt);
}

void excerpt_write(const struct buffer *excerpt, const char *host, struct json_writer *writer)
{
    struct buffer metadata = {0};
    size_t offset = 0;
    while (offset < excerpt->length) {
        struct slice event = slice_of(excerpt->data + offset);
        offset += event.length + 1;
        if (host && slice_holds(event, "\"ph\":\"M\"")) {
            metadata.length = 0;
            buffer_add_slice(&metadata, event);
            privacy_hide_host(&metadata, host);
            event = buffer_slice(&metadata);
        }
        json_break_line(writer, 0);
        json_write_valid(writer, event);
    }
    buffer_free(&metadata);
}
