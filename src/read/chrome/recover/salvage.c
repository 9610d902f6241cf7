#include "read/chrome/recover/salvage.h"

#include "read/chrome/recover/resync.h"
#include "read/chrome/sax.h"

struct salvage {
    struct lookahead *view;
    struct fields *fields;
    struct field_space *space;
    uint32_t seen;
    bool in_args;
};

/* False at the end of the view, and where the next event begins. */
static bool within_event(struct salvage *salvage, const char *at)
{
    return lookahead_has(salvage->view, at) && !(*at == '{' && resync_is_event(salvage->view, at));
}

static bool key_at(struct salvage *salvage, const char *at, bool any)
{
    struct slice key;
    if (!lookahead_key(salvage->view, at, &key))
        return false;
    enum field field = field_of_event_key(key);
    return any || (field != FIELD_NONE && !(salvage->seen & FIELD_BIT(field))) || slice_is(key, "s") ||
           slice_is(key, "id");
}

/* Whether the brace at `at` can be the end of the object being read. */
static bool closes_at(struct salvage *salvage, const char *at)
{
    if (lookahead_peek(salvage->view, at) != '}')
        return false;
    const char *next = lookahead_skip_separators(salvage->view, at + 1);
    if (!lookahead_has(salvage->view, next))
        return true;
    if (salvage->in_args)
        return *next == '}' || key_at(salvage, next, true);
    const char *inside = lookahead_skip_space(salvage->view, next + 1);
    return *next == ']' || (*next == '{' && (lookahead_peek(salvage->view, inside) == '"' ||
                                             !lookahead_has(salvage->view, inside)));
}

/* A quote ends its string only if the event goes on after it. Once a string has shown a bare quote it may
 * hold JSON of its own, so then only a key that events have will do. */
static const char *string_end(struct salvage *salvage, const char *start)
{
    bool bare_quotes = false;
    for (const char *at = start + 1; within_event(salvage, at); at++) {
        if (*at != '"')
            continue;
        const char *next = lookahead_skip_separators(salvage->view, at + 1);
        bool comma = memchr(at, ',', (size_t)(next - at));
        if (key_at(salvage, next, comma && (salvage->in_args || !bare_quotes)) || closes_at(salvage, next))
            return bare_quotes && slice_holds(slice_between(start, at), "\"Device Type\"") ? NULL : at + 1;
        bare_quotes = true;
    }
    return NULL;
}

static const char *container_end(struct salvage *salvage, const char *start)
{
    long braces = 0, brackets = 0;
    bool in_string = false;
    for (const char *at = start; within_event(salvage, at); at++) {
        if (*at == '"' && in_string) {
            const char *next = lookahead_skip_space(salvage->view, at + 1);
            char c = lookahead_peek(salvage->view, next);
            bool item_follows =
                c == ',' &&
                lookahead_peek(salvage->view, lookahead_skip_space(salvage->view, next + 1)) == '"';
            in_string = !(c == ']' || item_follows || (at[-1] != '\\' && (c == ',' || c == ':' || c == '}')));
        } else if (*at == '"') {
            in_string = true;
        } else if (!in_string) {
            braces += (*at == '{') - (*at == '}');
            brackets += (*at == '[') - (*at == ']');
            if (braces < 0 || brackets < 0)
                return NULL;
            if (!braces && !brackets)
                return at + 1;
        }
    }
    return NULL;
}

static const char *word_end(struct salvage *salvage, const char *start)
{
    size_t braces = 0;
    for (const char *at = start; within_event(salvage, at); at++) {
        if (*at == ',') {
            const char *next = lookahead_skip_separators(salvage->view, at);
            if (!braces && (lookahead_peek(salvage->view, next) == '}' || key_at(salvage, next, true)))
                return at;
            at = next - 1;
        } else if (!braces && (*at == '}' || key_at(salvage, at, true))) {
            return at;
        } else if (*at == '{' || *at == '}') {
            braces = *at == '{' ? braces + 1 : braces - 1;
        }
    }
    return NULL;
}

static struct slice clean_string(struct slice quoted, struct buffer *out)
{
    if (sax_unquote(quoted, out))
        return buffer_slice(out);
    out->length = 0;
    buffer_append(out, quoted.data + 1, quoted.length - 2);
    for (size_t i = 0; i < out->length; i++)
        if ((unsigned char)out->data[i] < ' ')
            out->data[i] = ' ';
    return buffer_slice(out);
}

static const char *take_value(struct salvage *salvage, const char *at, enum field field)
{
    char first = lookahead_peek(salvage->view, at);
    const char *end = first == '"'                   ? string_end(salvage, at)
                      : first == '{' || first == '[' ? container_end(salvage, at)
                                                     : word_end(salvage, at);
    if (!end || field == FIELD_NONE || field == FIELD_ARGS)
        return end;
    struct slice value = slice_between(at, end);
    if (first == '"')
        value = clean_string(value, &salvage->space->text[field]);
    else if (lookahead_peek(salvage->view, end) == '"')
        value.length = 0; /* the damage that took its comma may have taken digits too */
    else
        value = text_trim(value);
    fields_set(salvage->fields, field, value);
    return end;
}

const char *salvage_event(struct lookahead *view, struct fields *fields, struct field_space *space)
{
    struct salvage salvage = {view, fields, space, 0, false};
    fields->present = 0;
    for (const char *at = view->start + 1; at;) {
        at = lookahead_skip_separators(view, at);
        if (lookahead_peek(view, at) == '}') {
            if (!closes_at(&salvage, at) && fields_name_memory(fields))
                return NULL;
            if (!salvage.in_args)
                return at + 1;
            salvage.in_args = false;
            at++;
            continue;
        }
        struct slice key;
        at = lookahead_key(view, at, &key);
        if (!at)
            return NULL;
        enum field field = salvage.in_args ? field_of_args_key(key) : field_of_event_key(key);
        if (field != FIELD_NONE && (salvage.seen & FIELD_BIT(field)))
            return NULL; /* two events have run together */
        salvage.seen |= FIELD_BIT(field);
        at = lookahead_skip_space(view, at);
        if (field == FIELD_ARGS && lookahead_peek(view, at) == '{') {
            salvage.in_args = true;
            at++;
        } else {
            at = take_value(&salvage, at, field);
        }
    }
    return NULL;
}
