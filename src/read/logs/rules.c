#include "read/logs/rules.h"

#include "base/text.h"

#include <fnmatch.h>

static char *copy_trimmed(const char *start, const char *end)
{
    struct buffer copy = {0};
    text_repair(&copy, text_trim(slice_between(start, end)));
    return buffer_text(&copy);
}

bool rules_parse(struct slice text, rule_list *rules, struct error *error)
{
    const char *end = text.data + text.length;
    size_t number = 1;
    for (const char *start = text.data, *stop; start < end; start = stop + 1, number++) {
        stop = memchr(start, '\n', (size_t)(end - start));
        stop = stop ? stop : end;
        struct slice line = text_trim(slice_between(start, stop));
        if (!line.length || *line.data == '#')
            continue;
        const char *equals = NULL, *line_end = line.data + line.length;
        for (const char *at = line.data + 1; at + 1 < line_end; at++)
            if (*at == '=' && text_is_space(at[-1]) && text_is_space(at[1]))
                equals = at;
        if (!equals)
            return error_set_joined(
                error, "line %zu is no rule; write PATTERN = LABEL, with spaces around the =", number);
        *ARRAY_PUSH(*rules) =
            (struct rule){copy_trimmed(line.data, equals), copy_trimmed(equals + 1, line_end)};
    }
    return true;
}

size_t rules_match(const rule_list *rules, const char *name)
{
    size_t place = 0;
    while (place < rules->count && strcasecmp(rules->items[place].pattern, name) != 0 &&
           fnmatch(rules->items[place].pattern, name, FNM_CASEFOLD) != 0)
        place++;
    return place;
}

void rules_free(rule_list *rules)
{
    ARRAY_EACH (rule, *rules) {
        free(rule->pattern);
        free(rule->label);
    }
    free(rules->items);
}
