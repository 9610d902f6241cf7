/* steps.h - memory during each of a list of spans, and whether it grows from one to the next.
 * One sweep over the memory events, each of which costs as much as there are spans open at its time. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_STEPS_H
#define TRACEPEAK_ANALYSIS_MEMORY_STEPS_H

#include "analysis/memory/summary.h"
#include "model/trace.h"
#include "store/record.h"

#include <stddef.h>
#include <stdint.h>

/* One device's bytes in one span: those allocated, or for a summary of reserved memory those. An event at the
 * span's start is inside it, and one at its end is not. */
struct step_levels {
    int64_t start; /* before the first event inside */
    int64_t peak;  /* at least `start` */
    int64_t end;   /* after the last */
};

/* `spans` are on the trace's clock and ordered by start, and may overlap. The result, which the caller frees,
 * holds all spans for the summary's first device, then all for its second, and so on.
 * `has_events` is NULL, or a list of false values, of which it sets those of the spans that hold an event of
 * any device. Call trace_check before using either. */
struct step_levels *steps_measure(struct trace *trace, const struct summary *summary,
                                  const record_list *spans, bool *has_events);

/* One to warm up, and two to compare: a single step that ends higher could be anything. */
enum { FEWEST_STEPS_TO_JUDGE = 3 };

enum growth_verdict {
    GROWTH_STEADY,
    GROWTH_GROWING, /* more than three steps in four ended higher than they started */
    GROWTH_UNEVEN,  /* fewer did, but by 1 MiB or more in all: a leak, or late warm-up */
    GROWTH_TOO_FEW, /* fewer than two count */
};

/* Of the steps that count. A step's growth is its end less its start. */
struct growth {
    int64_t steps;
    int64_t rising; /* the steps whose growth is above 0 */
    int64_t median; /* the lower median, in bytes; UNKNOWN if no step counts */
    int64_t net;    /* the sum, likewise */
    enum growth_verdict verdict;
};

/* Judges those of one device's `count` steps, of which there may be none, for which `counts` is true. */
struct growth steps_growth(const struct step_levels *steps, const bool *counts, size_t count);

/* Whether the net growth a step is above `limit` bytes. Some step must count. */
bool steps_grow_by_more(const struct growth *growth, int64_t limit);

#endif
