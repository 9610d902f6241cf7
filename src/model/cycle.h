/* cycle.h - the recordings that a trace was joined from, and how each device's level starts in each.
 * The profiler records a few steps, writes a file, and waits for its next cycle; what happens in between is
 * never seen. Plain data. Times are nanoseconds on the trace's clock. */
#ifndef TRACEPEAK_MODEL_CYCLE_H
#define TRACEPEAK_MODEL_CYCLE_H

#include "base/alloc.h"
#include "model/extent.h"

#include <stdbool.h>
#include <stdint.h>

struct cycle {
    int64_t number;       /* among its worker's cycles, from 1 */
    struct extent extent; /* it starts no earlier than the one before ends */
    bool continues;       /* its step numbers go on from those before it, so nothing ran unseen */
    bool lacks_memory;    /* it has no memory event; set by restarts_find */

    /* These two describe the cycle's own file, for reading that again. Both are 0 in a trace that was not
     * joined from files. */
    int64_t shift; /* what was added to its times */
    int64_t event_count;
};

/* The cycles are in order of time. */
typedef ARRAY(struct cycle) cycle_list;

/* What becomes of one device's level just before a cycle other than the first. Sizes are bytes. */
struct restart {
    int64_t time;
    int64_t level;    /* UNKNOWN if it stays as it is */
    int64_t reserved; /* likewise */
    int64_t drift;    /* from here on, how far the allocator's totals lie above the level */
    uint16_t device;
    bool continues; /* as its cycle does */
};

/* The restarts are in order of time. */
typedef ARRAY(struct restart) restart_list;

/* The place in the list of the last cycle that has started by `time`; 0 if none has. */
size_t cycles_find(const cycle_list *cycles, int64_t time);

/* How much of the time from `from` to `to` lies between cycles. */
int64_t cycles_time_in_gaps(const cycle_list *cycles, int64_t from, int64_t to);

#endif
