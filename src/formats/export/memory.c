#include "formats/export/memory.h"

#include "formats/export/openings.h"
#include "formats/export/sink.h"
#include "model/levels.h"

#include <stdlib.h>

/* A trace has no events for what happens aside, and a counter has only its samples. */
static bool needs_event(const struct trace *trace, const struct change *change)
{
    return !trace->has.counters && (change->kind == CHANGE_REAL || change->kind == CHANGE_FAILED);
}

/* Whether the device's track would otherwise start late, or not at all. */
static bool needs_opening_sample(const struct export_request *request, const struct device *device)
{
    if (device->events > 0 && device->first.time > request->window.to)
        return true;
    /* A counter's samples are read back, so none may come from before it existed. */
    if (device_is_counter(device->key))
        return device->first.time < request->window.from || device->first.memory.bytes != 0;
    return request->window.from > request->trace->memory.start;
}

static int64_t time_of_opening_sample(const struct export_request *request, const struct device *device)
{
    int64_t time = export_opening_time(request);
    if (device_is_counter(device->key) && device->first.time <= request->window.to)
        return MAXIMUM(time, device->first.time);
    return time;
}

void export_memory(struct trace_writer *writer, const struct export_request *request,
                   enum export_memory_detail detail)
{
    struct window window = request->window;
    bool *chosen = export_chosen_devices(request);
    struct levels levels;
    levels_open(&levels, request->trace);
    levels_skip_to(&levels, window.from);

    for (size_t i = 0; i < request->trace->devices.count; i++) {
        const struct device *device = &request->trace->devices.items[i];
        if (chosen[i] && needs_opening_sample(request, device))
            trace_writer_add_counter(writer, i, time_of_opening_sample(request, device), levels.now[i],
                                     NAME_NONE);
    }

    struct change change;
    while (levels_step(&levels, window.to, &change)) {
        export_sink_drain(&writer->sink);
        if (writer->sink.failed)
            break;
        const struct record *event = &change.event;
        bool is_event = needs_event(request->trace, &change);
        uint16_t listed = export_listed_device(request, chosen, event->device);
        if (is_event && chosen[listed] && detail == EXPORT_COUNTERS_AND_EVENTS)
            trace_writer_add_memory_event(writer, event);
        if (change.kind != CHANGE_FAILED && chosen[event->device])
            trace_writer_add_counter(writer, event->device, event->time, levels.now[event->device],
                                     is_event ? trace_thread_of(request->trace, event) : NAME_NONE);
    }
    levels_close(&levels);
    free(chosen);
}
