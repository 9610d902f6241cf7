/* curves.h - a run's levels reduced to what a picture can show.
 * One sweep over the memory events, and one more each for marks, phases and spikes. The result's size follows
 * the picture's columns, so the cost of drawing it is the same for any trace. */
#ifndef TRACEPEAK_MEMORY_CURVES_H
#define TRACEPEAK_MEMORY_CURVES_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/finding.h"
#include "blocks/sites.h"
#include "memory/series.h"
#include "memory/summary.h"
#include "memory/x_axis.h"
#include "model/trace.h"
#include "model/window.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Spikes: the highest spikes of each device's level that differ in their phase or their owner.
 * A spike is a level that was reached by a rise, and left by a fall, of a tenth of the device's whole rise.
 * One pass over the memory events and the spans together; memory follows the distinct phases and owners. */

/* It owns its texts, which are those of the allocation that set it. */
struct spike {
    int64_t time; /* on the trace's clock */
    int64_t level;
    char *phase;
    char *owner;
    double x; /* for the caller */
};

/* Highest first. Empty when zeroed. */
typedef ARRAY(struct spike) spike_list;

/* Fills one empty list of `spikes` for each device of the summary with at most `most`: of those with the same
 * phase and owner, the first of the highest. Owners are frames, or without those operators. The trace must
 * have been read with what grouping_wants asks for them. */
void spikes_measure(struct trace *trace, struct window window, const struct summary *summary,
                    struct frame_skips skips, size_t most, spike_list *spikes, finding_list *findings);

/* Leaves the list empty. */
void spikes_free(spike_list *spikes);

/* Curves */

struct curve_request {
    enum axis_kind axis;
    size_t columns;   /* across the picture; at least 1 */
    bool reserved;    /* whether reserved memory is wanted too */
    const char *mark; /* a shell pattern for the host spans to mark, or NULL */
    bool phases;      /* whether the run's phases are wanted */
    size_t spikes;    /* how many of each device's are to be named; may be 0 */
    struct frame_skips skips;
};

/* One device. Each y is bytes. */
struct curve {
    series allocated;
    series reserved;   /* empty unless it was asked for and the trace gives it */
    series failures;   /* the level at each request that ran out of memory; single points, not steps */
    struct point peak; /* the first of the highest points of `allocated` */
    spike_list spikes;
};

/* A span that starts in the window, as places on the axis. */
struct mark {
    double from;
    double to;
    char *name; /* owned */
};

typedef ARRAY(struct mark) mark_list;

/* The places on the axis between which nothing was recorded. */
struct gap {
    double from;
    double to;
};

typedef ARRAY(struct gap) gap_list;

/* Empty when zeroed. It borrows nothing from the trace. */
struct curves {
    ARRAY(struct curve) devices; /* in the order of the summary's */
    mark_list marks;             /* by start */
    mark_list phases;            /* one after another; those too short to be seen are left out */
    gap_list gaps;               /* between cycles, in order; only AXIS_TIME gives them any width */
    double from;                 /* the lowest x of any point */
    double to;                   /* the highest */
};

/* The WANT_ flags with which the trace must be read. */
unsigned curves_wants(const struct curve_request *request);

/* Fills the empty `curves` for the summary's devices; call trace_check before using them. Adds a warning if
 * no span, or too many, are to be marked. Returns false and fills `error` if AXIS_STEP finds no steps. */
bool curves_measure(struct trace *trace, struct window window, const struct summary *summary,
                    const struct curve_request *request, struct curves *curves, finding_list *findings,
                    struct error *error);

/* Leaves the curves empty. */
void curves_free(struct curves *curves);

#endif
