#include "model/restarts.h"

#include "base/map.h"
#include "base/unknown.h"
#include "store/cursor.h"

#include <stdlib.h>

struct restart_search {
    struct trace *trace;
    struct device *in_cycle; /* by number: what the cycle in hand shows of each device */
    uint64_t position;       /* the events and restarts so far, counted as a walk of the levels counts them */

    /* The rest describes the CPU. */
    int64_t total; /* its latest, as the allocator gave it */
    int64_t drift;
    bool drift_is_outdated; /* steps have run unseen since it was measured */
    bool has_restarted;
    struct map blocks;   /* the addresses that are live, of those allocated since the last restart */
    int64_t stale_bytes; /* freed in the cycle in hand; not above 0 */
};

static void restart_cpu(struct restart_search *search, struct restart *restart)
{
    const struct device *in_cycle = &search->in_cycle[restart->device];
    int64_t first_baseline = device_baseline(&search->trace->devices.items[restart->device]);
    if (!restart->continues) {
        search->drift_is_outdated = true;
        restart->level = first_baseline;
    }
    if (in_cycle->has_first_total) {
        if (search->drift_is_outdated)
            search->drift = device_baseline(in_cycle) - first_baseline;
        search->drift_is_outdated = false;
        restart->level = device_baseline(in_cycle) - search->drift;
    }
    restart->drift = search->drift;
    search->drift += search->stale_bytes;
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
        if (!restart.continues)
            restart.level = 0;
    } else if (device_is_cpu(device->key)) {
        restart_cpu(search, &restart);
    } else if (device_has_records(in_cycle)) {
        restart.level = device_baseline(in_cycle);
        restart.reserved = device_first_reserved(in_cycle);
    }
    *ARRAY_PUSH(search->trace->restarts) = restart;
}

/* Returns whether the event has a total of the CPU's first allocator. One of 0 is the second's, unless the
 * event frees all that there was, in this cycle or in those before. */
static bool follow_cpu_total(struct restart_search *search, struct device *cpu, const struct record *event)
{
    if (event->memory.total == UNKNOWN)
        return false;
    if (device_may_be_shared(cpu, event) && search->total + event->memory.bytes != 0)
        return false;
    search->total = event->memory.total;
    if (!cpu->has_first_total) {
        cpu->first_with_total = *event;
        cpu->has_first_total = true;
    }
    return true;
}

static void follow_cpu_block(struct restart_search *search, const struct record *event, bool has_total)
{
    if (!(event->flags & RECORD_HAS_ADDRESS))
        return;
    if (event->memory.bytes > 0) {
        map_put(&search->blocks, event->memory.address, 0);
        return;
    }
    bool was_live = map_remove(&search->blocks, event->memory.address) != MAP_NONE;
    if (was_live || !has_total)
        return;
    *ARRAY_PUSH(search->trace->stale_frees) = search->position;
    search->stale_bytes += event->memory.bytes;
}

static void start_cycle(struct restart_search *search, size_t place)
{
    const struct trace *trace = search->trace;
    for (size_t number = 0; number < trace->devices.count; number++)
        search->in_cycle[number] = (struct device){.key = trace->devices.items[number].key};
    if (place == 0)
        return;
    search->position += trace->devices.count;
    search->stale_bytes = 0;
    if (!trace->cycles.items[place].continues) {
        search->has_restarted = true;
        map_free(&search->blocks);
    }
}

static void add_event(struct restart_search *search, const struct record *event)
{
    struct device *device = &search->in_cycle[event->device];
    search->position++;
    device_add_event(device, event);
    if (!device_is_cpu(device->key) || event->kind != RECORD_MEMORY)
        return;
    bool has_total = follow_cpu_total(search, device, event);
    if (search->has_restarted)
        follow_cpu_block(search, event, has_total);
}

void restarts_find(struct trace *trace)
{
    struct restart_search search = {
        .trace = trace,
        .in_cycle = alloc_zeroed(trace->devices.count, sizeof *search.in_cycle),
    };
    ARRAY_EACH (cpu, trace->devices) {
        if (!device_is_cpu(cpu->key))
            continue;
        search.total = device_baseline(cpu);
        /* If the first cycle has lost the CPU's events, a later total would bring its drift into the
         * baseline. All that is known then is that the level was no lower than 0. */
        if (!trace_is_complete(trace) && cpu->first_with_total.time >= trace->cycles.items[1].extent.start) {
            cpu->has_first_total = false;
            search.drift_is_outdated = true;
        }
    }
    struct cursor *cursor = trace_open_memory_events(trace);
    const struct record *event = cursor_next(cursor);
    for (size_t place = 0; place < trace->cycles.count; place++) {
        struct cycle *cycle = &trace->cycles.items[place];
        bool is_last = place + 1 == trace->cycles.count;
        int64_t next_start = is_last ? INT64_MAX : cycle[1].extent.start;

        start_cycle(&search, place);
        cycle->lacks_memory = !event || event->time >= next_start;
        for (; event && event->time < next_start; event = cursor_next(cursor))
            add_event(&search, event);
        if (place == 0)
            continue;
        for (size_t number = 0; number < trace->devices.count; number++)
            add_restart(&search, cycle, (uint16_t)number);
    }
    cursor_close(cursor);
    map_free(&search.blocks);
    free(search.in_cycle);
}
