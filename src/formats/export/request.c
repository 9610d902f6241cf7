#include "formats/export/request.h"

#include "base/alloc.h"

bool export_holds_cycle(const struct export_request *request, const struct cycle *cycle)
{
    return cycle->extent.start <= request->window.to && cycle->extent.end >= request->window.from;
}

bool *export_chosen_devices(const struct export_request *request)
{
    bool *chosen = alloc_zeroed(request->trace->devices.count, sizeof *chosen);
    ARRAY_EACH (device, request->summary->devices)
        chosen[device->number] = true;
    return chosen;
}

uint16_t export_listed_device(const struct export_request *request, const bool *chosen, uint16_t device)
{
    const struct trace *trace = request->trace;
    if (!device_is_shared(trace->devices.items[device].key))
        return device;
    const struct device *cpu = trace_find_cpu(trace);
    if (!cpu || !chosen[cpu - trace->devices.items])
        return device;
    return (uint16_t)(cpu - trace->devices.items);
}
