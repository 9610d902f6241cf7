#include "model/segments.h"

#include "base/order.h"

#include <search.h>
#include <stdlib.h>

/* Segments that overlap count as equal. */
static int compare_ranges(const void *a, const void *b)
{
    const struct segment *first = a;
    const struct segment *second = b;
    if (first->start >= second->end)
        return 1;
    return first->end <= second->start ? -1 : 0;
}

static struct segment *find_overlapping(const struct segments *segments, uint64_t start, uint64_t end)
{
    void *node = tfind(&(struct segment){.start = start, .end = end}, &segments->tree, compare_ranges);
    return node ? *(struct segment **)node : NULL;
}

static void insert(struct segments *segments, struct segment segment)
{
    struct segment *kept = alloc_zeroed(1, sizeof *kept);
    *kept = segment;
    alloc_check(tsearch(kept, &segments->tree, compare_ranges));
    segments->count++;
}

static struct segment take(struct segments *segments, struct segment *kept)
{
    struct segment segment = *kept;
    tdelete(kept, &segments->tree, compare_ranges);
    free(kept);
    segments->count--;
    return segment;
}

static struct segment join(struct segment first, struct segment second)
{
    struct segment joined = first.is_pool_guessed ? second : first;
    joined.start = first.start;
    joined.end = second.end;
    return joined;
}

bool segments_add(struct segments *segments, struct segment added)
{
    if (find_overlapping(segments, added.start, added.end))
        return false;
    if (added.is_expandable) {
        struct segment *after = find_overlapping(segments, added.end, added.end + 1);
        if (after && after->is_expandable)
            added = join(added, take(segments, after));
        struct segment *before = find_overlapping(segments, added.start - 1, added.start);
        if (before && before->is_expandable)
            added = join(take(segments, before), added);
    }
    insert(segments, added);
    return true;
}

bool segments_remove(struct segments *segments, struct segment removed)
{
    struct segment *whole = find_overlapping(segments, removed.start, removed.start + 1);
    if (!whole)
        return false;
    bool is_whole = whole->start == removed.start && whole->end == removed.end;
    if (!is_whole && !(removed.end <= whole->end && whole->is_expandable))
        return false;

    struct segment before = take(segments, whole);
    struct segment after = before;
    before.end = removed.start;
    after.start = removed.end;
    if (before.start < before.end)
        insert(segments, before);
    if (after.start < after.end)
        insert(segments, after);
    return true;
}

struct segment segments_follow(struct segments *segments, const struct record *record, uint32_t pool)
{
    struct segment segment = {.start = record->memory.address,
                              .end = record->memory.address + (uint64_t)llabs(record->memory.bytes),
                              .pool = pool,
                              .is_expandable = record->kind == RECORD_MAPPING};
    if (record->memory.bytes > 0)
        segments_add(segments, segment);
    else
        segments_remove(segments, segment);
    return segment;
}

const struct segment *segments_find(const struct segments *segments, uint64_t address)
{
    return find_overlapping(segments, address, address + 1);
}

segment_list segments_take(struct segments *segments)
{
    segment_list list = {0};
    while (segments->tree)
        *ARRAY_PUSH(list) = take(segments, *(struct segment **)segments->tree);
    ARRAY_SORT(list, compare_ranges);
    return list;
}

void segments_free(struct segments *segments)
{
    free(segments_take(segments).items);
}
