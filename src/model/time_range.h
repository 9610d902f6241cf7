/* time_range.h - a range of a trace's clock, the part of a span that lies in it, and the union of spans.
 * Times are nanoseconds. Every function takes constant time, and is inline because each span passes here. */
#ifndef TRACEPEAK_MODEL_TIME_RANGE_H
#define TRACEPEAK_MODEL_TIME_RANGE_H

#include "base/order.h"
#include "model/trace.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

/* Unlike a window, a range leaves out `to`, as a span leaves out its end. It is empty when zeroed. */
struct time_range {
    int64_t from;
    int64_t to;
};

static inline struct time_range time_range_of_span(const struct record *span)
{
    return (struct time_range){.from = span->time, .to = span->span.end};
}

static inline int64_t time_range_length(struct time_range range)
{
    return range.to - range.from;
}

static inline bool time_range_holds(struct time_range range, int64_t time)
{
    return time >= range.from && time < range.to;
}

/* How much of the time from `from` to `to` lies in the range; 0 if `to` is not after `from`. */
static inline int64_t time_range_overlap(struct time_range range, int64_t from, int64_t to)
{
    from = MAXIMUM(from, range.from);
    to = MINIMUM(to, range.to);
    if (to <= from)
        return 0;
    return to - from;
}

/* Whether the span is a call in the range: some of its time lies there, or it has none and touches it. */
static inline bool time_range_meets(struct time_range range, const struct record *span)
{
    if (span->span.end > span->time)
        return time_range_overlap(range, span->time, span->span.end) > 0;
    /* `to` is let in, because the last span of a trace may be an empty one at the very end of the work. */
    return span->time >= range.from && span->time <= range.to;
}

/* The union of spans, in which time that several cover counts once. Empty when zeroed. */
struct time_union {
    bool any;
    int64_t until;  /* the latest end so far, if there is `any` */
    int64_t length; /* of its part in the range */
};

/* Adds a span, and returns by how much the length grew. Spans must come in order of their starts, and with
 * the same `range`. */
static inline int64_t time_union_add(struct time_union *covered, struct time_range range,
                                     const struct record *span)
{
    int64_t from = span->time;
    if (covered->any) {
        if (span->span.end <= covered->until)
            return 0;
        from = MAXIMUM(from, covered->until);
    }
    int64_t growth = time_range_overlap(range, from, span->span.end);
    covered->any = true;
    covered->until = span->span.end;
    covered->length += growth;
    return growth;
}

#endif
