#include "report/export/memory.h"

#include "analysis/memory/levels.h"
#include "report/export/sink.h"

#include <stdlib.h>

/* A trace has no events for what happens aside. But one of no bytes is the only way to state the level of a
 * device that has no other. */
static bool needs_event(const struct trace *trace, const struct change *change)
{
    if (change->kind != CHANGE_ASIDE)
        return !levels_starts_cycle(change);
    return change->event.kind == RECORD_LEVEL && trace->devices.items[change->event.device].events == 0;
}

void export_memory(struct trace_writer *writer, const struct export_request *request,
                   enum export_memory_detail detail)
{
    struct window window = request->window;
    bool *chosen = export_chosen_devices(request);
    struct levels levels;
    levels_open(&levels, request->trace);
    levels_skip_to(&levels, window.from);

    if (window.from > request->trace->memory.start) {
        for (size_t device = 0; device < request->trace->devices.count; device++)
            if (chosen[device])
                trace_writer_add_counter(writer, device, window.from, levels.now[device], NAME_NONE);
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
