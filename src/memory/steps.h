/* steps.h - memory during each of a list of spans, and whether it grows from one to the next.
 * One sweep over the memory events. Each span costs as much as there are devices. */
#ifndef TRACEPEAK_MEMORY_STEPS_H
#define TRACEPEAK_MEMORY_STEPS_H

#include "memory/summary.h"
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

    /* These are 0 for reserved memory. */
    int64_t start_slack; /* the part of `start` that nobody asked for; see slack.h and rests.h */
    int64_t end_slack;
    int64_t blocks; /* the allocations less the frees, from the trace's start to the span's end */
};

/* Borrows the levels of each of the summary's devices in that span. `has_events` is of any device. */
typedef void step_visitor(void *context, size_t place, const struct step_levels *by_device, bool has_events);

/* Calls `visit` as each span ends. `spans` are on the trace's clock and ordered by start, and may overlap.
 * Memory follows the devices times the spans that are open at once. */
void steps_sweep(struct trace *trace, const struct summary *summary, const record_list *spans,
                 step_visitor *visit, void *context);

/* The most of such spans that are open at once. */
size_t steps_most_open(const record_list *spans);

/* Returns false and fills `error` if so many spans are too many to keep figures for, on each device. */
bool steps_check_count(const struct summary *summary, size_t span_count, struct error *error);

/* Keeps all that steps_sweep gives. The result, which the caller frees,
 * holds all spans for the summary's first device, then all for its second, and so on.
 * `has_events` is NULL, or a list of false values, of which it sets those of the spans that hold an event of
 * any device. Call trace_check before using either. */
struct step_levels *steps_measure(struct trace *trace, const struct summary *summary,
                                  const record_list *spans, bool *has_events);

/* One to warm up, and two to compare: a single step that ends higher could be anything. */
enum { FEWEST_STEPS_TO_JUDGE = 3 };

/* In fewer steps, a few rises could fall into every part of the run by chance. */
enum { FEWEST_STEPS_OF_A_LONG_RUN = 30 };

enum growth_verdict {
    GROWTH_STEADY,
    GROWTH_GROWING,      /* more than three steps in four ended higher than they started */
    GROWTH_NOW_AND_THEN, /* fewer did, but by 1 MiB or more in all, and memory climbs throughout the run */
    GROWTH_UNEVEN,       /* likewise, but it is not seen to climb throughout: a leak, or late warm-up */
    GROWTH_TOO_FEW,      /* fewer than two count */
};

/* Of the steps that count. A step's growth is its end less its start. */
struct growth {
    int64_t steps;
    int64_t rising; /* the steps whose growth is above 0 */
    int64_t median; /* the lower median, in bytes; UNKNOWN if no step counts */
    int64_t net;    /* the sum, likewise */
    enum growth_verdict verdict;
    bool ends_in_clean_up; /* a last step gave back what several had added, and is not among them */
};

/* Whether two or more were compared and over three in four of them rose, as with a leak of any size. */
bool steps_mostly_rise(int64_t rising, int64_t compared);

/* Judges those of one device's `count` steps, of which there may be none, for which `counts` is true.
 * If that is NULL, all count. */
struct growth steps_growth(const struct step_levels *steps, const bool *counts, size_t count);

/* The bytes a step that a limit applies to: the mean, rounded up, or where memory is growing the median if
 * that is more, since one step that frees much does not undo a leak. Some step must count. */
int64_t steps_growth_rate(const struct growth *growth);

#endif
