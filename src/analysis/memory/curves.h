/* curves.h - a run's levels reduced to what a picture can show.
 * One sweep over the memory events, and one over the spans if any are marked. The result's size follows the
 * picture's columns, so the cost of drawing it is the same for any trace. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_CURVES_H
#define TRACEPEAK_ANALYSIS_MEMORY_CURVES_H

#include "analysis/memory/series.h"
#include "analysis/memory/summary.h"
#include "analysis/window.h"
#include "base/alloc.h"
#include "base/error.h"
#include "base/finding.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stddef.h>

/* What x means. */
enum axis_kind {
    AXIS_TIME,   /* nanoseconds since time zero */
    AXIS_STEP,   /* the n-th step, counting from 0, runs from n to n + 1 */
    AXIS_EVENTS, /* allocations in the window so far, on all devices */
};

struct curve_request {
    enum axis_kind axis;
    size_t columns;   /* across the picture; at least 1 */
    bool reserved;    /* whether reserved memory is wanted too */
    const char *mark; /* a shell pattern for the host spans to mark, or NULL */
};

/* One device. Each y is bytes. */
struct curve {
    series allocated;
    series reserved;   /* empty unless it was asked for and the trace gives it */
    series failures;   /* the level at each request that ran out of memory; single points, not steps */
    struct point peak; /* the first of the highest points of `allocated` */
};

/* A span that starts in the window, as places on the axis. */
struct mark {
    double from;
    double to;
    char *name; /* owned */
};

/* The places on the axis between which nothing was recorded. */
struct gap {
    double from;
    double to;
};

typedef ARRAY(struct gap) gap_list;

/* Empty when zeroed. It borrows nothing from the trace. */
struct curves {
    ARRAY(struct curve) devices; /* in the order of the summary's */
    ARRAY(struct mark) marks;    /* by start */
    gap_list gaps;               /* between cycles, in order; only AXIS_TIME gives them any width */
    double from;                 /* the lowest x of any point */
    double to;                   /* the highest */
};

/* Fills the empty `curves` for the summary's devices; call trace_check before using them. Adds a warning if
 * no span, or too many, are to be marked. Returns false and fills `error` if AXIS_STEP finds no steps. */
bool curves_measure(struct trace *trace, struct window window, const struct summary *summary,
                    const struct curve_request *request, struct curves *curves, finding_list *findings,
                    struct error *error);

/* Leaves the curves empty. */
void curves_free(struct curves *curves);

#endif
