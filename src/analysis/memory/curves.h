/* curves.h - a run's levels reduced to what a picture can show. The cost of drawing them is the same for
 * any trace. Empty when zeroed. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_CURVES_H
#define TRACEPEAK_ANALYSIS_MEMORY_CURVES_H

#include "analysis/memory/series.h"
#include "analysis/memory/summary.h"

enum axis_kind {
    AXIS_TIME,   /* nanoseconds since time zero */
    AXIS_STEP,   /* the n-th step runs from n to n + 1 */
    AXIS_EVENTS, /* allocations so far, on all devices */
};

struct curve_request {
    enum axis_kind axis;
    size_t columns;
    bool reserved;
    const char *mark; /* a pattern, or NULL */
};

struct curve {
    series allocated, reserved;
    series failures; /* where requests ran out of memory; not steps */
    struct point peak;
};

struct mark {
    double from, to;
    char *name;
};

struct curves {
    ARRAY(struct curve) devices; /* in the order of the summary's */
    ARRAY(struct mark) marks;
    double from, to;
};

bool curves_measure(struct trace *trace, struct window window, const struct summary *summary,
                    const struct curve_request *request, struct curves *curves, finding_list *notes,
                    struct error *error);
void curves_free(struct curves *curves);

#endif
