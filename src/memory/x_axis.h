/* x_axis.h - turns times into places on a picture's horizontal axis, as a sweep over the memory events goes
 * forward. Its functions are inline where every event passes through them. */
#ifndef TRACEPEAK_MEMORY_X_AXIS_H
#define TRACEPEAK_MEMORY_X_AXIS_H

#include "base/alloc.h"
#include "base/error.h"
#include "model/levels.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

/* What x means. */
enum axis_kind {
    AXIS_TIME,   /* nanoseconds since time zero */
    AXIS_STEP,   /* the n-th step, counting from 0, runs from n to n + 1 */
    AXIS_EVENTS, /* allocations in the window so far, on all devices */
};

/* A time whose place is wanted. On AXIS_EVENTS that is known only when the sweep reaches it. */
struct ruler_edge {
    int64_t time;
    double *x;
};

struct ruler {
    enum axis_kind kind;
    int64_t origin;           /* AXIS_TIME: time zero */
    const record_list *steps; /* AXIS_STEP: at least one */
    size_t step;              /* AXIS_STEP: the latest that has started, or else the first */
    double allocations;       /* AXIS_EVENTS: so far */

    ARRAY(struct ruler_edge) edges;
    bool edges_are_sorted;
    size_t edges_placed;
};

/* The axis that serves for `kind`: without a clock, events are counted in place of time. */
static inline enum axis_kind ruler_settle(const struct trace *trace, enum axis_kind kind)
{
    return kind == AXIS_TIME && trace->has.no_clock ? AXIS_EVENTS : kind;
}

/* Returns false and fills `error` if the trace cannot be put on that axis. */
bool ruler_check(const struct trace *trace, enum axis_kind kind, struct error *error);

/* For a trace that can. It borrows the trace. */
struct ruler ruler_open(const struct trace *trace, enum axis_kind kind);

/* Before the ruler moves: has `*x` set to the place of `time` once it gets there. `x` must not move. */
void ruler_add_edge(struct ruler *ruler, int64_t time, double *x);

/* Moves the ruler forward to `time`, and gives its place. */
double ruler_advance(struct ruler *ruler, int64_t time);

/* Likewise to an event, which it counts. */
static inline double ruler_advance_to_event(struct ruler *ruler, const struct change *change)
{
    if (ruler->kind == AXIS_TIME && ruler->edges.count == 0)
        return (double)(change->event.time - ruler->origin);
    /* Edges go first, so that a span includes an allocation at its start and not one at its end. */
    double x = ruler_advance(ruler, change->event.time);
    if (ruler->kind != AXIS_EVENTS || change->kind != CHANGE_REAL || change->event.memory.bytes <= 0)
        return x;
    ruler->allocations++;
    return ruler->allocations;
}

/* Places the edges that are left, and frees what the ruler holds. */
void ruler_close(struct ruler *ruler);

#endif
