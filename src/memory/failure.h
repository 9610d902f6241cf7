/* failure.h - why the allocator refused a request, from the gaps that it had at that moment.
 *
 * A request can use the gaps of its own pool, and what the device has free. With expandable segments the
 * first would be in one piece, and the whole pages in other streams' gaps would go back to the device. The
 * device gives only whole pages in turn. If all that would have covered the request, the cause is
 * fragmentation, and only then does that setting help.
 *
 * Time and memory follow the segments. Sizes are bytes. */
#ifndef TRACEPEAK_MEMORY_FAILURE_H
#define TRACEPEAK_MEMORY_FAILURE_H

#include "base/alloc.h"
#include "model/allocator.h"

#include <stdbool.h>
#include <stdint.h>

enum failure_cause {
    FAILURE_UNJUDGED,
    FAILURE_FRAGMENTATION,
    FAILURE_PARTS_OF_PAGES,  /* its own gaps would have covered it, and are in expandable segments */
    FAILURE_SETTING_IGNORED, /* it would be fragmentation, but expandable segments are set, to no effect */
    FAILURE_NO_WHOLE_PAGE,   /* it would be fragmentation, if a part of a page could be mapped */
    FAILURE_SPLIT_LIMIT,     /* max_split_size kept it from a gap */
    FAILURE_UNNAMED_POOL,    /* a gap would have fitted, so the file omits a private pool */
    FAILURE_PROCESS_LIMIT,   /* the device had room */
    FAILURE_OTHER_POOLS,     /* their gaps would have covered it */
    FAILURE_PENDING,         /* so would the blocks that wait for other streams */
    FAILURE_SEGMENT_SIZE,    /* the device had room for the request, but not for its segment */
    FAILURE_TOO_MUCH,
};

/* What is free in one segment. */
struct segment_gaps {
    struct pool pool;
    int64_t free;
    int64_t largest;
    int64_t whole_pages; /* the part of `free` that an expandable segment could give back */
    bool is_empty;
    bool is_expandable;
};

typedef ARRAY(struct segment_gaps) segment_gaps_list;

struct failure_scene {
    int64_t request;
    struct pool pool; /* of the request; its id is known */
    int64_t device_free;
    int64_t pending;
    const segment_gaps_list *segments;
    const struct allocator_settings *settings;
};

/* What keeps a request from a gap. Of several differences, the first of these counts. */
enum barrier { BARRIER_POOL_ID, BARRIER_STREAM, BARRIER_BLOCK_SIZE };

/* All gaps behind one barrier: those of a private pool, of a stream, or for the other size of block. */
struct barred_gaps {
    enum barrier barrier;
    struct pool pool; /* one of theirs; a private one's id may be unknown */
    int64_t free;
};

/* Empty when zeroed. */
struct failure_verdict {
    enum failure_cause cause;
    struct pool pool;          /* of the request */
    int64_t segment_size;      /* that the allocator asked the device for */
    struct barred_gaps barred; /* the largest such; `free` is 0 if there is none */
    bool needs_barred_gaps;    /* the gaps of its own pool would not have covered the request */
    struct allocator_settings settings;
};

struct failure_verdict failure_judge(const struct failure_scene *scene);

#endif
