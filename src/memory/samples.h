/* samples.h - what a page keeps of a run of any size: a bounded number of moments, each with exactly who
 * holds what then, and the largest blocks. A sweep over the levels picks the moments, and one replay fills
 * them. Memory follows the moments, the live blocks and the distinct owners. Sizes are bytes, and times are
 * nanoseconds since time zero. */
#ifndef TRACEPEAK_MEMORY_SAMPLES_H
#define TRACEPEAK_MEMORY_SAMPLES_H

#include "base/alloc.h"
#include "base/finding.h"
#include "base/names.h"
#include "blocks/functions.h"
#include "blocks/owners.h"
#include "blocks/roles.h"
#include "memory/summary.h"
#include "model/trace.h"
#include "model/window.h"

#include <stdbool.h>
#include <stdint.h>

/* So many failed requests are each a range of their own. The devices share them. Each keeps its first ones,
 * and its last, which may have ended the run. */
enum { MOST_KEPT_FAILURES = 32 };

/* Events that follow one another. Its moment is just after the first of them that reaches its highest level.
 */
struct event_range {
    int64_t from; /* the time of its first event */
    int64_t to;   /* and of its last */
    int64_t events;
    int64_t lowest;
    int64_t last;
    int64_t reserved; /* the most; UNKNOWN if the trace does not say */

    int64_t time; /* of its moment, as are the rest */
    int64_t level;
    uint64_t position;   /* the trace's changes, of all devices, up to and with it */
    int64_t allocations; /* in the window so far, on all devices */
    int64_t bytes;       /* of its event */
    bool is_failure;
};

/* The first has no events, and is the level at the window's start. */
typedef ARRAY(struct event_range) event_range_list;

/* A moment lists all its owners, so that any can be compared with another run's. One that has more than the
 * samples allow lists only so many of the largest. */
enum { LARGEST_OWNERS = 20 };

/* Here and below, an owner, an operator or a phase is a number in the samples' `texts`. */
struct owner_share {
    int64_t bytes;
    uint32_t owner;
};

/* What is live at a range's moment. */
struct live_memory {
    int64_t roles[ROLE_COUNT];
    int64_t older;              /* from before the trace */
    struct owner_share *owners; /* the largest first */
    size_t listed_count;        /* of those */
    uint32_t owner_count;       /* of all that hold anything, listed or not */
    uint32_t phase;             /* of the moment's event; NAME_NONE without one */
    uint32_t cause;             /* the owner of that event, unless it is a free; or NAME_NONE */
    uint64_t next_serial;       /* no block from that one on is born yet */
    bool is_peak;
};

struct kept_block {
    int64_t size;
    int64_t time; /* of its allocation; UNKNOWN if that was before the history */
    uint64_t serial;
    uint64_t death; /* the position of the change that ended it; UINT64_MAX for none */
    uint32_t owner;
    uint32_t op; /* its owner under BY_OP; NAME_NONE if it has no operator */
    struct location location;
    uint32_t frame; /* the innermost of its stack, in the samples' `frames`; NAME_NONE if it has none */
    enum role role;
    bool is_at_peak;
};

typedef ARRAY(struct kept_block) kept_block_list;

struct device_samples {
    event_range_list ranges;
    ARRAY(struct live_memory) live; /* one for each range */
    kept_block_list blocks;         /* those at the peak first, and then the largest first */
};

/* Stacks share their outer frames. */
struct kept_frame {
    uint32_t text;
    uint32_t caller; /* an earlier frame, or NAME_NONE */
};

/* Empty when zeroed. It borrows nothing from the trace. */
struct samples {
    enum grouping by;
    struct functions functions;
    ARRAY(struct device_samples) devices; /* in the order of the summary's */
    struct names texts;
    ARRAY(struct kept_frame) frames;
    size_t most_owners;         /* of which a moment lists all */
    size_t most_owners_at_peak; /* likewise */
};

struct samples_request {
    struct frame_skips skips;
    size_t moments; /* about the most for all devices together, and as many blocks */
    size_t threads; /* that may work at once; it bears only on speed */
};

/* The WANT_ flags with which the trace must be read. */
unsigned samples_wants(void);

/* Fills the empty `samples`, which the caller frees in either case; call trace_check before using them.
 * Returns false and fills `error` if the log of blocks fails. */
bool samples_measure(struct trace *trace, struct window window, const struct summary *summary,
                     const struct samples_request *request, struct samples *samples, finding_list *findings,
                     struct error *error);

/* Drops about a quarter of the moments and of the blocks, but never a peak, a failed request or a level that
 * lasts long, and lists fewer owners. Returns false if there was none to drop. */
bool samples_coarsen(struct samples *samples);

void samples_free(struct samples *samples);

#endif
