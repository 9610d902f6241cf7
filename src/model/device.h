/* device.h - the CPU or one accelerator, and what a trace shows of it as a whole. Plain data. */
#ifndef TRACEPEAK_MODEL_DEVICE_H
#define TRACEPEAK_MODEL_DEVICE_H

#include "store/record.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first two of PyTorch's c10::DeviceType. */
enum { DEVICE_TYPE_CPU = 0, DEVICE_TYPE_CUDA = 1 };

/* There is one CPU, and PyTorch gives it this id. */
enum { DEVICE_ID_OF_CPU = -1 };

/* Room for any device's name and its NUL. */
enum { DEVICE_NAME_SIZE = 32 };

struct device_key {
    int32_t type;
    int32_t id;
};

struct device {
    struct device_key key;
    char name[DEVICE_NAME_SIZE];
    int64_t capacity;            /* bytes; UNKNOWN if the trace does not say */
    uint64_t events;             /* allocations and frees */
    uint64_t addressed;          /* those among them with an address */
    struct record first;         /* the earliest of them, if there is any */
    struct record anchor;        /* the earliest whose total gives the baseline, if `has_anchor` */
    struct record first_failure; /* the earliest request that ran out of memory, if `has_failure` */
    bool has_anchor;
    bool has_failure;
};

/* Whether the key is that of the CPU rather than of an accelerator. */
static inline bool device_is_cpu(struct device_key key)
{
    return key.type == DEVICE_TYPE_CPU;
}

/* Writes "cpu", "cuda:0", or for a type that PyTorch does not name "type42:0", into the `size` bytes at
 * `name`. */
void device_write_name(struct device_key key, char *name, size_t size);

#endif
