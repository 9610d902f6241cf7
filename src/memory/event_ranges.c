#include "memory/event_ranges.h"

#include "base/order.h"
#include "model/levels.h"

#include <stdlib.h>

struct cutter {
    event_range_list *ranges; /* NULL for a device that is not shown */
    int64_t most_events;
    int64_t longest;
    size_t failures_left;
    struct event_range latest_event;
    struct event_range before_latest; /* the last range as it was, if that event joined it */
};

bool event_ranges_join(struct event_range *range, const struct event_range *next)
{
    bool is_higher = next->level > range->level;
    struct event_range both = is_higher ? *next : *range;
    both.from = range->from;
    both.to = next->to;
    both.events = range->events + next->events;
    both.lowest = MINIMUM(range->lowest, next->lowest);
    both.last = next->last;
    both.reserved = MAXIMUM(range->reserved, next->reserved);
    *range = both;
    return is_higher;
}

static struct event_range range_of_one_moment(const struct levels *levels, uint32_t device, int64_t time)
{
    struct level level = levels->now[device];
    return (struct event_range){
        .from = time,
        .to = time,
        .time = time,
        .lowest = level.allocated,
        .last = level.allocated,
        .level = level.allocated,
        .reserved = level.reserved,
        .position = levels->applied,
    };
}

static bool has_room(const struct cutter *cutter, const struct event_range *next)
{
    const struct event_range *last = &ARRAY_LAST(*cutter->ranges);
    if (last->events == 0 || last->is_failure || next->is_failure)
        return false;
    return last->events < cutter->most_events && next->time - last->from < cutter->longest;
}

static void make_latest_event_a_moment(struct cutter *cutter)
{
    struct event_range *last = &ARRAY_LAST(*cutter->ranges);
    if (last->events < 2 || last->position == cutter->latest_event.position)
        return;
    *last = cutter->before_latest;
    *ARRAY_PUSH(*cutter->ranges) = cutter->latest_event;
}

static void add_change(struct cutter *cutter, const struct change *change, struct event_range next)
{
    if (change->kind == CHANGE_ASIDE) {
        struct event_range *last = &ARRAY_LAST(*cutter->ranges);
        if (last->reserved == UNKNOWN)
            last->reserved = next.reserved;
        return;
    }
    if (change->kind == CHANGE_FAILED) {
        if (cutter->failures_left == 0)
            return;
        cutter->failures_left--;
        next.is_failure = true;
    }
    next.events = 1;
    next.bytes = change->event.memory.bytes;
    if (next.time - cutter->latest_event.time >= cutter->longest)
        make_latest_event_a_moment(cutter);
    cutter->latest_event = next;
    cutter->before_latest = ARRAY_LAST(*cutter->ranges);
    if (has_room(cutter, &next))
        event_ranges_join(&ARRAY_LAST(*cutter->ranges), &next);
    else
        *ARRAY_PUSH(*cutter->ranges) = next;
}

/* Half are shared out evenly, so that a quiet device keeps its shape, and half by the devices' events. */
static double plain_share(const struct summary *summary, const struct device_summary *device,
                          double all_events, size_t most)
{
    return (1 / (double)summary->devices.count + (double)device->events / all_events) / 2 * (double)most;
}

/* By the summary's order. What quiet devices cannot use goes to the others. The caller frees the result. */
static int64_t *share_out(const struct summary *summary, size_t most)
{
    double all_events = 1;
    ARRAY_EACH (device, summary->devices)
        all_events += (double)device->events;

    double spare = 0;
    double lacking = 1;
    ARRAY_EACH (device, summary->devices) {
        double surplus = plain_share(summary, device, all_events, most) - (double)device->events;
        spare += MAXIMUM(surplus, 0);
        lacking += MAXIMUM(-surplus, 0);
    }
    int64_t *shares = alloc_zeroed(summary->devices.count, sizeof *shares);
    for (size_t i = 0; i < summary->devices.count; i++) {
        const struct device_summary *device = &summary->devices.items[i];
        double share = plain_share(summary, device, all_events, most);
        share += spare * MAXIMUM((double)device->events - share, 0) / lacking;
        shares[i] = MAXIMUM((int64_t)share, 2);
    }
    return shares;
}

static size_t failures_for_each_device(const struct summary *summary)
{
    size_t failing = 0;
    ARRAY_EACH (device, summary->devices)
        if (device->failures > 0)
            failing++;
    return MAXIMUM(MOST_KEPT_FAILURES / MAXIMUM(failing, 1), 1);
}

void event_ranges_measure(struct trace *trace, struct window window, const struct summary *summary,
                          size_t most, event_range_list *ranges)
{
    int64_t origin = trace_origin(trace);
    struct window drawn = window_around_memory(trace, window);
    struct levels levels;
    levels_open(&levels, trace);
    levels_skip_to(&levels, window.from);

    int64_t *shares = share_out(summary, most);
    size_t failures = failures_for_each_device(summary);
    struct cutter *cutters = alloc_zeroed(trace->devices.count, sizeof *cutters);
    for (size_t i = 0; i < summary->devices.count; i++) {
        const struct device_summary *device = &summary->devices.items[i];
        /* Either rule can end half of them. */
        int64_t half = shares[i] / 2;
        cutters[device->number] = (struct cutter){
            .ranges = &ranges[i],
            .most_events = device->events <= 2 * half ? 1 : device->events / half + 1,
            .longest = (drawn.to - drawn.from) / half + 1,
            .failures_left = failures,
        };
        *ARRAY_PUSH(ranges[i]) = range_of_one_moment(&levels, device->number, drawn.from - origin);
    }

    int64_t allocations = 0;
    struct change change;
    while (levels_step(&levels, window.to, &change)) {
        if (change.kind == CHANGE_REAL && change.event.memory.bytes > 0)
            allocations++;
        struct cutter *cutter = &cutters[change.event.device];
        if (!cutter->ranges)
            continue;
        /* A failed request or a cycle's start can lie before the first allocation. */
        int64_t time = MAXIMUM(change.event.time, drawn.from) - origin;
        struct event_range next = range_of_one_moment(&levels, change.event.device, time);
        next.allocations = allocations;
        add_change(cutter, &change, next);
    }
    ARRAY_EACH (device, summary->devices)
        make_latest_event_a_moment(&cutters[device->number]);
    levels_close(&levels);
    free(cutters);
    free(shares);
}
