/* counts.h - what the reader learns from all events, whether or not it keeps them as records.
 * Plain data of a fixed size, empty when zeroed. The counts of two stretches merge in either order. */
#ifndef TRACEPEAK_FORMATS_CHROME_COUNTS_H
#define TRACEPEAK_FORMATS_CHROME_COUNTS_H

#include "model/extent.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

/* How often one thing happened, and where first. */
struct incidents {
    uint64_t count;
    uint64_t first_offset; /* in bytes of the decompressed UTF-8 text */
};

/* Whether the last two are work shows only at the end of the file, so they are kept apart. */
struct work_extents {
    struct extent known;
    struct extent other;   /* of no known category */
    struct extent ignored; /* of one that in PyTorch's traces is no work */
};

struct event_counts {
    uint64_t events;

    struct incidents invalid_json;
    struct incidents holes;          /* binary data in place of an unknown number of events */
    struct incidents lost_memory;    /* memory events that could not be read */
    struct incidents untimed_memory; /* memory events with a "ts" of 0 */
    struct incidents bad_spans;      /* spans without a readable "ts" or "dur" */
    struct incidents lost_samples;   /* the same two for the samples of counters */
    struct incidents untimed_samples;
    struct incidents further_traces; /* the start of another trace, among the events */
    uint64_t async_spans;            /* if spans are wanted at all */

    bool has_time;       /* some event has a readable "ts" */
    bool has_small_time; /* one that is not 0, and at most COUNTS_LARGE_TIME */
    bool has_large_time;
    bool has_operators; /* some span has the category of PyTorch's operators */
    bool has_memory;    /* some event is one of PyTorch's memory events */
    bool is_pytorch;    /* some event is one that no other producer writes */

    /* Of X events, if spans are wanted at all. */
    struct work_extents timed_work;
    struct work_extents untimed_work; /* with a "ts" of 0 */
};

/* A "ts" of 10^9 microseconds, or about 17 minutes, in nanoseconds. */
#define COUNTS_LARGE_TIME INT64_C(1000000000000)

/* Adds `count` incidents, which may be none, at that offset. */
void incidents_add(struct incidents *incidents, uint64_t count, uint64_t offset);

/* Adds those of `other`. */
void incidents_merge(struct incidents *into, struct incidents other);

/* Adds the counts of another stretch of the same file. */
void counts_merge(struct event_counts *into, const struct event_counts *other);

/* For the counts of a whole file: whether a "ts" of 0 stands for a time that is not known. Kineto writes that
 * among times that are all large, but other producers do start their clocks at 0. */
bool counts_zero_is_unknown(const struct event_counts *counts);

/* Notes an event's time, in nanoseconds. */
static inline void counts_add_time(struct event_counts *counts, int64_t time)
{
    counts->has_time = true;
    if (time > COUNTS_LARGE_TIME)
        counts->has_large_time = true;
    else if (time != 0)
        counts->has_small_time = true;
}

/* Adds a whole span, unless it cannot be work. */
static inline void work_extents_add(struct work_extents *work, const struct record *span)
{
    /* The outermost Python frames begin before the work, and cover the profiler's own start and end. */
    if (span->kind == RECORD_FRAME)
        return;
    bool known_by_name = span->flags & (RECORD_STEP | RECORD_PHASE);
    if (span->kind == RECORD_IGNORED)
        extent_add(&work->ignored, span->time, span->span.end);
    else if (span->kind == RECORD_OTHER && !known_by_name)
        extent_add(&work->other, span->time, span->span.end);
    else
        extent_add(&work->known, span->time, span->span.end);
}

#endif
