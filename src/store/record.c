#include "store/record.h"

#include <string.h>

static size_t end_of_run(const record_list *list, size_t start)
{
    size_t end = start + (start < list->count);
    while (end < list->count && !record_before(&list->items[end], &list->items[end - 1]))
        end++;
    return end;
}

static void merge(const struct record *from, size_t start, size_t middle, size_t end, struct record *to)
{
    size_t left = start, right = middle;
    to += start;
    while (left < middle && right < end)
        *to++ = record_before(&from[right], &from[left]) ? from[right++] : from[left++];
    memcpy(to, from + left, (middle - left) * sizeof *to);
    memcpy(to + (middle - left), from + right, (end - right) * sizeof *to);
}

void record_sort(record_list *list, record_list *spare)
{
    for (size_t middle; (middle = end_of_run(list, 0)) < list->count;) {
        ARRAY_RESERVE(*spare, list->count);
        for (size_t start = 0; start < list->count;) {
            size_t end = end_of_run(list, middle);
            merge(list->items, start, middle, end, spare->items);
            start = end;
            middle = end_of_run(list, start);
        }
        record_list sorted = {spare->items, list->count, spare->capacity};
        *spare = *list;
        *list = sorted;
    }
}
