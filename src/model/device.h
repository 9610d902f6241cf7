/* device.h - the CPU or one accelerator, as a trace tells them apart. */
#ifndef TRACEPEAK_MODEL_DEVICE_H
#define TRACEPEAK_MODEL_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

/* The first two of PyTorch's c10::DeviceType. */
enum { DEVICE_TYPE_CPU = 0, DEVICE_TYPE_CUDA = 1 };

struct device_key {
    int32_t type;
    int32_t id;
};

static inline bool device_is_cpu(struct device_key key)
{
    return key.type == DEVICE_TYPE_CPU;
}

#endif
