#include "model/cycle.h"

#include "base/order.h"

size_t cycles_find(const cycle_list *cycles, int64_t time)
{
    size_t found = 0;
    size_t too_late = cycles->count;
    while (found + 1 < too_late) {
        size_t middle = found + (too_late - found) / 2;
        if (cycles->items[middle].extent.start <= time)
            found = middle;
        else
            too_late = middle;
    }
    return found;
}

int64_t cycles_time_in_gaps(const cycle_list *cycles, int64_t from, int64_t to)
{
    int64_t total = 0;
    for (size_t i = 1; i < cycles->count; i++) {
        int64_t gap_from = MAXIMUM(cycles->items[i - 1].extent.end, from);
        int64_t gap_to = MINIMUM(cycles->items[i].extent.start, to);
        if (gap_to > gap_from)
            total += gap_to - gap_from;
    }
    return total;
}
