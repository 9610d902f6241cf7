#include "model/device.h"

#include "base/alloc.h"
#include "base/decimal.h"
#include "base/names.h"
#include "base/order.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNNAMED_TYPE "type"
#define COUNTER_SUFFIX ":counter"

/* A counter's name leaves this much room: for a hash or COUNTER_SUFFIX, and then for a number. */
enum { ROOM_AFTER_A_NAME = 32 };

/* The names are in the order of c10::DeviceType. */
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
    else if (device_is_pinned(key))
        snprintf(name, size, "%s", DEVICE_NAME_OF_PINNED);
    else if (key.type > 0 && (size_t)key.type < COUNT_OF(type_names))
        snprintf(name, size, "%s:%d", type_names[key.type], key.id);
    else
        snprintf(name, size, UNNAMED_TYPE "%d:%d", key.type, key.id);
}

static bool parse_number(struct slice text, int32_t *number)
{
    int64_t wide;
    if (!decimal_integer(text, &wide) || llabs(wide) > INT32_MAX)
        return false;
    *number = (int32_t)wide;
    return true;
}

static bool parse_type(struct slice text, int32_t *type)
{
    for (*type = 0; (size_t)*type < COUNT_OF(type_names); (*type)++)
        if (slice_is(text, type_names[*type]))
            return true;
    return slice_starts(text, UNNAMED_TYPE) && parse_number(slice_after(text, strlen(UNNAMED_TYPE)), type);
}

bool device_parse_name(const char *name, struct device_key *key)
{
    if (strcmp(name, DEVICE_NAME_OF_CPU) == 0) {
        *key = (struct device_key){.type = DEVICE_TYPE_CPU, .id = DEVICE_ID_OF_CPU};
        return true;
    }
    if (strcmp(name, DEVICE_NAME_OF_SHARED) == 0) {
        *key = (struct device_key){.type = DEVICE_TYPE_SHARED};
        return true;
    }
    if (strcmp(name, DEVICE_NAME_OF_PINNED) == 0) {
        *key = (struct device_key){.type = DEVICE_TYPE_PINNED};
        return true;
    }
    const char *colon = strchr(name, ':');
    if (!colon || !parse_type(slice_between(name, colon), &key->type))
        return false;
    return device_is_accelerator(*key) && parse_number(slice_of(colon + 1), &key->id);
}

void device_write_counter_name(struct slice text, char *name)
{
    struct buffer repaired = {0};
    text_repair(&repaired, text);
    text_copy_fitting(name, DEVICE_NAME_SIZE - ROOM_AFTER_A_NAME, buffer_text(&repaired));
    size_t length = strlen(name);
    if (length < repaired.length)
        snprintf(name + length, ROOM_AFTER_A_NAME, " [%08" PRIx32 "]", (uint32_t)names_hash(text));
    buffer_free(&repaired);
    struct device_key taken;
    if (name[0] == '\0' || device_parse_name(name, &taken))
        memcpy(name + strlen(name), COUNTER_SUFFIX, sizeof COUNTER_SUFFIX);
}

bool device_has_records(const struct device *device)
{
    return device->events > 0 || device->has_failure || device->has_opening;
}

/* Returns the device's first record, or NULL. A device that ran out of memory at once has nothing but its
 * failed request. */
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
    if (device->has_opening)
        return device_has_totals(device) ? device->opening.memory.total : device->opening.memory.bytes;
    if (!device_has_totals(device))
        return 0;
    if (device_is_counter(device->key))
        return device->first.memory.total - device->first.memory.bytes;
    /* A failed request's total does not include its bytes, and an allocation's does. */
    if (device->events == 0)
        return MAXIMUM(0, device->first_failure.memory.total);
    if (!device->has_first_total)
        return 0;
    return MAXIMUM(0, device->first_with_total.memory.total - device->first_with_total.memory.bytes);
}

int64_t device_first_reserved(const struct device *device)
{
    const struct record *first = first_record(device);
    return first ? first->memory.reserved : UNKNOWN;
}
