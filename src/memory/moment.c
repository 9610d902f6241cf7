#include "memory/moment.h"

#include "base/alloc.h"
#include "base/order.h"

#include <stdlib.h>

struct moment_search {
    const struct trace *trace;
    const struct summary *summary;
    struct window window;
    struct lifetimes lifetimes;
    /* By the trace's number; NULL for a device that is not in the summary. */
    struct device_moment **by_device;
};

/* Makes the place where the pass now stands this device's moment. `time` is since time zero. */
static struct device_moment *take_moment(struct moment_search *search, uint32_t device, int64_t time)
{
    struct device_moment *moment = search->by_device[device];
    *moment = (struct device_moment){
        .found = true,
        .time = time,
        .level = search->lifetimes.levels.now[device].allocated,
        .position = search->lifetimes.levels.applied,
        .live = lifetimes_stop(&search->lifetimes, device),
    };
    return moment;
}

static int compare_peak_positions(const void *a, const void *b)
{
    const struct device_summary *first = *(const struct device_summary *const *)a;
    const struct device_summary *second = *(const struct device_summary *const *)b;
    return ORDER(first->peak_position, second->peak_position);
}

/* Many events can share the peak's time, so the pass goes by its position among them. */
static void find_peaks(struct moment_search *search)
{
    ARRAY(const struct device_summary *) in_turn = {0};
    ARRAY_EACH (device, search->summary->devices)
        *ARRAY_PUSH(in_turn) = device;
    ARRAY_SORT(in_turn, compare_peak_positions);

    struct lifetime_event latest = {0};
    for (size_t i = 0; i < in_turn.count; i++) {
        const struct device_summary *device = in_turn.items[i];
        while (search->lifetimes.levels.applied < device->peak_position) {
            /* The events run out early only if the store has failed. */
            if (!lifetimes_step(&search->lifetimes, search->window.to, &latest))
                break;
        }
        struct device_moment *moment = take_moment(search, device->number, device->peak_time);
        if (summary_rise(device) > 0)
            moment->cause = latest.change.event;
    }
    free(in_turn.items);
}

static void find_failures(struct moment_search *search)
{
    int64_t origin = trace_origin(search->trace);
    size_t waiting = search->summary->devices.count;
    struct lifetime_event event;
    while (lifetimes_step(&search->lifetimes, search->window.to, &event)) {
        const struct record *request = &event.change.event;
        if (event.change.kind != CHANGE_FAILED || request->time < search->window.from)
            continue;
        struct device_moment *moment = search->by_device[request->device];
        if (!moment || moment->found)
            continue;
        take_moment(search, request->device, request->time - origin);
        moment->cause = *request;
        waiting--;
        if (waiting == 0)
            return;
    }
}

/* Gives all devices the one moment at `time`, which is on the trace's clock. */
static void find_time(struct moment_search *search, int64_t time)
{
    struct lifetime_event event;
    while (lifetimes_step(&search->lifetimes, time, &event))
        continue;
    ARRAY_EACH (device, search->summary->devices)
        take_moment(search, device->number, time - trace_origin(search->trace));
}

struct device_moment *moment_find(struct trace *trace, struct window window, const struct summary *summary,
                                  struct moment at)
{
    struct device_moment *moments = alloc_zeroed(summary->devices.count, sizeof *moments);
    struct moment_search search = {
        .trace = trace,
        .summary = summary,
        .window = window,
        .by_device = alloc_zeroed(trace->devices.count, sizeof(struct device_moment *)),
    };
    /* The pass starts with the trace and not with the window, since blocks from before the window are live in
     * it. */
    lifetimes_open(&search.lifetimes, trace);
    for (size_t i = 0; i < summary->devices.count; i++) {
        uint32_t number = summary->devices.items[i].number;
        search.by_device[number] = &moments[i];
        lifetimes_follow(&search.lifetimes, number);
    }

    struct lifetime_event older_birth;
    while (lifetimes_step(&search.lifetimes, BEFORE_THE_HISTORY, &older_birth))
        continue;

    switch (at.kind) {
    case AT_PEAK:
        find_peaks(&search);
        break;
    case AT_END:
        find_time(&search, MINIMUM(window.to, trace->memory.end));
        break;
    case AT_FAILURE:
        find_failures(&search);
        break;
    case AT_TIME:
        find_time(&search, trace_origin(trace) + at.time);
        break;
    }

    lifetimes_close(&search.lifetimes);
    free(search.by_device);
    return moments;
}

void moment_free(struct device_moment *moments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(moments[i].live.blocks.items);
    free(moments);
}
