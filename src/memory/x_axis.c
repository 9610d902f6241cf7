#include "memory/x_axis.h"

#include "base/order.h"
#include "model/window.h"

#include <stdlib.h>

bool ruler_check(const struct trace *trace, enum axis_kind kind, struct error *error)
{
    if (kind != AXIS_STEP || trace->steps.count > 0)
        return true;
    error_set(error, "it has no steps for --x step");
    error_advise(error, "%s, or use --x events", window_advice_on_steps(trace));
    return false;
}

struct ruler ruler_open(const struct trace *trace, enum axis_kind kind)
{
    return (struct ruler){.kind = kind, .origin = trace_origin(trace), .steps = &trace->steps};
}

void ruler_add_edge(struct ruler *ruler, int64_t time, double *x)
{
    *x = 0;
    *ARRAY_PUSH(ruler->edges) = (struct ruler_edge){.time = time, .x = x};
}

static double place_among_steps(struct ruler *ruler, int64_t time)
{
    const record_list *steps = ruler->steps;
    while (ruler->step + 1 < steps->count && steps->items[ruler->step + 1].time <= time)
        ruler->step++;
    const struct record *step = &steps->items[ruler->step];
    int64_t duration = MAXIMUM(step->span.end - step->time, 1);
    double fraction = (double)(time - step->time) / (double)duration;
    /* Events outside every step pile up at the edge of the step before them, or of the first. */
    fraction = MAXIMUM(fraction, 0);
    fraction = MINIMUM(fraction, 1);
    return (double)ruler->step + fraction;
}

static double place_of(struct ruler *ruler, int64_t time)
{
    if (ruler->kind == AXIS_TIME)
        return (double)(time - ruler->origin);
    if (ruler->kind == AXIS_STEP)
        return place_among_steps(ruler, time);
    return ruler->allocations;
}

static int compare_edges(const void *a, const void *b)
{
    const struct ruler_edge *first = a;
    const struct ruler_edge *second = b;
    return ORDER(first->time, second->time);
}

static void place_edges_until(struct ruler *ruler, int64_t time)
{
    if (!ruler->edges_are_sorted)
        ARRAY_SORT(ruler->edges, compare_edges);
    ruler->edges_are_sorted = true;
    while (ruler->edges_placed < ruler->edges.count) {
        const struct ruler_edge *edge = &ruler->edges.items[ruler->edges_placed];
        if (edge->time > time)
            return;
        *edge->x = place_of(ruler, edge->time);
        ruler->edges_placed++;
    }
}

double ruler_advance(struct ruler *ruler, int64_t time)
{
    place_edges_until(ruler, time);
    return place_of(ruler, time);
}

void ruler_close(struct ruler *ruler)
{
    place_edges_until(ruler, INT64_MAX);
    free(ruler->edges.items);
}
