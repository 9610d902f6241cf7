/* segments.h - the address ranges that a device's allocator has reserved. Sizes are bytes.
 * A look-up or a change takes the logarithm of their number. */
#ifndef TRACEPEAK_MODEL_SEGMENTS_H
#define TRACEPEAK_MODEL_SEGMENTS_H

#include "base/alloc.h"
#include "store/record.h"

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

/* None overlap. Empty when zeroed. */
struct segments {
    void *tree; /* of tsearch */
    size_t count;
};

typedef ARRAY(struct segment) segment_list;

/* Adds the segment. Returns false, and changes nothing, if any of it is reserved already. */
bool segments_add(struct segments *segments, struct segment added);

/* Removes the range. Returns false, and changes nothing, unless it is a whole segment or a part of an
 * expandable one. */
bool segments_remove(struct segments *segments, struct segment removed);

/* Adds or removes the range of a RECORD_SEGMENT or RECORD_MAPPING, and returns that range. */
struct segment segments_follow(struct segments *segments, const struct record *record, uint32_t pool);

/* Returns the segment that holds the address, or NULL. It is valid until the next change. */
const struct segment *segments_find(const struct segments *segments, uint64_t address);

/* Returns them by address, and leaves none. The caller frees the items. */
segment_list segments_take(struct segments *segments);

void segments_free(struct segments *segments);

static inline int64_t segments_size_of(const struct segment *segment)
{
    return (int64_t)(segment->end - segment->start);
}

#endif
