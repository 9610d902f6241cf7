/* segments.h - the address ranges that a device's allocator has reserved. Sizes are bytes.
 * A look-up is a binary search, and a change moves the segments after it. */
#ifndef TRACEPEAK_MODEL_SEGMENTS_H
#define TRACEPEAK_MODEL_SEGMENTS_H

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>

/* At the smallest size of a segment, 2 MiB, this many would reserve 512 GiB. */
enum { MOST_SEGMENTS = 1 << 18 };

struct segment {
    uint64_t start;
    uint64_t end;         /* excluded, and above `start` */
    uint32_t pool;        /* its number; see model/allocator.h */
    bool is_pool_guessed; /* only entries tell of it, so a neighbour that it joins knows better */
    bool is_expandable;   /* it is a run of mapped pages, which joins its neighbours and can be split */
};

/* The segments are ordered by address, and none overlap. The list is empty when zeroed; its owner frees the
 * items. */
typedef ARRAY(struct segment) segment_list;

/* Adds the segment. Returns false, and changes nothing, if any of it is reserved already. */
bool segments_add(segment_list *segments, struct segment added);

/* Removes the range. Returns false, and changes nothing, unless it is a whole segment or a part of an
 * expandable one. */
bool segments_remove(segment_list *segments, struct segment removed);

/* Returns the segment that holds the address, or NULL. */
const struct segment *segments_find(const segment_list *segments, uint64_t address);

static inline int64_t segments_size_of(const struct segment *segment)
{
    return (int64_t)(segment->end - segment->start);
}

#endif
