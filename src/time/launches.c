#include "time/launches.h"

#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"
#include "model/pytorch.h"

#include <stdlib.h>

/* The table of recent launches */

/* A map's value has only 32 bits, so the flag takes the highest bit of the row. */
#define EARLY_BIT (UINT32_C(1) << 31)

void launches_prefetch(const struct launches *launches, int64_t correlation)
{
    map_prefetch(&launches->newer, (uint64_t)correlation);
}

void launches_add(struct launches *launches, int64_t correlation, struct launch launch)
{
    if (launches->newer.count >= LAUNCHES_REMEMBERED) {
        map_free(&launches->older);
        launches->older = launches->newer;
        launches->newer = (struct map){0};
    }
    uint32_t packed = launch.early ? launch.row | EARLY_BIT : launch.row;
    map_put(&launches->newer, (uint64_t)correlation, packed);
}

bool launches_find(const struct launches *launches, int64_t correlation, struct launch *launch)
{
    uint32_t packed = map_get(&launches->newer, (uint64_t)correlation);
    if (packed == MAP_NONE)
        packed = map_get(&launches->older, (uint64_t)correlation);
    if (packed == MAP_NONE)
        return false;
    *launch = (struct launch){.row = packed & ~EARLY_BIT, .early = (packed & EARLY_BIT) != 0};
    return true;
}

void launches_free(struct launches *launches)
{
    map_free(&launches->newer);
    map_free(&launches->older);
}

/* The work that a span launched */

/* The GPU's clock may run behind the host's, so that work seems to start before its launch. The launch is
 * looked for this far ahead, and among far fewer launches than are remembered. */
#define FURTHEST_LOOK_AHEAD SECOND
enum { MOST_LAUNCHES_AHEAD = 1 << 13, RING_SIZE = 2 * LAUNCHES_REMEMBERED };

#define NO_LAUNCHER SIZE_MAX

enum call_kind { CALL_UNSEEN, CALL_OF_NOTHING, CALL_OF_KERNEL, CALL_OTHER };

struct recent_launch {
    int64_t time;
    int64_t correlation;
    bool awaits_work; /* it is among the counts' `without_work` */
};

struct work_sweep {
    const struct trace *trace;
    struct window window;
    const launcher_list *launchers; /* by start */
    size_t *enclosing; /* for each: the latest before it that is open at its start, or NO_LAUNCHER */

    struct cursor *host;
    const struct record *next_span; /* NULL at the end */
    enum call_kind *call_kinds;     /* by the number of the name */
    struct launches places;         /* from a correlation to its place in the ring */
    ARRAY(struct recent_launch) ring;
    uint64_t launches_seen;
    uint64_t launches_due; /* those among them that start no later than the work in hand */
    struct launch_counts counts;
};

static enum call_kind kind_of_call(struct work_sweep *sweep, const struct record *call)
{
    enum call_kind *kind = &sweep->call_kinds[call->span.name];
    if (*kind != CALL_UNSEEN)
        return *kind;
    const char *name = trace_span_name(sweep->trace, call);
    if (pytorch_launches_kernel(name))
        *kind = CALL_OF_KERNEL;
    else if (pytorch_launches_nothing(name))
        *kind = CALL_OF_NOTHING;
    else
        *kind = CALL_OTHER;
    return *kind;
}

static struct recent_launch *find_recent(const struct work_sweep *sweep, int64_t correlation)
{
    struct launch found;
    if (sweep->ring.count == 0 || !launches_find(&sweep->places, correlation, &found))
        return NULL;
    struct recent_launch *launch = &sweep->ring.items[found.row];
    return launch->correlation == correlation ? launch : NULL;
}

static void remember_launch(struct work_sweep *sweep, const struct record *call)
{
    enum call_kind kind = kind_of_call(sweep, call);
    if (kind == CALL_OF_NOTHING || call->span.correlation == UNKNOWN)
        return;
    /* A call into the driver repeats the launch of the runtime's call around it. */
    const struct recent_launch *earlier = find_recent(sweep, call->span.correlation);
    if (earlier && earlier->awaits_work)
        return;

    bool is_in_window = call->time >= sweep->window.from && call->time <= sweep->window.to;
    struct recent_launch launch = {
        .time = call->time,
        .correlation = call->span.correlation,
        .awaits_work = kind == CALL_OF_KERNEL && is_in_window,
    };
    if (launch.awaits_work) {
        sweep->counts.all++;
        sweep->counts.without_work++;
    }
    size_t place = sweep->launches_seen % RING_SIZE;
    if (place == sweep->ring.count)
        *ARRAY_PUSH(sweep->ring) = launch;
    else
        sweep->ring.items[place] = launch;
    launches_add(&sweep->places, launch.correlation, (struct launch){.row = (uint32_t)place});
    sweep->launches_seen++;
}

