#include "model/device.h"

#include "base/alloc.h"
#include "base/order.h"

#include <stdio.h>

/* By the numbers of c10::DeviceType. */
static const char *const type_names[] = {
    "cpu",   "cuda", "mkldnn", "opengl", "opencl", "ideep", "hip",  "fpga", "maia", "xla",         "vulkan",
    "metal", "xpu",  "mps",    "meta",   "hpu",    "ve",    "lazy", "ipu",  "mtia", "privateuse1",
};

void device_write_name(struct device_key key, char *name, size_t size)
{
    if (device_is_cpu(key))
        snprintf(name, size, "%s", type_names[DEVICE_TYPE_CPU]);
    else if (device_is_shared(key))
        snprintf(name, size, "%s", DEVICE_NAME_OF_SHARED);
    else if (key.type > 0 && (size_t)key.type < COUNT_OF(type_names))
        snprintf(name, size, "%s:%d", type_names[key.type], key.id);
    else
        snprintf(name, size, "type%d:%d", key.type, key.id);
}

bool device_has_records(const struct device *device)
{
    return device->events > 0 || device->has_failure || device->has_opening;
}

/* A device that ran out of memory at once has nothing but its failed request. NULL if it has not even that.
 */
static const struct record *first_record(const struct device *device)
{
    if (device->has_opening)
        return &device->opening;
    if (device->events > 0)
        return &device->first;
    return device->has_failure ? &device->first_failure : NULL;
}

bool device_has_totals(const struct device *device)
{
    const struct record *first = first_record(device);
    return first && first->memory.total != UNKNOWN;
}

int64_t device_baseline(const struct device *device)
{
    if (!device_has_totals(device))
        return 0;
    if (device->has_opening)
        return device->opening.memory.total;
    /* A failed request's total does not include its bytes, and an allocation's does. */
    if (device->events == 0)
        return MAXIMUM(0, device->first_failure.memory.total);
    if (!device->has_anchor)
        return 0;
    return MAXIMUM(0, device->anchor.memory.total - device->anchor.memory.bytes);
}

int64_t device_first_reserved(const struct device *device)
{
    const struct record *first = first_record(device);
    return first ? first->memory.reserved : UNKNOWN;
}
