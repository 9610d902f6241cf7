#include "read/chrome/excerpt.h"

#include "base/decimal.h"
#include "base/text.h"
#include "read/chrome/batch.h"

#include <inttypes.h>

void excerpt_compact(struct buffer *out, struct slice valid)
{
    const char *end = valid.data + valid.length;
    for (const char *at = valid.data; at < end;) {
        const char *start = at;
        while (at < end && (unsigned char)*at > ' ') {
            if (*at++ != '"')
                continue;
            while (*at != '"')
                at += *at == '\\' ? 2 : 1;
            at++;
        }
        text_repair(out, slice_between(start, at));
        while (at < end && (unsigned char)*at <= ' ')
            at++;
    }
}

void excerpt_identifier(struct buffer *out, struct slice text)
{
    int64_t number;
    if (decimal_integer(text, &number))
        buffer_printf(out, "%" PRId64, number);
    else
        text_json(out, text);
}

void excerpt_time(struct buffer *out, int64_t time)
{
    buffer_printf(out, "%s%lld.%03lld", time < 0 ? "-" : "", llabs(time) / 1000, llabs(time) % 1000);
}

static void write_members(struct buffer *out, const struct fields *fields, uint32_t chosen)
{
    const char *separator = "";
    for (enum field field = 0; field < FIELD_NONE; field++) {
        if (!(fields->present & chosen & FIELD_BIT(field)))
            continue;
        int64_t time;
        struct slice value = fields->value[field];
        buffer_printf(out, "%s\"%s\":", separator, field_keys[field]);
        separator = ",";
        if ((field == FIELD_TS || field == FIELD_DUR) && batch_parse_time(value, &time))
            excerpt_time(out, time);
        else if (field == FIELD_NAME || field == FIELD_CAT || field == FIELD_PH)
            text_json(out, value);
        else
            excerpt_identifier(out, value);
    }
}

static bool overlaps(const struct excerpt *excerpt, const struct fields *fields)
{
    int64_t time, duration = 0;
    bool memory = fields_name_memory(fields);
    if (!memory && fields_type(fields) == 'M')
        return true;
    if (!batch_parse_time(fields_get(fields, FIELD_TS), &time) || (!time && excerpt->zero_is_unknown) ||
        (!memory && fields_type(fields) == 'X' &&
         !batch_parse_time(fields_get(fields, FIELD_DUR), &duration)))
        return false;
    return time <= excerpt->to && (time >= excerpt->from || time + duration > excerpt->from);
}

void excerpt_event(struct buffer *out, const struct excerpt *excerpt, const struct fields *fields,
                   struct slice valid)
{
    if (!overlaps(excerpt, fields))
        return;
    buffer_add(out, ",\n");
    if (valid.length) {
        excerpt_compact(out, valid);
        return;
    }
    buffer_add(out, "{");
    write_members(out, fields, FIELDS_OF_EVENT);
    buffer_add(out, ",\"args\":{");
    write_members(out, fields, FIELDS_OF_ARGS);
    buffer_add(out, "}}");
}