/* Reads the next host span. Returns false, and does nothing, if that starts after `until` or there is
 * none. */
static bool read_next_span(struct work_sweep *sweep, int64_t until)
{
    if (!sweep->next_span || sweep->next_span->time > until)
        return false;
    if (sweep->next_span->kind == RECORD_LAUNCH)
        remember_launch(sweep, sweep->next_span);
    sweep->next_span = cursor_next(sweep->host);
    return true;
}

/* Returns when the work was launched, or UNKNOWN if that was before the trace. */
static int64_t find_launch_time(struct work_sweep *sweep, const struct record *work)
{
    if (!sweep->trace->has.launches || work->span.correlation == UNKNOWN)
        return work->time;
    while (read_next_span(sweep, work->time))
        sweep->launches_due = sweep->launches_seen;
    while (sweep->launches_due < sweep->launches_seen &&
           sweep->ring.items[sweep->launches_due % RING_SIZE].time <= work->time)
        sweep->launches_due++;

    struct recent_launch *launch = find_recent(sweep, work->span.correlation);
    while (!launch && sweep->launches_seen - sweep->launches_due < MOST_LAUNCHES_AHEAD) {
        if (!read_next_span(sweep, work->time + FURTHEST_LOOK_AHEAD))
            break;
        launch = find_recent(sweep, work->span.correlation);
    }
    if (!launch)
        return UNKNOWN;
    if (launch->awaits_work)
        sweep->counts.without_work--;
    launch->awaits_work = false;
    return launch->time;
}

static int compare_starts(const void *a, const void *b)
{
    const struct launcher *first = *(struct launcher *const *)a;
    const struct launcher *second = *(struct launcher *const *)b;
    return ORDER(first->range.from, second->range.from);
}

/* Returns the list for the sweep's `enclosing`, which the caller frees. */
static size_t *find_enclosing(const launcher_list *launchers)
{
    size_t *enclosing = alloc_zeroed(launchers->count, sizeof *enclosing);
    for (size_t i = 0; i < launchers->count; i++) {
        size_t outer = i == 0 ? NO_LAUNCHER : i - 1;
        while (outer != NO_LAUNCHER && launchers->items[outer]->range.to <= launchers->items[i]->range.from)
            outer = enclosing[outer];
        enclosing[i] = outer;
    }
    return enclosing;
}

/* Returns the last launcher that has started by `time`, or NO_LAUNCHER. */
static size_t last_started(const launcher_list *launchers, int64_t time)
{
    size_t started = 0;
    size_t too_late = launchers->count;
    while (started < too_late) {
        size_t middle = started + (too_late - started) / 2;
        if (launchers->items[middle]->range.from <= time)
            started = middle + 1;
        else
            too_late = middle;
    }
    return started == 0 ? NO_LAUNCHER : started - 1;
}

static void add_work_to_launchers(struct work_sweep *sweep, const struct record *work)
{
    /* The window does not apply here: what a span in it has launched is measured to its end. */
    const struct time_range all_time = {.from = -LATEST_TIME, .to = LATEST_TIME};
    int64_t time = find_launch_time(sweep, work);
    if (time == UNKNOWN)
        return;
    for (size_t i = last_started(sweep->launchers, time); i != NO_LAUNCHER; i = sweep->enclosing[i]) {
        struct launcher *launcher = sweep->launchers->items[i];
        if (time_range_holds(launcher->range, time))
            time_union_add(&launcher->work, all_time, work);
    }
}

struct launch_counts launches_measure_work(struct trace *trace, struct window window,
                                           launcher_list *launchers)
{
    if (!trace->has.gpu_work && !trace->has.launches)
        return (struct launch_counts){0};
    ARRAY_SORT(*launchers, compare_starts);
    struct work_sweep sweep = {
        .trace = trace,
        .window = window,
        .launchers = launchers,
        .enclosing = find_enclosing(launchers),
        .host = trace_open_host_spans(trace),
        .call_kinds = alloc_zeroed(names_count(&trace->names), sizeof *sweep.call_kinds),
    };
    sweep.next_span = cursor_next(sweep.host);

    struct cursor *gpu = trace_open_gpu_spans(trace);
    const struct record *work;
    while ((work = cursor_next(gpu)))
        add_work_to_launchers(&sweep, work);
    cursor_close(gpu);
    while (read_next_span(&sweep, window.to))
        continue;

    cursor_close(sweep.host);
    launches_free(&sweep.places);
    free(sweep.ring.items);
    free(sweep.call_kinds);
    free(sweep.enclosing);
    return sweep.counts;
}
