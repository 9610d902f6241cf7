#include "memory/curves.h"

#include "base/map.h"
#include "base/order.h"
#include "base/text_match.h"
#include "blocks/owners.h"
#include "model/levels.h"
#include "model/phase_outline.h"
#include "store/record.h"

#include <stdlib.h>

/* Spikes */

enum { PARTS_OF_THE_RISE = 10 };

/* The owner is a number in the sweep's `owners`. It lacks a method's class, which is known only at the end.
 */
struct summit {
    int64_t time;
    int64_t level;
    struct location location;
    uint32_t owner;
};

struct device_spikes {
    bool followed;
    int64_t least_swing;
    bool is_rising; /* the level has risen by that much from `valley`, and not yet fallen by it from `top` */
    int64_t valley;
    struct summit top;
    ARRAY(struct summit) summits;
    struct map places; /* from a phase and an owner */
};

struct spike_sweep {
    enum grouping by;
    struct sites sites;
    struct site_finder *finder;
    struct names owners;
    struct buffer scratch;
};

static void keep_top(struct device_spikes *device)
{
    uint64_t key = map_pair(device->top.location.phase, device->top.owner);
    uint32_t place = map_get(&device->places, key);
    if (place == MAP_NONE) {
        map_put(&device->places, key, (uint32_t)device->summits.count);
        *ARRAY_PUSH(device->summits) = device->top;
    } else if (device->top.level > device->summits.items[place].level) {
        device->summits.items[place] = device->top;
    }
}

static struct summit name_summit(struct spike_sweep *sweep, const struct change *change)
{
    struct location location = site_finder_location(sweep->finder, &change->event);
    struct summit summit = {.time = change->event.time, .level = change->after, .location = location};
    /* Frames and operators do not depend on the role. */
    summit.owner = names_add(
        &sweep->owners, grouping_owner(sweep->by, &sweep->sites, location, ROLE_PERSISTENT, &sweep->scratch));
    return summit;
}

static void follow_level(struct spike_sweep *sweep, struct device_spikes *device, const struct change *change)
{
    int64_t level = change->after;
    if (device->is_rising && level <= device->top.level - device->least_swing) {
        keep_top(device);
        device->is_rising = false;
        device->valley = level;
    }
    device->valley = MINIMUM(device->valley, level);
    if (change->kind != CHANGE_REAL || change->event.memory.bytes <= 0)
        return;
    bool is_new_top =
        device->is_rising ? level > device->top.level : level >= device->valley + device->least_swing;
    if (!is_new_top)
        return;
    device->is_rising = true;
    device->top = name_summit(sweep, change);
}

static int compare_summits(const void *a, const void *b)
{
    const struct summit *first = a;
    const struct summit *second = b;
    if (first->level != second->level)
        return ORDER(second->level, first->level);
    return ORDER(first->time, second->time);
}

static void close_device(struct spike_sweep *sweep, struct device_spikes *device, size_t most,
                         spike_list *spikes)
{
    if (device->is_rising)
        keep_top(device);
    ARRAY_SORT(device->summits, compare_summits);
    for (size_t i = 0; i < MINIMUM(device->summits.count, most); i++) {
        const struct summit *summit = &device->summits.items[i];
        struct slice owner =
            grouping_owner(sweep->by, &sweep->sites, summit->location, ROLE_PERSISTENT, &sweep->scratch);
        *ARRAY_PUSH(*spikes) = (struct spike){
            .time = summit->time,
            .level = summit->level,
            .phase = alloc_text(names_text(&sweep->sites.texts, summit->location.phase)),
            .owner = alloc_printf("%.*s", (int)owner.length, owner.data),
        };
    }
    free(device->summits.items);
    map_free(&device->places);
}

void spikes_measure(struct trace *trace, struct window window, const struct summary *summary,
                    struct frame_skips skips, size_t most, spike_list *spikes, finding_list *findings)
{
    struct spike_sweep sweep = {.by = grouping_settle(trace, BY_DEFAULT, skips, findings)};
    sweep.finder = site_finder_open(trace, skips, false, &sweep.sites);
    struct device_spikes *devices = alloc_zeroed(trace->devices.count, sizeof *devices);
    ARRAY_EACH (device, summary->devices) {
        devices[device->number] = (struct device_spikes){
            .followed = true,
            .least_swing = MAXIMUM(summary_rise(device) / PARTS_OF_THE_RISE, 1),
            .valley = device->baseline,
        };
    }

