/* moment.h - finds one moment on each device, such as its peak, and the blocks that are live then.
 * One pass over the memory events, which ends at the last of those moments. Memory follows the live blocks.
 */
#ifndef TRACEPEAK_MEMORY_MOMENT_H
#define TRACEPEAK_MEMORY_MOMENT_H

#include "blocks/pairing.h"
#include "memory/summary.h"
#include "model/trace.h"
#include "model/window.h"
#include "store/record.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum moment_kind {
    AT_PEAK,    /* just after the event that first reached the window's peak */
    AT_END,     /* after the window's last event */
    AT_FAILURE, /* at the window's first request that ran out of memory */
    AT_TIME,    /* after every event up to and at a given time */
};

struct moment {
    enum moment_kind kind;
    int64_t time; /* for AT_TIME: nanoseconds since time zero */
};

/* One device at its moment. */
struct device_moment {
    bool found;        /* false if the device has no such moment; all else is then zero */
    int64_t time;      /* nanoseconds since time zero */
    int64_t level;     /* allocated bytes */
    uint64_t position; /* the trace's changes, of all devices, up to and with it */
    /* The event that set the peak, or the request that failed. Zeroed for the other moments, and for a peak
     * that is only the baseline. */
    struct record cause;
    struct live_memory live;
};

/* Gives one result for each device of the summary, which must be of this trace and window, in its order.
 * Free them with moment_free, and call trace_check before using them. */
struct device_moment *moment_find(struct trace *trace, struct window window, const struct summary *summary,
                                  struct moment at);

/* Frees `count` results and their array. */
void moment_free(struct device_moment *moments, size_t count);

#endif
