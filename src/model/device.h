/* device.h - the CPU, one accelerator or one counter, and what a trace shows of it as a whole. Plain data. */
#ifndef TRACEPEAK_MODEL_DEVICE_H
#define TRACEPEAK_MODEL_DEVICE_H

#include "base/buffer.h"
#include "base/unknown.h"
#include "store/record.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Some of PyTorch's c10::DeviceType. An extension such as torch_npu has the last. */
enum {
    DEVICE_TYPE_CPU = 0,
    DEVICE_TYPE_CUDA = 1,
    DEVICE_TYPE_HIP = 6,
    DEVICE_TYPE_XPU = 12,
    DEVICE_TYPE_PRIVATE_USE = 20
};

/* The CPU's second allocator, of shared and mapped memory. No file has this type: such events come as the
 * CPU's, and model/levels.h tells them apart. */
#define DEVICE_TYPE_SHARED INT32_MIN

/* A level that a trace only reports from time to time. It has no blocks, and is known by its name alone. */
#define DEVICE_TYPE_COUNTER (INT32_MIN + 1)

/* The allocator of page-locked host memory, which only a snapshot shows. PyTorch has no type for it. */
#define DEVICE_TYPE_PINNED (INT32_MIN + 2)

#define DEVICE_NAME_OF_CPU "cpu"
#define DEVICE_NAME_OF_SHARED "shared"
#define DEVICE_NAME_OF_PINNED "pinned"

/* There is one CPU, and PyTorch gives it this id. */
enum { DEVICE_ID_OF_CPU = -1 };

/* Room for any device's name, and for that of its product, each with its NUL. */
enum { DEVICE_NAME_SIZE = 128, DEVICE_PRODUCT_SIZE = 96 };

struct device_key {
    int32_t type;
    int32_t id;
};

struct device {
    struct device_key key;
    char name[DEVICE_NAME_SIZE];
    char product[DEVICE_PRODUCT_SIZE]; /* such as "NVIDIA H100"; empty if the trace does not say */
    int64_t capacity;                  /* bytes; UNKNOWN if the trace does not say */
    int64_t room;        /* likewise; what the CUDA context, other processes and a limit left for PyTorch */
    uint64_t events;     /* allocations and frees */
    uint64_t addressed;  /* those among them with an address */
    struct record first; /* the earliest of them, if there is any */
    struct record first_with_total; /* the earliest whose total gives the baseline */
    struct record first_failure;    /* the earliest request that ran out of memory, if `has_failure` */
    struct record opening;          /* its RECORD_LEVEL, which precedes all else, if `has_opening` */
    uint32_t latest_process;        /* of the event that was added last */
    bool is_of_several_processes;   /* each of which has totals of its own */
    bool has_opening;
    bool has_first_total; /* `first_with_total` is set */
    bool has_failure;
};

/* Each device is of exactly one of these five kinds. */
static inline bool device_is_cpu(struct device_key key)
{
    return key.type == DEVICE_TYPE_CPU;
}

static inline bool device_is_shared(struct device_key key)
{
    return key.type == DEVICE_TYPE_SHARED;
}

static inline bool device_is_pinned(struct device_key key)
{
    return key.type == DEVICE_TYPE_PINNED;
}

static inline bool device_is_counter(struct device_key key)
{
    return key.type == DEVICE_TYPE_COUNTER;
}

static inline bool device_is_accelerator(struct device_key key)
{
    return !device_is_cpu(key) && !device_is_shared(key) && !device_is_pinned(key) && !device_is_counter(key);
}

/* Writes "cpu", "shared", "pinned", "cuda:0", or for a type that PyTorch does not name "type42:0", into the
 * `size` bytes at `name`. */
void device_write_name(struct device_key key, char *name, size_t size);

/* Reads a name that device_write_name wrote. Returns false for any other name, which is thus a counter's. */
bool device_parse_name(const char *name, struct device_key *key);

/* Writes a counter's name into DEVICE_NAME_SIZE bytes, with room left for a number after it: the text as far
 * as it fits and then a hash of all of it, or ":counter" if it would be taken for another device. */
void device_write_counter_name(struct slice text, char *name);

/* Whether the event may come from the CPU's second allocator, which gives no total but 0. */
static inline bool device_may_be_shared(const struct device *device, const struct record *event)
{
    return event->memory.total == 0 && device_is_cpu(device->key);
}

/* Adds one of the device's memory events, in any order, to its counts and its earliest events. */
static inline void device_add_event(struct device *device, const struct record *event)
{
    if (event->kind == RECORD_FAILURE) {
        if (!device->has_failure || event->time < device->first_failure.time)
            device->first_failure = *event;
        device->has_failure = true;
        return;
    }
    if (event->kind == RECORD_LEVEL && !device->has_opening) {
        device->opening = *event;
        device->has_opening = true;
    }
    if (event->kind != RECORD_MEMORY)
        return;
    if (device->events == 0 || event->time < device->first.time)
        device->first = *event;
    device->events++;
    if (event->flags & RECORD_HAS_ADDRESS)
        device->addressed++;

    bool is_earlier = !device->has_first_total || event->time < device->first_with_total.time;
    if (is_earlier && event->memory.total != UNKNOWN && !device_may_be_shared(device, event)) {
        device->first_with_total = *event;
        device->has_first_total = true;
    }
}

/* Whether the device has any level, allocation, free or failed request. */
bool device_has_records(const struct device *device);

/* Whether the device's levels are the allocator's own totals, and not a running sum from 0. */
bool device_has_totals(const struct device *device);

/* Returns what the device held before its first event, or 0 if the trace does not say. */
int64_t device_baseline(const struct device *device);

/* Returns what the device had reserved at its first event, or UNKNOWN if the trace does not say. */
int64_t device_first_reserved(const struct device *device);

#endif
