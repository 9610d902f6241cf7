#include "formats/chrome/counters/producers.h"

#include "base/alloc.h"
#include "base/units.h"

#define PADDLE_EVENT                                                                                         \
    .name = "[memory]", .key = "current_allocated", .reserved_key = "current_reserved", .device_key = "place"

/* The first that fits counts. One that is not for events of type C must also be known to
 * producers_may_have_rule. */
static const struct counter_rule rules[] = {
    {.is_of_type_c = true,
     .category = PRODUCERS_EXPORT_CATEGORY,
     .key = "allocated",
     .reserved_key = "reserved"},
    /* TensorFlow's timeline */
    {.is_of_type_c = true, .category = "Memory"},
    /* MXNet */
    {.is_of_type_c = true, .category = "Device Storage"},
    /* Ascend */
    {.is_of_type_c = true, .name = "APP/HBM", .key = "KB", .unit = KIB},
    {.is_of_type_c = true, .name = "Device/HBM", .key = "KB", .unit = KIB},
    /* Chrome's developer tools, in which each worker has a heap of its own */
    {.name = PRODUCERS_DEVTOOLS_EVENT,
     .key = "data.jsHeapSizeUsed",
     .device = "jsHeapSizeUsed",
     .is_per_thread = true},
    /* Paddle. In its categories for reserved memory, the change is that of the reserved level. */
    {PADDLE_EVENT, .category = "Allocate", .change_key = "increase_bytes"},
    {PADDLE_EVENT, .category = "Free", .change_key = "increase_bytes"},
    {PADDLE_EVENT},
};

const struct counter_rule *const producers_export_rule = &rules[0];

static bool takes(const struct counter_rule *rule, const struct fields *fields)
{
    if (rule->is_of_type_c && fields_type(fields) != 'C')
        return false;
    if (rule->category && !slice_is(fields_get(fields, FIELD_CAT), rule->category))
        return false;
    return !rule->name || slice_is(fields_get(fields, FIELD_NAME), rule->name);
}

const struct counter_rule *producers_find_rule(const struct fields *fields)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (takes(&rules[i], fields))
            return &rules[i];
    return NULL;
}
