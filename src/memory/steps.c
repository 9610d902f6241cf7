#include "memory/steps.h"

#include "base/alloc.h"
#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"
#include "memory/ledger.h"
#include "memory/rests.h"
#include "memory/slack.h"
#include "model/levels.h"
#include "model/limits.h"

#include <stdlib.h>

#define SMALLEST_UNEVEN_GROWTH MIB

/* Where one device stood when a span started. */
struct device_start {
    int64_t level;
    int64_t slack;
    uint64_t position; /* in its ledger */
};

struct open_span {
    struct device_start *devices; /* in the order of the summary's; NULL unless the span is open */
    uint64_t events_before;
};

struct step_sweep {
    const struct summary *summary;
    struct levels levels;
    struct ledger *ledgers;        /* by the trace's number of a device */
    struct slack *slack;           /* likewise */
    struct rests *rests;           /* likewise */
    int64_t *blocks;               /* likewise */
    uint64_t events;               /* so far, of any device */
    struct open_span *open;        /* by the span's place */
    struct step_levels *by_device; /* scratch space */
};

static int64_t level_of(const struct step_sweep *sweep, uint32_t device)
{
    struct level level = sweep->levels.now[device];
    if (!sweep->summary->of_reserved)
        return level.allocated;
    if (level.reserved != UNKNOWN)
        return level.reserved;
    /* What is reserved before the first event is not known. UNKNOWN is below 0. */
    return MAXIMUM(0, device_first_reserved(&sweep->levels.trace->devices.items[device]));
}

static int64_t slack_of(const struct step_sweep *sweep, uint32_t device)
{
    return sweep->summary->of_reserved ? 0 : sweep->slack[device].bytes + sweep->rests[device].slack;
}

/* No span may start or end before `time` that has not yet been opened or closed. */
static void apply_events_before(struct step_sweep *sweep, int64_t time)
{
    struct change change;
    while (levels_step(&sweep->levels, time - 1, &change)) {
        /* A span that is open at the start of a cycle ends with the one before. */
        if (levels_starts_cycle(&change))
            continue;
        if (change.kind != CHANGE_ASIDE)
            sweep->events++;
        uint32_t device = change.event.device;
        ledger_add_level(&sweep->ledgers[device], change.event.time, level_of(sweep, device),
                         (struct level_cause){0});
        if (change.kind == CHANGE_REAL && !sweep->summary->of_reserved) {
            slack_apply(&sweep->slack[device], &change);
            if (trace_hides_requests(sweep->levels.trace, device))
                rests_apply(&sweep->rests[device], change.event.memory.address, change.event.memory.bytes);
            sweep->blocks[device] += change.event.memory.bytes > 0 ? 1 : -1;
        }
    }
}

static void open_span(struct step_sweep *sweep, size_t place, int64_t time)
{
    apply_events_before(sweep, time);
    size_t device_count = sweep->summary->devices.count;
    struct device_start *starts = alloc_resize(NULL, device_count, sizeof *starts);
    for (size_t i = 0; i < device_count; i++) {
        uint32_t device = sweep->summary->devices.items[i].number;
        rests_start_step(&sweep->rests[device]);
        starts[i] = (struct device_start){.level = level_of(sweep, device),
                                          .slack = slack_of(sweep, device),
                                          .position = sweep->ledgers[device].level_count};
    }
    sweep->open[place] = (struct open_span){.devices = starts, .events_before = sweep->events};
}

static struct step_levels levels_since(const struct step_sweep *sweep, uint32_t device,
                                       struct device_start start)
{
    struct step_levels levels = {
        .start = start.level,
        .peak = start.level,
        .end = start.level,
        .start_slack = start.slack,
        .end_slack = slack_of(sweep, device),
        .blocks = sweep->blocks[device],
    };
    const struct ledger *ledger = &sweep->ledgers[device];
    if (ledger->level_count > start.position) {
        levels.peak = MAXIMUM(start.level, ledger_highest_since(ledger, start.position)->level);
        levels.end = ARRAY_LAST(ledger->maxima).level;
    }
    return levels;
}

