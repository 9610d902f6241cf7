#include "formats/export/openings.h"

#include "base/order.h"
#include "model/levels.h"
#include "model/transfer.h"

#include <stdlib.h>
#include <string.h>

static bool is_window(const struct export_request *request)
{
    return request->window.from != WINDOW_WHOLE.from || request->window.to != WINDOW_WHOLE.to;
}

bool export_needs_openings(const struct export_request *request)
{
    ARRAY_EACH (device, request->trace->devices)
        if (device->has_opening)
            return true;
    return request->trace->memory.any && is_window(request);
}

int64_t export_opening_time(const struct export_request *request)
{
    struct window window = request->window;
    return MINIMUM(MAXIMUM(window.from, request->trace->memory.start), window.to);
}

/* At the first event's time, the openings leave the export's time zero where it is. */
static int64_t find_time(const struct export_request *request)
{
    struct levels levels;
    levels_open(&levels, request->trace);
    levels_skip_to(&levels, request->window.from);
    bool has_event = levels.next && levels.next->time <= request->window.to;
    int64_t time = has_event ? levels.next->time : export_opening_time(request);
    levels_close(&levels);
    return time;
}

static bool is_chosen(const struct export_request *request, const struct device *device)
{
    ARRAY_EACH (chosen, request->summary->devices)
        if (strcmp(chosen->name, device->name) == 0)
            return true;
    return false;
}

struct opening_search {
    const struct export_request *request;
    bool of_all_devices;
    int64_t time;
    struct export_mark *mark;
};

/* `trace` has one process. */
static void add_openings(const struct opening_search *search, struct trace *trace)
{
    struct levels levels;
    levels_open(&levels, trace);
    levels_skip_to(&levels, search->request->window.from);
    struct slice process = trace_process(trace);
    for (size_t i = 0; i < trace->devices.count; i++) {
        const struct device *device = &trace->devices.items[i];
        bool is_met = device_has_records(device) || (device_is_shared(device->key) && levels.has_met_shared);
        if (!is_met || device_is_counter(device->key))
            continue;
        if (!search->of_all_devices && !is_chosen(search->request, device))
            continue;
        *ARRAY_PUSH(search->mark->openings) = (struct opening_level){
            .device = device->key,
            .process = alloc_printf("%.*s", (int)process.length, process.data),
            .time = search->time,
            /* The events keep their raw totals. */
            .allocated = levels.now[i].allocated + levels.now[i].drift,
            .reserved = levels.now[i].reserved,
            .is_sum = !device_has_totals(device),
        };
    }
    levels_close(&levels);
}

bool export_find_openings(const struct export_request *request, bool of_all_devices, struct export_mark *mark,
                          struct error *error)
{
    struct opening_search search = {
        .request = request, .of_all_devices = of_all_devices, .time = find_time(request), .mark = mark};
    uint32_t process_count = names_count(&request->trace->processes);
    if (process_count < 2) {
        add_openings(&search, request->trace);
        return true;
    }
    bool found = true;
    for (uint32_t process = 0; process < process_count && found; process++) {
        struct trace part = {0};
        found = transfer_process(&part, request->trace, process, error);
        if (found) {
            add_openings(&search, &part);
            found = trace_check(&part, error);
        }
        trace_free(&part);
    }
    return found;
}

bool export_loses_correction(const struct export_request *request)
{
    const struct trace *trace = request->trace;
    const struct device *cpu = trace_find_cpu(trace);
    if (!cpu || request->window.from <= trace->memory.start)
        return false;
    ARRAY_EACH (restart, trace->restarts) {
        if (&trace->devices.items[restart->device] != cpu || restart->time > request->window.to)
            continue;
        bool is_in_window = restart->time >= request->window.from;
        if (restart->drift != 0 || (is_in_window && !restart->continues))
            return true;
    }
    return false;
}