    struct levels levels;
    levels_open(&levels, trace);
    levels_skip_to(&levels, window.from);
    struct change change;
    while (levels_step(&levels, window.to, &change))
        if (devices[change.event.device].followed)
            follow_level(&sweep, &devices[change.event.device], &change);
    levels_close(&levels);
    site_finder_close(sweep.finder);

    for (size_t i = 0; i < summary->devices.count; i++)
        close_device(&sweep, &devices[summary->devices.items[i].number], most, &spikes[i]);
    free(devices);
    sites_free(&sweep.sites);
    names_free(&sweep.owners);
    buffer_free(&sweep.scratch);
}

void spikes_free(spike_list *spikes)
{
    ARRAY_EACH (spike, *spikes) {
        free(spike->phase);
        free(spike->owner);
    }
    free(spikes->items);
    *spikes = (spike_list){0};
}

/* Curves */

/* More shaded spans than a picture has columns could not be told apart. */
enum { MOST_MARKS = 2000 };

struct curve_sweep {
    const struct curve_request *request;
    struct levels levels;
    struct x_axis x_axis;
    struct curve **by_device; /* by the trace's number; NULL for a device that is not shown */
};

unsigned curves_wants(const struct curve_request *request)
{
    unsigned wants = WANT_MEMORY;
    if (request->axis == AXIS_STEP)
        wants |= WANT_LOOP;
    if (request->mark || request->phases)
        wants |= WANT_HOST;
    if (request->spikes > 0)
        wants |= grouping_wants(BY_DEFAULT);
    return wants;
}

static void warn_about_marks(const struct trace *trace, const char *pattern, size_t count,
                             finding_list *findings)
{
    if (count == 0) {
        findings_add(findings, SEVERITY_WARNING, "no host span matches --mark '%s'", pattern);
        findings_advise(findings, "%s%s", window_advice_on_names(trace), text_advice_on_brackets(pattern));
    } else if (count > MOST_MARKS) {
        findings_add(findings, SEVERITY_WARNING, "--mark shades only the first %d matching spans",
                     MOST_MARKS);
        findings_advise(findings, "narrow the pattern or the window");
    }
}

/* Adds a mark for each span, and leaves its ends for the axis to place. */
static void add_marks(const struct trace *trace, const record_list *spans, struct x_axis *x_axis,
                      struct curves *curves)
{
    /* The edges point into the marks, which must therefore never move. */
    ARRAY_RESERVE(curves->marks, spans->count);
    ARRAY_EACH (span, *spans) {
        struct mark *mark = ARRAY_PUSH(curves->marks);
        *mark = (struct mark){.name = alloc_text(trace_span_name(trace, span))};
        x_axis_add_edge(x_axis, span->time, &mark->from);
        x_axis_add_edge(x_axis, span->span.end, &mark->to);
    }
}

struct phase_search {
    struct window drawn;
    int64_t shortest;
    ARRAY(struct phase_interval) found;
};

static void add_phase(void *context, const struct phase_interval *interval)
{
    struct phase_search *search = context;
    int64_t length = MINIMUM(interval->to, search->drawn.to) - MAXIMUM(interval->from, search->drawn.from);
    if (length >= search->shortest)
        *ARRAY_PUSH(search->found) = *interval;
}

static void add_phases(struct trace *trace, struct window window, struct curve_sweep *sweep,
                       struct curves *curves)
{
    struct phase_search search = {.drawn = window_around_memory(trace, window)};
    int64_t recorded = search.drawn.to - search.drawn.from -
                       cycles_time_in_gaps(&trace->cycles, search.drawn.from, search.drawn.to);
    search.shortest = recorded / (int64_t)sweep->request->columns + 1;
    phase_outline_sweep(trace, add_phase, &search);

