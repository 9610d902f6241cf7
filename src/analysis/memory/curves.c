#include "analysis/memory/curves.h"

#include "analysis/memory/levels.h"

enum { MOST_MARKS = 2000 };

/* Turns times, which must not fall, into places on the axis. */
struct axis {
    enum axis_kind kind;
    const struct trace *trace;
    size_t step;
    double allocations;
};

static double place_of(struct axis *axis, int64_t time)
{
    const struct trace *trace = axis->trace;
    if (axis->kind != AXIS_STEP)
        return axis->kind == AXIS_TIME ? (double)(time - trace_origin(trace)) : axis->allocations;
    while (axis->step + 1 < trace->steps.count && trace->steps.items[axis->step + 1].time <= time)
        axis->step++;
    /* Events outside every step pile up at the nearest step's edge. */
    const struct record *step = &trace->steps.items[axis->step];
    double part = (double)(time - step->time) / (double)MAXIMUM(step->span.end - step->time, 1);
    return (double)axis->step + MINIMUM(MAXIMUM(part, 0), 1);
}

/* One end of a mark, waiting for the sweep to reach its time. */
struct edge {
    int64_t time;
    double *place;
};

struct tracer {
    struct axis axis;
    const struct curve_request *request;
    struct curve **by_device; /* NULL for those not shown */
    ARRAY(struct edge) edges;
    size_t edges_placed;
};

static int compare_edges(const void *a, const void *b)
{
    return ORDER(((const struct edge *)a)->time, ((const struct edge *)b)->time);
}

static void find_marks(struct trace *trace, struct window window, struct tracer *tracer,
                       struct curves *curves, finding_list *notes)
{
    record_list spans = {0};
    window_find_spans(trace, window, tracer->request->mark, MOST_MARKS, &spans);
    if (!spans.count)
        findings_add_joined(notes, SEVERITY_WARNING,
                            "no host span matches --mark '%s'; `tracepeak time` lists the names",
                            tracer->request->mark);
    if (spans.count == MOST_MARKS)
        findings_add_joined(
            notes, SEVERITY_WARNING,
            "--mark shades only the first %d matching spans; narrow the pattern or the window", MOST_MARKS);
    ARRAY_RESERVE(curves->marks, spans.count);
    ARRAY_EACH (span, spans) {
        struct mark *mark = ARRAY_PUSH(curves->marks);
        *mark = (struct mark){.name = alloc_text(trace_span_name(trace, span))};
        *ARRAY_PUSH(tracer->edges) = (struct edge){span->time, &mark->from};
        *ARRAY_PUSH(tracer->edges) = (struct edge){span->span.end, &mark->to};
    }
    ARRAY_SORT(tracer->edges, compare_edges);
    free(spans.items);
}

static double advance(struct tracer *tracer, int64_t time)
{
    for (;
         tracer->edges_placed < tracer->edges.count && tracer->edges.items[tracer->edges_placed].time <= time;
         tracer->edges_placed++) {
        const struct edge *edge = &tracer->edges.items[tracer->edges_placed];
        *edge->place = place_of(&tracer->axis, edge->time);
    }
    return place_of(&tracer->axis, time);
}

static void add_level(const struct curve_request *request, struct curve *curve, double x, struct level level,
                      bool last)
{
    series_add(&curve->allocated, request->columns, x, level.allocated);
    if (request->reserved && level.reserved > 0 &&
        (last || !curve->reserved.count || ARRAY_LAST(curve->reserved).y != level.reserved))
        series_add(&curve->reserved, request->columns, x, level.reserved);
    if (curve->allocated.count == 1 || level.allocated > curve->peak.y)
        curve->peak = (struct point){x, level.allocated};
}

static void sweep(struct trace *trace, struct window window, struct tracer *tracer, struct curves *curves)
{
    struct levels levels;
    levels_open(&levels, trace);
    levels_skip_to(&levels, window.from);
    int64_t start = MAXIMUM(window.from, trace->memory.start),
            end = MAXIMUM(start, MINIMUM(window.to, trace->memory.end));
    curves->from = advance(tracer, start);
    for (size_t i = 0; i < trace->devices.count; i++)
        if (tracer->by_device[i])
            add_level(tracer->request, tracer->by_device[i], curves->from, levels.now[i], false);
    for (struct change change; levels_step(&levels, window.to, &change);) {
        double x = advance(tracer, change.event.time);
        struct curve *curve = tracer->by_device[change.event.device];
        if (tracer->axis.kind == AXIS_EVENTS && change.kind == CHANGE_REAL && change.event.memory.bytes > 0)
            x = ++tracer->axis.allocations;
        end = MAXIMUM(end, change.event.time);
        curves->from = MINIMUM(curves->from, x);
        if (curve && change.kind == CHANGE_FAILED)
            series_add(&curve->failures, tracer->request->columns, x, change.after);
        else if (curve && change.kind == CHANGE_REAL)
            add_level(tracer->request, curve, x, levels.now[change.event.device], false);
    }
    curves->to = advance(tracer, end);
    for (size_t i = 0; i < trace->devices.count; i++)
        if (tracer->by_device[i])
            add_level(tracer->request, tracer->by_device[i], curves->to, levels.now[i], true);
    advance(tracer, LATEST_TIME);
    levels_close(&levels);
}

bool curves_measure(struct trace *trace, struct window window, const struct summary *summary,
                    const struct curve_request *request, struct curves *curves, finding_list *notes,
                    struct error *error)
{
    if (request->axis == AXIS_STEP && !trace->steps.count)
        return error_set_joined(
            error,
            "it has no steps for --x step; record with schedule= and call prof.step(), or use --x events");
    struct tracer tracer = {.axis = {.kind = request->axis, .trace = trace}, .request = request};
    tracer.by_device = alloc_zeroed(trace->devices.count, sizeof(struct curve *));
    ARRAY_RESERVE(curves->devices, summary->devices.count);
    ARRAY_EACH (device, summary->devices) {
        tracer.by_device[device->number] = ARRAY_PUSH(curves->devices);
        *tracer.by_device[device->number] = (struct curve){0};
    }
    if (request->mark)
        find_marks(trace, window, &tracer, curves, notes);
    sweep(trace, window, &tracer, curves);
    ARRAY_EACH (curve, curves->devices) {
        series_fit(&curve->allocated, request->columns);
        series_fit(&curve->reserved, request->columns);
        series_fit(&curve->failures, request->columns);
    }
    free(tracer.by_device);
    free(tracer.edges.items);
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
}
