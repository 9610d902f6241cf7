#include "model/device.h"

#include "base/alloc.h"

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
    else if (key.type > 0 && (size_t)key.type < COUNT_OF(type_names))
        snprintf(name, size, "%s:%d", type_names[key.type], key.id);
    else
        snprintf(name, size, "type%d:%d", key.type, key.id);
}
