#include "analysis/memory/owners/owners.h"

#include "analysis/pytorch.h"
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

/* An edit moves the lines below it, and the owners there are still the same. */
static struct owner *row_without_numbers(struct owners *changes, const char *name, struct buffer *scratch)
{
    scratch->length = 0;
    pytorch_strip_numbers(scratch, name);
    return owners_row(changes, buffer_slice(scratch));
}

void owners_subtract(const struct owners *run, const struct owners *reference, struct owners *changes)
{
    struct buffer scratch = {0};
    ARRAY_EACH (row, run->rows) {
        struct owner *change = row_without_numbers(changes, row->name, &scratch);
        change->bytes += row->bytes;
    }
    ARRAY_EACH (row, reference->rows) {
        struct owner *change = row_without_numbers(changes, row->name, &scratch);
        change->reference_bytes += row->bytes;
    }
    buffer_free(&scratch);
    name_rows(changes);
    ARRAY_SORT(changes->rows, compare_changes);
}

void owners_free(struct owners *owners)
{
    names_free(&owners->names);
    free(owners->rows.items);
    *owners = (struct owners){0};
}
