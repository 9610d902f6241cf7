#include "analysis/memory/curves.h"

#include "analysis/memory/levels.h"
#include "base/order.h"
#include "store/record.h"

#include <stdlib.h>

/* More shaded spans than a picture has columns could not be told apart. */
enum { MOST_MARKS = 2000 };

/* One end of a mark. On AXIS_EVENTS its place is known only when the sweep reaches its time. */
struct mark_edge {
    int64_t time;
    double *x; /* in the mark */
};

/* Turns times into places on the axis, as the sweep goes forward. */
struct ruler {
    enum axis_kind kind;
    int64_t origin;           /* AXIS_TIME: time zero */
    const record_list *steps; /* AXIS_STEP: at least one */
    size_t step;              /* AXIS_STEP: the latest that has started, or else the first */
    double allocations;       /* AXIS_EVENTS: so far */

    ARRAY(struct mark_edge) edges; /* by time */
    size_t edges_placed;
};

struct curve_sweep {
    const struct curve_request *request;
    struct levels levels;
    struct ruler ruler;
    struct curve **by_device; /* by the trace's number; NULL for a device that is not shown */
};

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

static inline double place_of(struct ruler *ruler, int64_t time)
{
    if (ruler->kind == AXIS_TIME)
        return (double)(time - ruler->origin);
    if (ruler->kind == AXIS_STEP)
        return place_among_steps(ruler, time);
    return ruler->allocations;
}

static inline void place_edges_until(struct ruler *ruler, int64_t time)
{
    while (ruler->edges_placed < ruler->edges.count) {
        const struct mark_edge *edge = &ruler->edges.items[ruler->edges_placed];
        if (edge->time > time)
            return;
        *edge->x = place_of(ruler, edge->time);
        ruler->edges_placed++;
    }
}

/* Moves the ruler forward to `time`, and gives its place. */
static inline double advance_to(struct ruler *ruler, int64_t time)
{
    place_edges_until(ruler, time);
    return place_of(ruler, time);
}

/* Moves the ruler forward to an event, and gives its place. */
static double advance_to_event(struct ruler *ruler, const struct change *change)
{
    /* Edges go first, so that a mark includes an allocation at its start and not one at its end. */
    place_edges_until(ruler, change->event.time);
    if (ruler->kind == AXIS_EVENTS && change->kind == CHANGE_REAL && change->event.memory.bytes > 0)
        ruler->allocations++;
    return place_of(ruler, change->event.time);
}

static int compare_edges(const void *a, const void *b)
{
    const struct mark_edge *first = a;
    const struct mark_edge *second = b;
    return ORDER(first->time, second->time);
}

static void warn_about_marks(const char *pattern, size_t count, finding_list *findings)
{
    if (count == 0) {
        findings_add(findings, SEVERITY_WARNING, "no host span matches --mark '%s'", pattern);
        findings_advise(findings, "`tracepeak time` lists the names");
    } else if (count == MOST_MARKS) {
        findings_add(findings, SEVERITY_WARNING, "--mark shades only the first %d matching spans",
                     MOST_MARKS);
        findings_advise(findings, "narrow the pattern or the window");
    }
}

/* Adds a mark for each span, and leaves its ends for the ruler to place. */
static void add_marks(const struct trace *trace, const record_list *spans, struct ruler *ruler,
                      struct curves *curves)
{
    /* The edges point into the marks, which must therefore never move. */
    ARRAY_RESERVE(curves->marks, spans->count);
    ARRAY_EACH (span, *spans) {
        struct mark *mark = ARRAY_PUSH(curves->marks);
        *mark = (struct mark){.name = alloc_text(trace_span_name(trace, span))};
        *ARRAY_PUSH(ruler->edges) = (struct mark_edge){.time = span->time, .x = &mark->from};
        *ARRAY_PUSH(ruler->edges) = (struct mark_edge){.time = span->span.end, .x = &mark->to};
    }
    ARRAY_SORT(ruler->edges, compare_edges);
}

static inline void add_allocated(const struct curve_request *request, struct curve *curve, double x,
                                 int64_t allocated)
{
    if (curve->allocated.count == 0 || allocated > curve->peak.y)
        curve->peak = (struct point){.x = x, .y = allocated};
    series_add(&curve->allocated, request->columns, x, allocated);
}

static bool shows_reserved(const struct curve_request *request, struct level level)
{
    /* The CPU writes 0, and UNKNOWN is below that. */
    return request->reserved && level.reserved > 0;
}

/* Starts or ends the lines of every device, so that all of them span the whole axis. */
static void add_end_points(struct curve_sweep *sweep, const struct summary *summary, double x)
{
    const struct curve_request *request = sweep->request;
    ARRAY_EACH (device, summary->devices) {
        struct curve *curve = sweep->by_device[device->number];
        struct level level = sweep->levels.now[device->number];
        add_allocated(request, curve, x, level.allocated);
        if (shows_reserved(request, level))
            series_add(&curve->reserved, request->columns, x, level.reserved);
    }
}

