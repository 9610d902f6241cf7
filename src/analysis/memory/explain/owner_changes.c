#include "analysis/memory/explain/owner_changes.h"

#include "analysis/pytorch.h"
#include "base/order.h"
#include "base/text_match.h"
#include "base/unknown.h"

#include <stdlib.h>
#include <string.h>

struct function {
    const char *name; /* "model.py(62): forward" */
    char *unnumbered; /* "model.py: forward"; owned */
    int64_t line;
};

/* By `unnumbered`, and then by line. */
typedef ARRAY(struct function) function_list;

/* Those of one list that have the same unnumbered name. */
struct namesakes {
    const struct function *first;
    size_t count;
};

struct matcher {
    function_list now;
    function_list before;
    struct buffer scratch;
};

static int compare_functions(const void *a, const void *b)
{
    const struct function *first = a;
    const struct function *second = b;
    int order = strcmp(first->unnumbered, second->unnumbered);
    return order != 0 ? order : ORDER(first->line, second->line);
}

static function_list list_functions(const struct names *names)
{
    function_list functions = {0};
    for (uint32_t i = 0; i < names_count(names); i++) {
        const char *name = names_text(names, i);
        struct buffer unnumbered = {0};
        pytorch_strip_numbers(&unnumbered, name);
        *ARRAY_PUSH(functions) = (struct function){
            .name = name,
            .unnumbered = buffer_text(&unnumbered),
            .line = pytorch_line_of_frame(name),
        };
    }
    ARRAY_SORT(functions, compare_functions);
    return functions;
}

static void free_functions(function_list *functions)
{
    ARRAY_EACH (function, *functions)
        free(function->unnumbered);
    free(functions->items);
}

static struct namesakes find_namesakes(const function_list *functions, const char *unnumbered)
{
    size_t start = 0;
    size_t too_late = functions->count;
    while (start < too_late) {
        size_t middle = start + (too_late - start) / 2;
        if (strcmp(functions->items[middle].unnumbered, unnumbered) < 0)
            start = middle + 1;
        else
            too_late = middle;
    }
    size_t end = start;
    while (end < functions->count && strcmp(functions->items[end].unnumbered, unnumbered) == 0)
        end++;
    return (struct namesakes){.first = end > start ? &functions->items[start] : NULL, .count = end - start};
}

static bool match_in_order(struct namesakes now, struct namesakes before)
{
    if (now.count != before.count)
        return false;
    size_t place = 0;
    for (size_t i = 0; i < now.count; i++) {
        while (place < before.count && before.first[place].line < now.first[i].line)
            place++;
        if (place < before.count && before.first[place].line == now.first[i].line && place != i)
            return false;
    }
    return true;
}

enum side { SIDE_NOW, SIDE_BEFORE };

/* Appends the name under which both runs list one side's function. */
static void write_common_name(const struct matcher *matcher, enum side side, const char *name,
                              struct buffer *out)
{
    size_t start = out->length;
    pytorch_strip_numbers(out, name);
    struct namesakes now = find_namesakes(&matcher->now, buffer_text(out) + start);
    struct namesakes before = find_namesakes(&matcher->before, buffer_text(out) + start);
    if (now.count <= 1 && before.count <= 1)
        return;

    const char *common = name;
    if (side == SIDE_BEFORE && now.first && before.first && match_in_order(now, before)) {
        for (size_t i = 0; i < before.count; i++)
            if (strcmp(before.first[i].name, name) == 0)
                common = now.first[i].name;
    }
    out->length = start;
    buffer_add(out, common);
}

/* An owner is one function, or a stack of them, and may have a suffix. */
static struct owner *row_for(struct matcher *matcher, enum side side, const char *owner,
                             struct owners *changes)
{
    const char *end = owner + strlen(owner);
    if (text_ends(owner, BACKWARD_SUFFIX))
        end -= strlen(BACKWARD_SUFFIX);
    matcher->scratch.length = 0;
    while (owner < end) {
        size_t length = MINIMUM(strcspn(owner, ";"), (size_t)(end - owner));
        char *function = alloc_printf("%.*s", (int)length, owner);
        write_common_name(matcher, side, function, &matcher->scratch);
        free(function);
        owner += length;
        if (owner < end) {
            buffer_add(&matcher->scratch, ";");
            owner++;
        }
    }
    buffer_add(&matcher->scratch, end);
    return owners_row(changes, buffer_slice(&matcher->scratch));
}

static void subtract(struct matcher *matcher, const struct owners *now, const struct owners *before,
                     struct owners *changes)
{
    ARRAY_EACH (row, now->rows)
        row_for(matcher, SIDE_NOW, row->name, changes)->bytes += row->bytes;
    ARRAY_EACH (row, before->rows)
        row_for(matcher, SIDE_BEFORE, row->name, changes)->reference_bytes += row->bytes;
    owners_rank_changes(changes);
    free_functions(&matcher->now);
    free_functions(&matcher->before);
    buffer_free(&matcher->scratch);
}

enum grouping owner_changes_find(struct explained_side now, struct explained_side before,
                                 struct owners *changes)
{
    struct matcher matcher = {0};
    if (now.run->by == before.run->by) {
        matcher.now = list_functions(&now.run->functions);
        matcher.before = list_functions(&before.run->functions);
        subtract(&matcher, &now.device->owners, &before.device->owners, changes);
        return now.run->by;
    }
    if (now.run->has_operators && before.run->has_operators) {
        subtract(&matcher, &now.device->operators, &before.device->operators, changes);
        return BY_OP;
    }
    subtract(&matcher, &now.device->phases, &before.device->phases, changes);
    return BY_PHASE;
}

void owner_changes_find_roles(struct explained_side now, struct explained_side before, struct owners *changes)
{
    struct matcher matcher = {0};
    subtract(&matcher, &now.device->roles, &before.device->roles, changes);
}
