#include "memory/x_axis.h"

#include "base/order.h"
#include "model/window.h"

#include <stdlib.h>

bool x_axis_check(const struct trace *trace, enum axis_kind kind, struct error *error)
{
    if (kind != AXIS_STEP || trace->steps.count > 0)
        return true;
    error_set(error, "it has no steps for --x step");
    error_advise(error, "%s, or use --x events", window_advice_on_steps(trace));
    return false;
}

struct x_axis x_axis_open(const struct trace *trace, enum axis_kind kind)
{
    return (struct x_axis){.kind = kind, .origin = trace_origin(trace), .steps = &trace->steps};
}

void x_axis_add_edge(struct x_axis *x_axis, int64_t time, double *x)
{
    *x = 0;
    *ARRAY_PUSH(x_axis->edges) = (struct x_axis_edge){.time = time, .x = x};
}

static double place_among_steps(struct x_axis *x_axis, int64_t time)
{
    const record_list *steps = x_axis->steps;
    while (x_axis->step + 1 < steps->count && steps->items[x_axis->step + 1].time <= time)
        x_axis->step++;
    const struct record *step = &steps->items[x_axis->step];
    int64_t duration = MAXIMUM(step->span.end - step->time, 1);
    double fraction = (double)(time - step->time) / (double)duration;
    /* Events outside every step pile up at the edge of the step before them, or of the first. */
    fraction = MAXIMUM(fraction, 0);
    fraction = MINIMUM(fraction, 1);
    return (double)x_axis->step + fraction;
}

static double place_of(struct x_axis *x_axis, int64_t time)
{
    if (x_axis->kind == AXIS_TIME)
        return (double)(time - x_axis->origin);
    if (x_axis->kind == AXIS_STEP)
        return place_among_steps(x_axis, time);
    return x_axis->allocations;
}

static int compare_edges(const void *a, const void *b)
{
    const struct x_axis_edge *first = a;
    const struct x_axis_edge *second = b;
    return ORDER(first->time, second->time);
}

static void place_edges_until(struct x_axis *x_axis, int64_t time)
{
    if (!x_axis->edges_are_sorted)
        ARRAY_SORT(x_axis->edges, compare_edges);
    x_axis->edges_are_sorted = true;
    while (x_axis->edges_placed < x_axis->edges.count) {
        const struct x_axis_edge *edge = &x_axis->edges.items[x_axis->edges_placed];
        if (edge->time > time)
            return;
        *edge->x = place_of(x_axis, edge->time);
        x_axis->edges_placed++;
    }
}

double x_axis_advance(struct x_axis *x_axis, int64_t time)
{
    place_edges_until(x_axis, time);
    return place_of(x_axis, time);
}

void x_axis_close(struct x_axis *x_axis)
{
    place_edges_until(x_axis, INT64_MAX);
    free(x_axis->edges.items);
}
