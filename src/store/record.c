#include "store/record.h"

#include <string.h>

/* A trace lists its events thread by thread, so a batch is a few long stretches that are each in order.
 * The sort merges neighbouring stretches until one is left. */

/* The index after the stretch that begins at `start`. */
static size_t end_of_stretch(const record_list *list, size_t start)
{
    if (start == list->count)
        return start;
    size_t end = start + 1;
    while (end < list->count && !record_before(&list->items[end], &list->items[end - 1]))
        end++;
    return end;
}

/* Merges the stretches on either side of `middle` into the same places of `to`. */
static void merge(const struct record *from, size_t start, size_t middle, size_t end, struct record *to)
{
    const struct record *left = from + start;
    const struct record *left_end = from + middle;
    const struct record *right = left_end;
    const struct record *right_end = from + end;
    struct record *out = to + start;
    while (left < left_end && right < right_end) {
        /* A tie goes to the left, which came first. */
        if (record_before(right, left)) {
            *out = *right;
            right++;
        } else {
            *out = *left;
            left++;
        }
        out++;
    }
    size_t left_over = (size_t)(left_end - left);
    size_t right_over = (size_t)(right_end - right);
    memcpy(out, left, left_over * sizeof *out);
    memcpy(out + left_over, right, right_over * sizeof *out);
}

/* Merges each pair of stretches. The first stretch is known to end at `first_end`. */
static void merge_pairs(const record_list *from, size_t first_end, record_list *to)
{
    ARRAY_RESERVE(*to, from->count);
    to->count = from->count;
    size_t start = 0;
    size_t middle = first_end;
    while (start < from->count) {
        size_t end = end_of_stretch(from, middle);
        merge(from->items, start, middle, end, to->items);
        start = end;
        middle = end_of_stretch(from, start);
    }
}

void record_sort(record_list *list, record_list *spare)
{
    for (;;) {
        size_t first_end = end_of_stretch(list, 0);
        if (first_end == list->count)
            return;
        merge_pairs(list, first_end, spare);
        record_list merged = *spare;
        *spare = *list;
        *list = merged;
    }
}