/* Fills `by_device`. Returns whether the span holds any event. */
static bool close_span(struct step_sweep *sweep, size_t place, int64_t time)
{
    apply_events_before(sweep, time);
    struct open_span *span = &sweep->open[place];
    for (size_t i = 0; i < sweep->summary->devices.count; i++) {
        uint32_t device = sweep->summary->devices.items[i].number;
        rests_end_step(&sweep->rests[device]);
        sweep->by_device[i] = levels_since(sweep, device, span->devices[i]);
    }
    free(span->devices);
    span->devices = NULL;
    return sweep->events > span->events_before;
}

static int compare_ends(const void *a, const void *b)
{
    const struct record *first = *(const struct record *const *)a;
    const struct record *second = *(const struct record *const *)b;
    if (first->span.end != second->span.end)
        return ORDER(first->span.end, second->span.end);
    return ORDER(first, second);
}

typedef ARRAY(const struct record *) span_order;

/* The caller frees the items. */
static span_order order_by_end(const record_list *spans)
{
    span_order by_end = {0};
    ARRAY_EACH (span, *spans)
        *ARRAY_PUSH(by_end) = span;
    ARRAY_SORT(by_end, compare_ends);
    return by_end;
}

size_t steps_most_open(const record_list *spans)
{
    span_order by_end = order_by_end(spans);
    size_t most = 0;
    size_t ended = 0;
    for (size_t started = 0; started < spans->count; started++) {
        while (ended < started && by_end.items[ended]->span.end <= spans->items[started].time)
            ended++;
        most = MAXIMUM(most, started + 1 - ended);
    }
    free(by_end.items);
    return most;
}

void steps_sweep(struct trace *trace, const struct summary *summary, const record_list *spans,
                 step_visitor *visit, void *context)
{
    struct step_sweep sweep = {
        .summary = summary,
        .ledgers = alloc_zeroed(trace->devices.count, sizeof *sweep.ledgers),
        .slack = slack_open(trace),
        .rests = alloc_zeroed(trace->devices.count, sizeof *sweep.rests),
        .blocks = alloc_zeroed(trace->devices.count, sizeof *sweep.blocks),
        .open = alloc_zeroed(spans->count, sizeof *sweep.open),
        .by_device = alloc_zeroed(summary->devices.count, sizeof *sweep.by_device),
    };
    span_order by_end = order_by_end(spans);

    levels_open(&sweep.levels, trace);
    size_t opened = 0;
    ARRAY_EACH (ending, by_end) {
        size_t place = (size_t)(*ending - spans->items);
        int64_t end = (*ending)->span.end;
        for (; opened < spans->count && (opened <= place || spans->items[opened].time < end); opened++)
            open_span(&sweep, opened, spans->items[opened].time);
        bool has_events = close_span(&sweep, place, end);
        visit(context, place, sweep.by_device, has_events);
    }
    levels_close(&sweep.levels);

    for (size_t i = 0; i < trace->devices.count; i++) {
        ledger_free(&sweep.ledgers[i]);
        rests_free(&sweep.rests[i]);
    }
    free(sweep.ledgers);
    free(sweep.rests);
    slack_close(sweep.slack, trace);
    free(sweep.blocks);
    free(sweep.open);
    free(sweep.by_device);
    free(by_end.items);
}

bool steps_check_count(const struct summary *summary, size_t span_count, struct error *error)
{
    if (summary->devices.count * span_count <= run_limits.device_spans)
        return true;
    error_set(error, "%s on each of %s are more than the limit of %s rows",
              units_amount((int64_t)span_count, "span").text,
              units_amount((int64_t)summary->devices.count, "device").text,
              units_count((int64_t)run_limits.device_spans).text);
    error_advise(error, "choose fewer, with --device or a window");
    return false;
}

struct kept_steps {
    struct step_levels *levels;
    bool *has_events; /* may be NULL */
    size_t device_count;
    size_t span_count;
};

static void keep_step(void *context, size_t place, const struct step_levels *by_device, bool has_events)
{
    struct kept_steps *kept = context;
    for (size_t i = 0; i < kept->device_count; i++)
        kept->levels[i * kept->span_count + place] = by_device[i];
    if (kept->has_events)
        kept->has_events[place] = has_events;
}

