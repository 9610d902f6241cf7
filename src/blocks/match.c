#include "blocks/match.h"

#include "base/order.h"
#include "base/text_match.h"
#include "model/pytorch.h"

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

/* The name that a function has in the run which gives it more folders. */
struct long_name {
    char *unnumbered;   /* owned */
    bool shares_a_line; /* with the short name, which makes it the better fit */
    bool has_rival;     /* another one fits as well */
};

struct match {
    function_list now;
    function_list before;
    /* Unnumbered names that only one run has, and that the other has with more folders. */
    struct names short_names;
    ARRAY(struct long_name) long_names; /* by those */
    struct buffer scratch;
};

static int compare_functions(const void *a, const void *b)
{
    const struct function *first = a;
    const struct function *second = b;
    int order = strcmp(first->unnumbered, second->unnumbered);
    return order != 0 ? order : ORDER(first->line, second->line);
}

static function_list sort_functions(const struct names *names)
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

static bool has_line(struct namesakes functions, int64_t line)
{
    for (size_t i = 0; i < functions.count; i++)
        if (functions.first[i].line == line)
            return true;
    return false;
}

static void offer_long_name(struct match *match, struct namesakes shortened, const struct function *offer)
{
    uint32_t number = names_add(&match->short_names, slice_of(shortened.first->unnumbered));
    if (number == match->long_names.count)
        *ARRAY_PUSH(match->long_names) = (struct long_name){0};

    struct long_name *best = &match->long_names.items[number];
    bool shares_a_line = has_line(shortened, offer->line);
    if (!best->unnumbered || (shares_a_line && !best->shares_a_line)) {
        free(best->unnumbered);
        *best =
            (struct long_name){.unnumbered = alloc_text(offer->unnumbered), .shares_a_line = shares_a_line};
    } else if (shares_a_line == best->shares_a_line && strcmp(best->unnumbered, offer->unnumbered) != 0) {
        best->has_rival = true;
    }
}

static void find_long_names(struct match *match, const function_list *own, const function_list *other)
{
    ARRAY_EACH (function, *own) {
        const char *name = function->unnumbered;
        if (find_namesakes(other, name).count > 0)
            continue;
        for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
            struct namesakes shortened = find_namesakes(other, slash + 1);
            if (shortened.count > 0 && find_namesakes(own, slash + 1).count == 0)
                offer_long_name(match, shortened, function);
        }
    }
}

/* NULL if it has none, or several. */
static const char *long_name_of(const struct match *match, const char *unnumbered)
{
    uint32_t number = names_find(&match->short_names, slice_of(unnumbered));
    if (number >= match->long_names.count || match->long_names.items[number].has_rival)
        return NULL;
    return match->long_names.items[number].unnumbered;
}

static void use_long_names(const struct match *match, function_list *functions)
{
    ARRAY_EACH (function, *functions) {
        const char *long_name = long_name_of(match, function->unnumbered);
        if (!long_name)
            continue;
        free(function->unnumbered);
        function->unnumbered = alloc_text(long_name);
    }
    ARRAY_SORT(*functions, compare_functions);
}

/* Two functions with the same line are likely one. But an edit above them shifts all alike, and may move one
 * onto another's line by chance. Such a shift keeps the distances between them; a single one may be chance
 * too. */
static bool pairs_in_order(struct namesakes now, struct namesakes before)
{
    if (now.count != before.count)
        return false;
    size_t lines_parted = 0;
    size_t distances_kept = 0;
    size_t place = 0;
    for (size_t i = 0; i < now.count; i++) {
        while (place < before.count && before.first[place].line < now.first[i].line)
            place++;
        if (place < before.count && before.first[place].line == now.first[i].line && place != i)
            lines_parted++;
        if (i > 0 &&
            now.first[i].line - now.first[i - 1].line == before.first[i].line - before.first[i - 1].line)
            distances_kept++;
    }
    return lines_parted == 0 || distances_kept >= MAXIMUM(lines_parted, 2);
}

/* Appends the name under which both runs list one side's function. */
static void write_common_name(const struct match *match, enum side side, const char *name, struct buffer *out)
{
    size_t start = out->length;
    pytorch_strip_numbers(out, name);
    const char *long_name = long_name_of(match, buffer_text(out) + start);
    if (long_name) {
        out->length = start;
        buffer_add(out, long_name);
    }
    struct namesakes now = find_namesakes(&match->now, buffer_text(out) + start);
    struct namesakes before = find_namesakes(&match->before, buffer_text(out) + start);
    if (now.count <= 1 && before.count <= 1)
        return;

    const char *common = name;
    if (side == SIDE_BEFORE && now.first && before.first && pairs_in_order(now, before)) {
        for (size_t i = 0; i < before.count; i++)
            if (strcmp(before.first[i].name, name) == 0)
                common = now.first[i].name;
    }
    out->length = start;
    buffer_add(out, common);
}

void match_list_functions(const struct trace *trace, enum grouping by, struct names *functions)
{
    if (by != BY_FRAME && by != BY_STACK)
        return;
    for (uint32_t i = 0; i < names_count(&trace->names); i++) {
        const char *name = names_text(&trace->names, i);
        if (!pytorch_is_internal_frame(name) && pytorch_line_of_frame(name) != UNKNOWN)
            names_add(functions, slice_of(name));
    }
}

struct match *match_new(const struct names *now, const struct names *before)
{
    struct match *match = alloc_zeroed(1, sizeof *match);
    match->now = sort_functions(now);
    match->before = sort_functions(before);
    find_long_names(match, &match->now, &match->before);
    find_long_names(match, &match->before, &match->now);
    use_long_names(match, &match->now);
    use_long_names(match, &match->before);
    return match;
}

struct slice match_common_name(struct match *match, enum side side, const char *owner)
{
    /* An owner is one function, or a stack of them, and may have a suffix. */
    const char *end = owner + strlen(owner);
    if (text_ends(owner, BACKWARD_SUFFIX))
        end -= strlen(BACKWARD_SUFFIX);

    match->scratch.length = 0;
    while (owner < end) {
        size_t length = MINIMUM(strcspn(owner, ";"), (size_t)(end - owner));
        char *function = alloc_printf("%.*s", (int)length, owner);
        write_common_name(match, side, function, &match->scratch);
        free(function);
        owner += length;
        if (owner < end) {
            buffer_add(&match->scratch, ";");
            owner++;
        }
    }
    buffer_add(&match->scratch, end);
    return buffer_slice(&match->scratch);
}

void match_free(struct match *match)
{
    free_functions(&match->now);
    free_functions(&match->before);
    names_free(&match->short_names);
    ARRAY_EACH (name, match->long_names)
        free(name->unnumbered);
    free(match->long_names.items);
    buffer_free(&match->scratch);
    free(match);
}