static void add_event(struct curve_sweep *sweep, const struct change *change, double x)
{
    const struct curve_request *request = sweep->request;
    struct curve *curve = sweep->by_device[change->event.device];
    if (!curve)
        return;
    if (change->kind == CHANGE_FAILED) {
        series_add(&curve->failures, request->columns, x, change->after);
        return;
    }
    struct level level = sweep->levels.now[change->event.device];
    add_allocated(request, curve, x, level.allocated);
    if (!shows_reserved(request, level))
        return;
    /* Reserved memory seldom moves, and a step needs a point only where it does. */
    if (curve->reserved.count == 0 || ARRAY_LAST(curve->reserved).y != level.reserved)
        series_add(&curve->reserved, request->columns, x, level.reserved);
}

static void sweep_events(struct curve_sweep *sweep, struct trace *trace, struct window window,
                         const struct summary *summary, struct curves *curves)
{
    struct window drawn = window_around_memory(trace, window);
    levels_open(&sweep->levels, trace);
    levels_skip_to(&sweep->levels, window.from);
    curves->from = advance_to(&sweep->ruler, drawn.from);
    add_end_points(sweep, summary, curves->from);

    struct change change;
    while (levels_step(&sweep->levels, window.to, &change)) {
        /* A cycle without memory events may come first or last. */
        bool is_outside = change.event.time < drawn.from || change.event.time > drawn.to;
        if (levels_starts_cycle(&change) && is_outside)
            continue;
        double x = advance_to_event(&sweep->ruler, &change);
        add_event(sweep, &change, x);
        /* A failed request may lie before the first allocation or after the last free. */
        curves->from = MINIMUM(curves->from, x);
        drawn.to = MAXIMUM(drawn.to, change.event.time);
    }

    curves->to = advance_to(&sweep->ruler, drawn.to);
    add_end_points(sweep, summary, curves->to);
    place_edges_until(&sweep->ruler, LATEST_TIME);
    levels_close(&sweep->levels);
}

/* Adds an empty curve for each of the summary's devices. Returns curve_sweep's `by_device`, to be freed. */
static struct curve **add_curves(const struct trace *trace, const struct summary *summary,
                                 struct curves *curves)
{
    struct curve **by_device = alloc_zeroed(trace->devices.count, sizeof(struct curve *));
    /* The result points into the curves, which must therefore never move. */
    ARRAY_RESERVE(curves->devices, summary->devices.count);
    ARRAY_EACH (device, summary->devices) {
        struct curve *curve = ARRAY_PUSH(curves->devices);
        *curve = (struct curve){0};
        by_device[device->number] = curve;
    }
    return by_device;
}

static void add_gaps(const struct trace *trace, struct curves *curves)
{
    int64_t origin = trace_origin(trace);
    for (size_t i = 1; i < trace->cycles.count; i++) {
        struct gap gap = {
            .from = (double)(trace->cycles.items[i - 1].extent.end - origin),
            .to = (double)(trace->cycles.items[i].extent.start - 1 - origin),
        };
        gap.from = MAXIMUM(gap.from, curves->from);
        gap.to = MINIMUM(gap.to, curves->to);
        if (gap.to > gap.from)
            *ARRAY_PUSH(curves->gaps) = gap;
    }
}

bool curves_measure(struct trace *trace, struct window window, const struct summary *summary,
                    const struct curve_request *request, struct curves *curves, finding_list *findings,
                    struct error *error)
{
    if (request->axis == AXIS_STEP && trace->steps.count == 0) {
        error_set(error, "it has no steps for --x step");
        error_advise(error, "record with schedule= and call prof.step(), or use --x events");
        return false;
    }
    struct curve_sweep sweep = {
        .request = request,
        .ruler = {.kind = request->axis, .origin = trace_origin(trace), .steps = &trace->steps},
        .by_device = add_curves(trace, summary, curves),
    };
    if (request->mark) {
        record_list spans = {0};
        window_find_spans(trace, window, request->mark, MOST_MARKS, &spans);
        warn_about_marks(request->mark, spans.count, findings);
        add_marks(trace, &spans, &sweep.ruler, curves);
        free(spans.items);
    }
    sweep_events(&sweep, trace, window, summary, curves);
    if (request->axis == AXIS_TIME)
        add_gaps(trace, curves);
    ARRAY_EACH (curve, curves->devices) {
        series_fit(&curve->allocated, request->columns);
        series_fit(&curve->reserved, request->columns);
        series_fit(&curve->failures, request->columns);
    }
    free(sweep.by_device);
    free(sweep.ruler.edges.items);
    return true;
}

void curves_free(struct curves *curves)
{
    ARRAY_EACH (curve, curves->devices) {
        free(curve->allocated.items);
        free(curve->reserved.items);
        free(curve->failures.items);
    }
    ARRAY_EACH (mark, curves->marks)
        free(mark->name);
    free(curves->devices.items);
    free(curves->marks.items);
    free(curves->gaps.items);
    *curves = (struct curves){0};
}
