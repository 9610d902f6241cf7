/* rounding.h - how PyTorch's caching allocator rounds a request up. Sizes are bytes. The default when zeroed.
 */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_ROUNDING_H
#define TRACEPEAK_FORMATS_SNAPSHOT_ROUNDING_H

#include <stdbool.h>
#include <stdint.h>

/* The setting roundup_power2_divisions has a value for each power of two from 1 MiB to 32 GiB. */
enum { DIVISION_INTERVALS = 16 };

/* A rounded request up to this goes to the pool of small blocks, which are always cut to size. */
#define LARGEST_SMALL_BLOCK (INT64_C(1) << 20)

/* What torch_npu adds to each request on most of its chips. */
enum { NPU_PADDING = 32 };

struct rounding {
    int64_t padding;
    int64_t divisions[DIVISION_INTERVALS];
    int64_t max_split_size; /* a free block is not split for a request this large; 0 for no such size */
};

/* For the interval that starts at that many MiB. Does nothing if there is none, or if PyTorch would refuse
 * the value.
 */
void rounding_set_divisions(struct rounding *rounding, int64_t mebibytes, int64_t divisions);

int64_t rounding_apply(const struct rounding *rounding, int64_t requested);

/* Whether a block can have that size for that request. A large one may keep a remainder. */
bool rounding_explains(const struct rounding *rounding, int64_t requested, int64_t size);

#endif