    ARRAY_RESERVE(curves->phases, search.found.count);
    ARRAY_EACH (interval, search.found) {
        struct mark *mark = ARRAY_PUSH(curves->phases);
        *mark = (struct mark){.name = alloc_printf("%.*s", (int)interval->name.length, interval->name.data)};
        x_axis_add_edge(&sweep->x_axis, interval->from, &mark->from);
        x_axis_add_edge(&sweep->x_axis, interval->to, &mark->to);
    }
    free(search.found.items);
}

static void add_spikes(struct trace *trace, struct window window, const struct summary *summary,
                       struct curve_sweep *sweep, struct curves *curves, finding_list *findings)
{
    spike_list *found = alloc_zeroed(summary->devices.count, sizeof *found);
    spikes_measure(trace, window, summary, sweep->request->skips, sweep->request->spikes, found, findings);
    for (size_t i = 0; i < summary->devices.count; i++) {
        curves->devices.items[i].spikes = found[i];
        /* Just after its time, so that its own allocation is counted. */
        ARRAY_EACH (spike, found[i])
            x_axis_add_edge(&sweep->x_axis, spike->time + 1, &spike->x);
    }
    free(found);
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
    curves->from = x_axis_advance(&sweep->x_axis, drawn.from);
    add_end_points(sweep, summary, curves->from);

    struct change change;
    while (levels_step(&sweep->levels, window.to, &change)) {
        /* A cycle without memory events may come first or last. */
        bool is_outside = change.event.time < drawn.from || change.event.time > drawn.to;
        if (levels_starts_cycle(&change) && is_outside)
            continue;
        double x = x_axis_advance_to_event(&sweep->x_axis, &change);
        add_event(sweep, &change, x);
        /* A failed request may lie before the first allocation or after the last free. */
        curves->from = MINIMUM(curves->from, x);
        drawn.to = MAXIMUM(drawn.to, change.event.time);
    }

    curves->to = x_axis_advance(&sweep->x_axis, drawn.to);
    /* A snapshot without a history has one level, which needs some width to be seen. */
    if (trace->is_snapshot && curves->to == curves->from)
        curves->to++;
    add_end_points(sweep, summary, curves->to);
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
    enum axis_kind axis = x_axis_settle(trace, request->axis);
    if (!x_axis_check(trace, axis, error))
        return false;
    struct curve_sweep sweep = {
        .request = request,
        .x_axis = x_axis_open(trace, axis),
        .by_device = add_curves(trace, summary, curves),
    };
    if (request->mark) {
        record_list spans = {0};
        window_find_spans(trace, window, request->mark, MOST_MARKS + 1, &spans);
        warn_about_marks(trace, request->mark, spans.count, findings);
        spans.count = MINIMUM(spans.count, MOST_MARKS);
        add_marks(trace, &spans, &sweep.x_axis, curves);
        free(spans.items);
    }
    if (request->phases && trace->has.counters) {
        findings_add(findings, SEVERITY_WARNING, "--annotate adds nothing, since a counter has no owners");
        findings_advise(findings, "--mark shades the spans that you name");
    } else if (request->phases) {
        add_phases(trace, window, &sweep, curves);
    }
    if (request->spikes > 0 && !trace->has.counters)
        add_spikes(trace, window, summary, &sweep, curves, findings);
    sweep_events(&sweep, trace, window, summary, curves);
    if (axis == AXIS_TIME)
        add_gaps(trace, curves);
    ARRAY_EACH (curve, curves->devices) {
        series_fit(&curve->allocated, request->columns);
        series_fit(&curve->reserved, request->columns);
        series_fit(&curve->failures, request->columns);
    }
    free(sweep.by_device);
    x_axis_close(&sweep.x_axis);
    return true;
}

void curves_free(struct curves *curves)
{
    ARRAY_EACH (curve, curves->devices) {
        free(curve->allocated.items);
        free(curve->reserved.items);
        free(curve->failures.items);
        spikes_free(&curve->spikes);
    }
    ARRAY_EACH (phase, curves->phases)
        free(phase->name);
    free(curves->phases.items);
    ARRAY_EACH (mark, curves->marks)
        free(mark->name);
    free(curves->devices.items);
    free(curves->marks.items);
    free(curves->gaps.items);
    *curves = (struct curves){0};
}
