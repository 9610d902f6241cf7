#include "json/members.h"

#include "base/decimal.h"
#include "json/parser.h"

static const char *skip_separators(const char *at)
{
    while (json_is_gap(*at) || *at == ',' || *at == ':')
        at++;
    return at;
}

/* The value must be a member's, so that a comma or a brace follows it. */
static const char *skip_value(const char *at)
{
    if (*at == '"')
        return json_skip_string(at);
    if (*at != '{' && *at != '[') {
        while (!json_is_gap(*at) && *at != ',' && *at != '}')
            at++;
        return at;
    }
    size_t depth = 0;
    do {
        if (*at == '{' || *at == '[')
            depth++;
        else if (*at == '}' || *at == ']')
            depth--;
        at = *at == '"' ? json_skip_string(at) : at + 1;
    } while (depth > 0);
    return at;
}

bool json_next_member(struct slice object, struct json_member *member)
{
    if (object.length == 0 || object.data[0] != '{')
        return false;
    const char *at = member->value.data ? member->value.data + member->value.length : object.data + 1;
    at = skip_separators(at);
    if (*at == '}')
        return false;
    member->key = slice_between(at, json_skip_string(at));
    at = skip_separators(at + member->key.length);
    member->value = slice_between(at, skip_value(at));
    return true;
}

struct slice json_scalar_text(struct slice value, struct buffer *space)
{
    if (value.length > 0 && (decimal_is_digit(value.data[0]) || value.data[0] == '-'))
        return value;
    if (value.length == 0 || value.data[0] != '"')
        return slice_of("");
    if (!memchr(value.data, '\\', value.length))
        return slice_between(value.data + 1, value.data + value.length - 1);
    /* As in yajl's tree, an escaped NUL ends the text. */
    return slice_of(json_unquote(value, space) ? buffer_text(space) : "");
}
