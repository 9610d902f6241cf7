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
struct x_axis_edge {
    int64_t time;
    double *x;
};

struct x_axis {
    enum axis_kind kind;
    int64_t origin;           /* AXIS_TIME: time zero */
    const record_list *steps; /* AXIS_STEP: at least one */
    size_t step;              /* AXIS_STEP: the latest that has started, or else the first */
    double allocations;       /* AXIS_EVENTS: so far */

    ARRAY(struct x_axis_edge) edges;
    bool edges_are_sorted;
    size_t edges_placed;
};

/* The axis that serves for `kind`: without a clock, events are counted in place of time. */
static inline enum axis_kind x_axis_settle(const struct trace *trace, enum axis_kind kind)
{
    return kind == AXIS_TIME && trace->has.no_clock ? AXIS_EVENTS : kind;
}

/* Returns false and fills `error` if the trace cannot be put on that axis. */
bool x_axis_check(const struct trace *trace, enum axis_kind kind, struct error *error);

/* For a trace that can. It borrows the trace. */
struct x_axis x_axis_open(const struct trace *trace, enum axis_kind kind);

/* Before the axis moves: has `*x` set to the place of `time` once it gets there. `x` must not move. */
void x_axis_add_edge(struct x_axis *x_axis, int64_t time, double *x);

/* Moves the axis forward to `time`, and gives its place. */
double x_axis_advance(struct x_axis *x_axis, int64_t time);

/* Likewise to an event, which it counts. */
static inline double x_axis_advance_to_event(struct x_axis *x_axis, const struct change *change)
{
    if (x_axis->kind == AXIS_TIME && x_axis->edges.count == 0)
        return (double)(change->event.time - x_axis->origin);
    /* Edges go first, so that a span includes an allocation at its start and not one at its end. */
    double x = x_axis_advance(x_axis, change->event.time);
    if (x_axis->kind != AXIS_EVENTS || change->kind != CHANGE_REAL || change->event.memory.bytes <= 0)
        return x;
    x_axis->allocations++;
    return x_axis->allocations;
}

/* Places the edges that are left, and frees what the axis holds. */
void x_axis_close(struct x_axis *x_axis);

#endif
