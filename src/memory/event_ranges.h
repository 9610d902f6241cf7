/* event_ranges.h - cuts each device's events into a bounded number of ranges, and keeps the extremes of
 * each. A range ends once it is long enough or has enough events, so a burst gets detail and so does a slow
 * climb. An event whose level lasts long, or to the end, is a moment. One sweep over the memory events. Sizes
 * are bytes, and times are nanoseconds since time zero. */
#ifndef TRACEPEAK_MEMORY_EVENT_RANGES_H
#define TRACEPEAK_MEMORY_EVENT_RANGES_H

#include "base/alloc.h"
#include "memory/summary.h"
#include "model/trace.h"
#include "model/window.h"

#include <stdbool.h>
#include <stdint.h>

/* So many failed requests are each a range of their own. The devices share them, and keep their first. */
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

/* Fills one empty list of `ranges` for each device of the summary. They have about `most` in all, and
 * never many more than one and a half times that. Where that allows it, there is one for each event. */
void event_ranges_measure(struct trace *trace, struct window window, const struct summary *summary,
                          size_t most, event_range_list *ranges);

/* Adds the range that follows it. Returns whether that has the moment of both. */
bool event_ranges_join(struct event_range *range, const struct event_range *next);

#endif
