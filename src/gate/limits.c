#include "gate/limits.h"

#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"

enum { HUNDRED_PERCENT = 100 * MILLIONTHS_PER_PERCENT };

struct limits limits_none(void)
{
    return (struct limits){
        .increase = {.bytes = UNKNOWN, .millionths = UNKNOWN},
        .peak = UNKNOWN,
        .growth = UNKNOWN,
        .ignore_below = MIB,
    };
}

bool limits_have_increase(const struct limits *limits)
{
    return limits->increase.bytes != UNKNOWN || limits->increase.millionths != UNKNOWN;
}

bool limits_have_any(const struct limits *limits)
{
    return limits_have_increase(limits) || limits->peak != UNKNOWN || limits->growth != UNKNOWN;
}

bool limits_forbid_failures(const struct limits *limits)
{
    return limits_have_any(limits) && !limits->allows_failures;
}

int64_t limits_subject(const struct limits *limits, const struct device_summary *device)
{
    if (limits->relative)
        return summary_rise(device);
    return device->peak;
}

int64_t limits_next_subject(const struct limits *limits, const struct device_summary *device)
{
    return limits_subject(limits, device) + device->next_step_adds;
}

int64_t limits_allowance(const struct limits *limits, int64_t reference)
{
    if (limits->increase.bytes != UNKNOWN)
        return limits->increase.bytes;
    /* The product passes 64 bits from 100% of 86 GiB on. */
    __int128 product = (__int128)MAXIMUM(reference, 0) * limits->increase.millionths;
    return (int64_t)MINIMUM(product / HUNDRED_PERCENT, INT64_MAX);
}

bool limits_exceed_peak(const struct limits *limits, int64_t size)
{
    return limits->peak != UNKNOWN && size > limits->peak;
}

bool limits_exceed_increase(const struct limits *limits, int64_t size, int64_t reference)
{
    if (!limits_have_increase(limits))
        return false;
    int64_t increase = size - reference;
    return increase >= limits->ignore_below && increase > limits_allowance(limits, reference);
}
