#include "analysis/memory/owners/owners.h"

#include "analysis/memory/owners/stacks.h"
#include "base/decimal.h"

struct owner *owners_row(struct owners *owners, struct slice name)
{
    uint32_t number = names_add(&owners->names, name);
    if (number == owners->rows.count)
        *ARRAY_PUSH(owners->rows) = (struct owner){.number = number};
    return &owners->rows.items[number];
}

static int compare_values(const void *a, const void *b)
{
    const struct owner *first = a, *second = b;
    return first->bytes != second->bytes ? ORDER(second->bytes, first->bytes)
                                         : strcmp(first->name, second->name);
}

static int compare_magnitudes(const void *a, const void *b)
{
    const struct owner *first = a, *second = b;
    int order =
        ORDER(llabs(second->bytes - second->reference_bytes), llabs(first->bytes - first->reference_bytes));
    return order ? order : compare_values(a, b);
}

void owners_rank(struct owners *owners, bool by_magnitude)
{
    ARRAY_EACH (row, owners->rows)
        row->name = names_text(&owners->names, row->number);
    ARRAY_SORT(owners->rows, by_magnitude ? compare_magnitudes : compare_values);
}

struct owner owners_rest(const struct owners *owners, size_t first, struct short_text *name)
{
    struct owner rest = {.name = name->text};
    size_t count = owners->rows.count - first;
    *name = units_others(count);
    for (const struct owner *row = owners->rows.items + first; count--; row++) {
        rest.bytes += row->bytes;
        rest.reference_bytes += row->reference_bytes;
        rest.blocks += row->blocks == UNKNOWN ? 0 : row->blocks;
    }
    return rest;
}

static struct owner *matching_row(struct owners *changes, const char *name, struct buffer *scratch)
{
    scratch->length = 0;
    stacks_strip_numbers(scratch, name);
    return owners_row(changes, buffer_slice(scratch));
}

void owners_subtract(const struct owners *run, const struct owners *reference, struct owners *changes)
{
    struct buffer scratch = {0};
    ARRAY_EACH (row, run->rows)
        matching_row(changes, row->name, &scratch)->bytes += row->bytes;
    ARRAY_EACH (row, reference->rows)
        matching_row(changes, row->name, &scratch)->reference_bytes += row->bytes;
    buffer_free(&scratch);
    owners_rank(changes, true);
}

void owners_free(struct owners *owners)
{
    names_free(&owners->names);
    free(owners->rows.items);
}
