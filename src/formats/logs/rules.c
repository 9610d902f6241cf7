#include "formats/logs/rules.h"

#include "base/text.h"
#include "base/text_match.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Takes the first line, and the LF, CR or both that end it, off `rest`. */
static struct slice next_line(struct slice *rest)
{
    const char *end = text_find_line_end(*rest);
    if (!end) {
        struct slice last = *rest;
        *rest = slice_after(*rest, rest->length);
        return last;
    }
    struct slice line = slice_between(rest->data, end);
    *rest = slice_after(*rest, line.length);
    *rest = slice_after(*rest, slice_starts(*rest, "\r\n") ? 2 : 1);
    return line;
}

/* The last = with white space on both sides, or NULL. A pattern may hold others:
 *
 *     MUL_MAT m=4096 * = Products
 */
static const char *find_separator(struct slice line)
{
    const char *separator = NULL;
    for (size_t i = 1; i + 1 < line.length; i++) {
        if (line.data[i] == '=' && text_is_space(line.data[i - 1]) && text_is_space(line.data[i + 1]))
            separator = &line.data[i];
    }
    return separator;
}

/* The caller frees the result. */
static char *copy_trimmed(struct slice text)
{
    struct buffer copy = {0};
    text_repair(&copy, text_trim(text));
    return buffer_text(&copy);
}

bool rules_parse(struct slice text, rule_list *rules, struct error *error)
{
    for (size_t number = 1; text.length > 0; number++) {
        struct slice line = text_trim(next_line(&text));
        if (line.length == 0 || slice_starts(line, "#"))
            continue;

        const char *separator = find_separator(line);
        if (!separator) {
            error_set(error, "line %zu is no rule", number);
            error_advise(error, "write PATTERN = LABEL, with spaces around the =");
            return false;
        }
        struct slice pattern = slice_between(line.data, separator);
        struct slice label = slice_after(line, pattern.length + 1);
        *ARRAY_PUSH(*rules) = (struct rule){.pattern = copy_trimmed(pattern), .label = copy_trimmed(label)};
    }
    return true;
}

bool rules_one_matches(const struct rule *rule, const char *name)
{
    /* As a shell pattern, a name with brackets such as "layer[0]" would not match itself. */
    if (strcasecmp(rule->pattern, name) == 0)
        return true;
    return fnmatch(rule->pattern, name, FNM_CASEFOLD) == 0;
}

size_t rules_match(const rule_list *rules, const char *name)
{
    for (size_t place = 0; place < rules->count; place++) {
        if (rules_one_matches(&rules->items[place], name))
            return place;
    }
    return RULE_NONE;
}

void rules_free(rule_list *rules)
{
    ARRAY_EACH (rule, *rules) {
        free(rule->pattern);
        free(rule->label);
    }
    free(rules->items);
}
