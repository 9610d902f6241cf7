#include "report/export/request.h"

#include "base/alloc.h"

bool *export_chosen_devices(const struct export_request *request)
{
    bool *chosen = alloc_zeroed(request->trace->devices.count, sizeof *chosen);
    ARRAY_EACH (device, request->summary->devices)
        chosen[device->number] = true;
    return chosen;
}
