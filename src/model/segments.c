#include "model/segments.h"

#include <string.h>

/* The place of the first segment that ends after the address. */
static size_t first_beyond(const segment_list *segments, uint64_t address)
{
    size_t low = 0;
    size_t high = segments->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (segments->items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert_at(segment_list *segments, size_t place, struct segment segment)
{
    ARRAY_RESERVE(*segments, segments->count + 1);
    memmove(&segments->items[place + 1], &segments->items[place], (segments->count - place) * sizeof segment);
    segments->items[place] = segment;
    segments->count++;
}

static void erase_at(segment_list *segments, size_t place)
{
    segments->count--;
    memmove(&segments->items[place], &segments->items[place + 1],
            (segments->count - place) * sizeof *segments->items);
}

static void join_with_next(segment_list *segments, size_t place)
{
    if (place + 1 >= segments->count)
        return;
    struct segment *first = &segments->items[place];
    const struct segment *second = first + 1;
    if (!first->is_expandable || !second->is_expandable || first->end != second->start)
        return;
    first->end = second->end;
    if (first->is_pool_guessed) {
        first->pool = second->pool;
        first->is_pool_guessed = second->is_pool_guessed;
    }
    erase_at(segments, place + 1);
}

bool segments_add(segment_list *segments, struct segment added)
{
    size_t place = first_beyond(segments, added.start);
    if (place < segments->count && segments->items[place].start < added.end)
        return false;
    insert_at(segments, place, added);
    join_with_next(segments, place);
    if (place > 0)
        join_with_next(segments, place - 1);
    return true;
}

bool segments_remove(segment_list *segments, struct segment removed)
{
    size_t place = first_beyond(segments, removed.start);
    if (place == segments->count)
        return false;
    struct segment whole = segments->items[place];
    bool is_whole = whole.start == removed.start && whole.end == removed.end;
    bool is_part = whole.start <= removed.start && removed.end <= whole.end;
    if (!is_whole && !(is_part && whole.is_expandable))
        return false;

    erase_at(segments, place);
    struct segment after = whole;
    after.start = removed.end;
    if (after.start < after.end)
        insert_at(segments, place, after);
    struct segment before = whole;
    before.end = removed.start;
    if (before.start < before.end)
        insert_at(segments, place, before);
    return true;
}

const struct segment *segments_find(const segment_list *segments, uint64_t address)
{
    size_t place = first_beyond(segments, address);
    if (place == segments->count || segments->items[place].start > address)
        return NULL;
    return &segments->items[place];
}
