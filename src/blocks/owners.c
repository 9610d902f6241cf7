#include "blocks/owners.h"

#include "base/order.h"
#include "base/unknown.h"

#include <stdlib.h>
#include <string.h>

struct owner *owners_row(struct owners *owners, struct slice name)
{
    /* Names are numbered in order of first sight, so until the rows are ranked a name's number is its row. */
    uint32_t number = names_add(&owners->names, name);
    if (number == owners->rows.count)
        *ARRAY_PUSH(owners->rows) = (struct owner){.number = number};
    return &owners->rows.items[number];
}

/* This waits for the last row, because a new name may move the others. */
static void name_rows(struct owners *owners)
{
    ARRAY_EACH (row, owners->rows)
        row->name = names_text(&owners->names, row->number);
}

static int compare_sizes(const void *a, const void *b)
{
    const struct owner *first = a;
    const struct owner *second = b;
    if (first->bytes != second->bytes)
        return ORDER(second->bytes, first->bytes);
    return strcmp(first->name, second->name);
}

void owners_rank(struct owners *owners)
{
    name_rows(owners);
    ARRAY_SORT(owners->rows, compare_sizes);
}

static int64_t size_of_change(const struct owner *row)
{
    return llabs(row->bytes - row->reference_bytes);
}

static int compare_changes(const void *a, const void *b)
{
    int64_t first = size_of_change(a);
    int64_t second = size_of_change(b);
    if (first != second)
        return ORDER(second, first);
    return compare_sizes(a, b);
}

int64_t owners_bytes(const struct owners *owners, const char *name)
{
    ARRAY_EACH (row, owners->rows)
        if (strcmp(row->name, name) == 0)
            return row->bytes;
    return 0;
}

void owners_rank_changes(struct owners *changes)
{
    name_rows(changes);
    ARRAY_SORT(changes->rows, compare_changes);
}

void owners_free(struct owners *owners)
{
    names_free(&owners->names);
    free(owners->rows.items);
    *owners = (struct owners){0};
}
