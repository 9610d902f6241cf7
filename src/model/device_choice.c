#include "model/device_choice.h"

#include "base/buffer.h"
#include "base/decimal.h"
#include "base/short_list.h"
#include "base/text_match.h"
#include "model/device.h"

#include <string.h>
#include <strings.h>

#define ANY_GPU "gpu"
/* Device types from this one on have no name of their own, and are called "type21:0". */
enum { FIRST_UNNAMED_TYPE = 21 };
#define UNNAMED_TYPE_PREFIX "type"

/* Gives the first item of `*rest`, and moves `*rest` past it: to NULL after the last. */
static struct slice next_item(const char **rest)
{
    const char *start = *rest;
    const char *comma = strchr(start, ',');
    if (!comma) {
        *rest = NULL;
        return text_trim(slice_of(start));
    }
    *rest = comma + 1;
    return text_trim(slice_between(start, comma));
}

static bool item_includes(struct slice item, const char *device_name)
{
    struct device_key key;
    bool is_any_gpu = item.length == strlen(ANY_GPU) && strncasecmp(item.data, ANY_GPU, item.length) == 0;
    if (is_any_gpu && device_parse_name(device_name, &key))
        return device_is_accelerator(key);
    if (strncasecmp(item.data, device_name, item.length) != 0)
        return false;
    /* "cuda" includes cuda:1, but "cuda:1" does not include cuda:10. */
    char next = device_name[item.length];
    return next == '\0' || next == ':';
}

bool device_choice_includes(const char *choice, const char *device_name)
{
    if (!choice)
        return true;
    const char *rest = choice;
    while (rest) {
        struct slice item = next_item(&rest);
        if (item_includes(item, device_name))
            return true;
    }
    return false;
}

bool device_choice_includes_gpus(const char *choice)
{
    if (!choice)
        return true;
    const char *rest = choice;
    while (rest) {
        struct slice item = next_item(&rest);
        if (!item_includes(item, DEVICE_NAME_OF_CPU) && !item_includes(item, DEVICE_NAME_OF_SHARED) &&
            !item_includes(item, DEVICE_NAME_OF_PINNED))
            return true;
    }
    return false;
}

bool device_choice_names_shared(const char *choice)
{
    return choice && device_choice_includes(choice, DEVICE_NAME_OF_SHARED);
}

bool device_choice_exempts(const char *choice, const char *device_name)
{
    if (strcmp(device_name, DEVICE_NAME_OF_SHARED) != 0 && strcmp(device_name, DEVICE_NAME_OF_PINNED) != 0)
        return false;
    return !choice || !device_choice_includes(choice, device_name);
}

bool device_choice_find_absent(const char *choice, const struct names *devices, struct slice *absent)
{
    const char *rest = choice;
    while (rest) {
        *absent = next_item(&rest);
        bool is_found = !slice_holds(*absent, ":") && !item_includes(*absent, DEVICE_NAME_OF_PINNED);
        for (uint32_t i = 0; i < names_count(devices) && !is_found; i++)
            is_found = item_includes(*absent, names_text(devices, i));
        if (!is_found)
            return true;
    }
    return false;
}

static bool could_name_a_device(struct slice item)
{
    if (item_includes(item, DEVICE_NAME_OF_SHARED) || item_includes(item, DEVICE_NAME_OF_PINNED))
        return true;
    struct slice type = item;
    int64_t id = 0;
    const char *colon = memchr(item.data, ':', item.length);
    if (colon) {
        type = slice_between(item.data, colon);
        if (!decimal_integer(slice_between(colon + 1, item.data + item.length), &id))
            return false;
    }
    for (int32_t named = 0; named < FIRST_UNNAMED_TYPE; named++) {
        char name[DEVICE_NAME_SIZE];
        device_write_name((struct device_key){.type = named, .id = (int32_t)id}, name, sizeof name);
        if (item_includes(item, name))
            return true;
    }
    int64_t number;
    return slice_starts(type, UNNAMED_TYPE_PREFIX) &&
           decimal_integer(slice_after(type, strlen(UNNAMED_TYPE_PREFIX)), &number);
}

static bool includes_any(struct slice item, const struct trace *trace)
{
    ARRAY_EACH (device, trace->devices)
        if (item_includes(item, device->name))
            return true;
    return false;
}

bool device_choice_check_trace(const char *choice, const struct trace *trace, struct error *error)
{
    if (!trace->has.counters)
        return device_choice_check(choice, error);
    const char *rest = choice;
    while (rest) {
        struct slice item = next_item(&rest);
        if (!could_name_a_device(item) && !includes_any(item, trace)) {
            struct short_list names = {.most = 12};
            ARRAY_EACH (device, trace->devices)
                short_list_add_word(&names, device->name);
            error_set(error, "--device: '%.*s' is none of its counters", (int)item.length, item.data);
            error_advise(error, "they are %s", short_list_finish(&names));
            short_list_free(&names);
            return false;
        }
    }
    return true;
}

bool device_choice_check(const char *choice, struct error *error)
{
    const char *rest = choice;
    while (rest) {
        struct slice item = next_item(&rest);
        if (!could_name_a_device(item)) {
            error_set(error, "--device: '%.*s' is no device", (int)item.length, item.data);
            error_advise(error, "use names such as cpu, shared, pinned, gpu, cuda, cuda:1 or hip:0");
            return false;
        }
    }
    return true;
}
