#include "model/restarts.h"

#include "base/unknown.h"
#include "store/cursor.h"

#include <stdlib.h>

struct restart_search {
    struct trace *trace;
    struct device *in_cycle; /* by number: what the cycle in hand shows of each device */
    int64_t cpu_drift;
    bool cpu_drift_is_stale; /* steps have run unseen since it was measured */
};

static void restart_cpu(struct restart_search *search, const struct cycle *cycle, struct restart *restart)
{
    const struct device *in_cycle = &search->in_cycle[restart->device];
    int64_t first_baseline = device_baseline(&search->trace->devices.items[restart->device]);
    if (!cycle->continues) {
        search->cpu_drift_is_stale = true;
        restart->level = first_baseline;
    }
    if (in_cycle->has_anchor) {
        if (search->cpu_drift_is_stale)
            search->cpu_drift = device_baseline(in_cycle) - first_baseline;
        search->cpu_drift_is_stale = false;
        restart->level = device_baseline(in_cycle) - search->cpu_drift;
    }
    restart->drift = search->cpu_drift;
}

static void add_restart(struct restart_search *search, const struct cycle *cycle, uint16_t number)
{
    const struct device *device = &search->trace->devices.items[number];
    const struct device *in_cycle = &search->in_cycle[number];
    struct restart restart = {
        .time = cycle->extent.start - 1,
        .level = UNKNOWN,
        .reserved = UNKNOWN,
        .device = number,
        .continues = cycle->continues,
    };
    if (!device_has_totals(device)) {
        if (!cycle->continues)
            restart.level = 0;
    } else if (device_is_cpu(device->key)) {
        restart_cpu(search, cycle, &restart);
    } else if (device_has_records(in_cycle)) {
        restart.level = device_baseline(in_cycle);
        restart.reserved = device_first_reserved(in_cycle);
    }
    *ARRAY_PUSH(search->trace->restarts) = restart;
}

void restarts_find(struct trace *trace)
{
    size_t device_count = trace->devices.count;
    struct restart_search search = {
        .trace = trace,
        .in_cycle = alloc_zeroed(device_count, sizeof *search.in_cycle),
    };
    struct cursor *cursor = trace_open_memory_events(trace);
    const struct record *event = cursor_next(cursor);
    for (size_t place = 0; place < trace->cycles.count; place++) {
        const struct cycle *cycle = &trace->cycles.items[place];
        bool is_last = place + 1 == trace->cycles.count;
        int64_t next_start = is_last ? INT64_MAX : cycle[1].extent.start;

        for (size_t number = 0; number < device_count; number++)
            search.in_cycle[number] = (struct device){.key = trace->devices.items[number].key};
        for (; event && event->time < next_start; event = cursor_next(cursor))
            device_survey(&search.in_cycle[event->device], event);
        if (place == 0)
            continue;
        for (size_t number = 0; number < device_count; number++)
            add_restart(&search, cycle, (uint16_t)number);
    }
    cursor_close(cursor);
    free(search.in_cycle);
}