struct step_levels *steps_measure(struct trace *trace, const struct summary *summary,
                                  const record_list *spans, bool *has_events)
{
    struct kept_steps kept = {
        .levels = alloc_zeroed(summary->devices.count * spans->count, sizeof *kept.levels),
        .has_events = has_events,
        .device_count = summary->devices.count,
        .span_count = spans->count,
    };
    steps_sweep(trace, summary, spans, keep_step, &kept);
    return kept.levels;
}

bool steps_mostly_rise(int64_t rising, int64_t compared)
{
    return compared + 1 >= FEWEST_STEPS_TO_JUDGE && 4 * rising > 3 * compared;
}

typedef ARRAY(int64_t) change_list;

/* Whether each sixth of a long run stays well above the lowest level of the sixth before it. Warm-up ends,
 * and memory that swings comes back down, so neither does that. */
static bool climbs_throughout(const change_list *changes, int64_t net)
{
    enum { PARTS = 6, SMALLEST_PART_OF_NET = 4 * PARTS };
    if (changes->count < FEWEST_STEPS_OF_A_LONG_RUN)
        return false;
    int64_t level = 0;
    int64_t lowest_before = 0;
    for (size_t part = 0; part < PARTS; part++) {
        int64_t lowest = INT64_MAX;
        for (size_t i = changes->count * part / PARTS; i < changes->count * (part + 1) / PARTS; i++) {
            level += changes->items[i];
            lowest = MINIMUM(lowest, level);
        }
        if (part > 0 && lowest - lowest_before < net / SMALLEST_PART_OF_NET)
            return false;
        lowest_before = lowest;
    }
    return true;
}

/* The changes must be in the order of the steps. */
static enum growth_verdict judge(const change_list *changes, const struct growth *growth)
{
    int64_t steps_with_first = growth->steps + 1;
    if (steps_with_first < FEWEST_STEPS_TO_JUDGE)
        return GROWTH_TOO_FEW;
    if (steps_mostly_rise(growth->rising, growth->steps))
        return GROWTH_GROWING;
    if (growth->net < SMALLEST_UNEVEN_GROWTH)
        return GROWTH_STEADY;
    return climbs_throughout(changes, growth->net) ? GROWTH_NOW_AND_THEN : GROWTH_UNEVEN;
}

/* A script that frees its list before it ends has leaked all the same. `growth` is of all the changes. */
static bool ends_in_clean_up(const change_list *changes, const struct growth *growth)
{
    int64_t last = ARRAY_LAST(*changes);
    ARRAY_EACH (change, *changes)
        if (*change >= -last)
            return false;
    return changes->count >= FEWEST_STEPS_TO_JUDGE && last < 0 && growth->net > last;
}

struct growth steps_growth(const struct step_levels *steps, const bool *counts, size_t count)
{
    struct growth growth = {0};
    change_list changes = {0};
    for (size_t i = 0; i < count; i++) {
        if (counts && !counts[i])
            continue;
        int64_t change = steps[i].end - steps[i].start;
        *ARRAY_PUSH(changes) = change;
        growth.net += change;
        if (change > 0)
            growth.rising++;
    }
    if (changes.count == 0)
        return (struct growth){.median = UNKNOWN, .net = UNKNOWN, .verdict = GROWTH_TOO_FEW};
    growth.ends_in_clean_up = ends_in_clean_up(&changes, &growth);
    if (growth.ends_in_clean_up) {
        growth.net -= ARRAY_LAST(changes);
        changes.count--;
    }

    growth.steps = (int64_t)changes.count;
    growth.verdict = judge(&changes, &growth);
    ARRAY_SORT(changes, order_compare_int64);
    growth.median = changes.items[(changes.count - 1) / 2];
    free(changes.items);
    return growth;
}

int64_t steps_growth_rate(const struct growth *growth)
{
    int64_t mean = growth->net / growth->steps;
    if (growth->net % growth->steps > 0)
        mean++;
    return growth->verdict == GROWTH_GROWING ? MAXIMUM(mean, growth->median) : mean;
}
