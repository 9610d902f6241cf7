/* allocator.h - what a snapshot tells of PyTorch's caching allocator besides its segments and blocks: its
 * settings, and its pools. Plain data. Sizes are bytes. */
#ifndef TRACEPEAK_MODEL_ALLOCATOR_H
#define TRACEPEAK_MODEL_ALLOCATOR_H

#include "base/alloc.h"
#include "base/unknown.h"

#include <stdbool.h>
#include <stdint.h>

/* A rounded request up to this is small. Small and large blocks never share a segment. */
#define LARGEST_SMALL_BLOCK (INT64_C(1) << 20)

/* These are the sizes of a page of an expandable segment, and of the least ordinary segment. */
#define SMALL_PAGE (INT64_C(2) << 20)
#define LARGE_PAGE (INT64_C(20) << 20)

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
    char text[512];         /* as the user wrote them in the environment; empty if there are none */
    int64_t max_split_size; /* 0 if it is not set */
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
