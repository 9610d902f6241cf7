/* rewind.h - finds what a device held before its history, by undoing the entries from the state at the dump.
 * Most histories start after the model was built, or have lost their start to `max_entries`.
 * One pass over the entries, last first. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_REWIND_H
#define TRACEPEAK_FORMATS_SNAPSHOT_REWIND_H

#include "base/map.h"
#include "formats/snapshot/contents.h"
#include "formats/snapshot/heap.h"

#include <stdbool.h>
#include <stdint.h>

/* The counts of a history's entries. PyTorch can be told to leave out actions and stacks. */
struct history_survey {
    int64_t counts[ACTION_COUNT];
    int64_t counts_with_stack[ACTION_COUNT];
    int64_t first_time; /* UNKNOWN if any entry has no time, or there is none */
};

/* A block that the history allocated and that is there at the dump, which gives its true size. */
struct survivor {
    uint64_t entry; /* the place of its allocation in the list */
    int64_t size;
    uint32_t stack;
};

struct device_start {
    int32_t device;
    bool is_pinned;  /* it is the host's allocator of pinned memory */
    bool shows_loop; /* its events give the steps and the backward passes */
    bool is_judged;  /* what its history lacks, the run lacks */
    struct item_range history;
    struct history_survey survey;
    struct heap heap;                 /* before the first entry; all its blocks have their sizes */
    ARRAY(struct survivor) survivors; /* the latest first */
    /* The pool of each entry that adds a segment, the latest first. The dump may know it better than the
     * entry. */
    ARRAY(uint32_t) segment_pools;
    int64_t contradictions; /* entries, segments and blocks that do not fit the rest */
    int64_t dumped_level;
    struct map recorded_segments; /* the addresses of those with frames whose entries have not been met */
    bool has_lost_start;          /* entries before the first were dropped */

    /* These count the frees that lack one of their two halves. PyTorch can be told to leave out either. */
    int64_t missing_requests;
    int64_t missing_completions;
    bool lacks_completions; /* the history leaves them all out, so a request stands for both halves */

    /* These count the blocks that the history allocates and frees: under the same stack, and under
     * another. */
    int64_t freed_alike;
    int64_t freed_elsewhere;
};

/* The segment that an entry of one of the four actions on segments is about. */
struct segment rewind_segment_of(const struct entry *entry);

/* Fills `start`, whose members up to its history are set and whose rest is zeroed. It borrows the contents'
 * rounding. Returns false and fills `error` if there are ever too many segments. The caller calls
 * rewind_free. */
bool rewind_history(struct snapshot_contents *contents, struct device_start *start, struct error *error);

void rewind_free(struct device_start *start);

#endif
