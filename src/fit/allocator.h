/* allocator.h - plays a history through a model of PyTorch's caching allocator, with ordinary or with
 * expandable segments. An event takes time in the logarithm of the gaps, and mapping pages also in the
 * number of unmapped runs. Sizes are bytes.
 *
 * A request takes the low end of the smallest gap that fits, among those of its stream, its pool and its kind
 * of block, small or large. Without such a gap the allocator reserves a new segment, or maps further pages of
 * an expandable one. If the device refuses that, it gives back all that is wholly free, and tries again. */
#ifndef TRACEPEAK_FIT_ALLOCATOR_H
#define TRACEPEAK_FIT_ALLOCATOR_H

#include "fit/recorded.h"

#define NO_LIMIT INT64_MAX

struct allocator_options {
    bool is_expandable;
    /* Older blocks lie where they were recorded, beside all that was cached then. That needs a layout of the
     * same kind of segments, and blocks of the recorded sizes. Otherwise they are allocated anew. */
    bool starts_as_recorded;
    int64_t limit; /* on what is reserved */
};

struct allocator_outcome {
    bool fits; /* if not, the play ended at the request that failed */
    int64_t peak_reserved;
};

/* `sizes` has each block's request, and gets the size of the block that the allocator gave for it. */
struct allocator_outcome allocator_play(const struct history *history, const struct allocator_start *start,
                                        struct allocator_options options, int64_t *sizes);

#endif
