/* extent.h - the range of time that a set of events covers. An extent is plain data, and empty when
 * zeroed. */
#ifndef TRACEPEAK_MODEL_EXTENT_H
#define TRACEPEAK_MODEL_EXTENT_H

#include <stdbool.h>
#include <stdint.h>

/* The ends are nanoseconds on the trace's clock. Both are 0 while the extent is empty. */
struct extent {
    bool any; /* it is not empty */
    int64_t start;
    int64_t end;
};

/* Widens the extent to cover the time from `start` to `end`. */
static inline void extent_add(struct extent *extent, int64_t start, int64_t end)
{
    if (!extent->any || start < extent->start)
        extent->start = start;
    if (!extent->any || end > extent->end)
        extent->end = end;
    extent->any = true;
}

/* Widens `into` to cover `other`, which may be empty. */
static inline void extent_merge(struct extent *into, struct extent other)
{
    if (other.any)
        extent_add(into, other.start, other.end);
}

/* Returns the extent, which may be empty, moved later by `shift`. */
static inline struct extent extent_shifted(struct extent extent, int64_t shift)
{
    if (!extent.any)
        return extent;
    return (struct extent){.any = true, .start = extent.start + shift, .end = extent.end + shift};
}

#endif
