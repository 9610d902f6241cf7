/* allocator.h - PyTorch's caching allocator: how it sizes blocks and segments, and what a snapshot tells of
 * its settings and its pools. Sizes are bytes. */
#ifndef TRACEPEAK_MODEL_ALLOCATOR_H
#define TRACEPEAK_MODEL_ALLOCATOR_H

#include "base/alloc.h"
#include "base/unknown.h"

#include <stdbool.h>
#include <stdint.h>

/* Every block is a multiple of this size. */
enum { SMALLEST_BLOCK = 512 };

/* A rounded request up to this is small. Small and large blocks never share a segment. */
#define LARGEST_SMALL_BLOCK (INT64_C(1) << 20)

/* These are the sizes of a page of an expandable segment, and of the least ordinary segment. */
#define SMALL_PAGE (INT64_C(2) << 20)
#define LARGE_PAGE (INT64_C(20) << 20)

/* The setting roundup_power2_divisions has a value for each power of two from 1 MiB to 32 GiB. */
enum { DIVISION_INTERVALS = 16 };

/* torch_npu adds this many bytes to each request on most of its chips. */
enum { NPU_PADDING = 32 };

struct rounding {
    int64_t padding;
    int64_t divisions[DIVISION_INTERVALS];
    int64_t max_split_size; /* a free block is not split for a request this large; 0 for no such size */
};

/* Sets the divisions of the interval that starts at that many MiB. Does nothing if there is no such interval,
 * or if PyTorch would refuse the value. */
void rounding_set_divisions(struct rounding *rounding, int64_t mebibytes, int64_t divisions);

int64_t rounding_apply(const struct rounding *rounding, int64_t requested);

/* Whether a block can have that size for that request. A large one may keep a remainder. */
bool rounding_explains(const struct rounding *rounding, int64_t requested, int64_t size);

/* Whether max_split_size keeps a rounded request from a gap that is large enough for it. */
bool rounding_forbids_gap(const struct rounding *rounding, int64_t gap, int64_t request);

/* What the allocator asks the device for, if a rounded request finds no gap at all. */
int64_t rounding_segment_size(int64_t request, bool is_expandable);

/* PyTorch's segment_pool_id. It is (0, 0) unless the pool is private to a CUDA graph or a MemPool. Both
 * numbers are UNKNOWN where the file does not say. */
struct pool_id {
    int64_t first;
    int64_t second;
};

#define POOL_ID_UNKNOWN ((struct pool_id){.first = UNKNOWN, .second = UNKNOWN})

/* A segment belongs to one pool, and a request can use only the gaps of its own. */
struct pool {
    struct pool_id id;
    uint64_t stream;
    bool is_small;
};

static inline bool pool_id_equals(struct pool_id a, struct pool_id b)
{
    return a.first == b.first && a.second == b.second;
}

static inline bool pool_id_is_default(struct pool_id id)
{
    return id.first == 0 && id.second == 0;
}

static inline bool pool_id_is_known(struct pool_id id)
{
    return id.first != UNKNOWN;
}

struct allocator_settings {
    char text[512]; /* as the user wrote them in the environment; empty if there are none */
    struct rounding rounding;
    bool expandable_segments;
};

struct failed_request {
    struct pool pool; /* its id is known */
    uint16_t device;
};

/* Empty when zeroed. Its owner frees the items of both lists. */
struct allocator_info {
    struct allocator_settings settings;
    ARRAY(struct pool) pools;                     /* segments refer to these by number */
    ARRAY(struct failed_request) failed_requests; /* each device's stand together, in the order of time */
};

#endif
