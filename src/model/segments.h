/* segments.h - the address ranges that a device's allocator has reserved. Sizes are bytes.
 * A look-up is a binary search, and a change moves the segments after it. */
#ifndef TRACEPEAK_MODEL_SEGMENTS_H
#define TRACEPEAK_MODEL_SEGMENTS_H

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>

/* At the smallest size, 2 MiB, so many would reserve 512 GiB. */
enum { MOST_SEGMENTS = 1 << 18 };

struct segment {
    uint64_t start;
    uint64_t end;       /* excluded, and above `start` */
    bool is_expandable; /* it is a run of mapped pages, which joins its neighbours and can be split */
};

/* By address, and none overlap. Empty when zeroed; its owner frees the items. */
typedef ARRAY(struct segment) segment_list;

/* Returns false, and changes nothing, if any of it is reserved already. */
bool segments_add(segment_list *segments, struct segment added);

/* Returns false, and changes nothing, unless that is a whole segment or a part of an expandable one. */
bool segments_remove(segment_list *segments, struct segment removed);

/* The one that holds the address, or NULL. */
const struct segment *segments_find(const segment_list *segments, uint64_t address);

static inline int64_t segments_size_of(const struct segment *segment)
{
    return (int64_t)(segment->end - segment->start);
}

#endif
