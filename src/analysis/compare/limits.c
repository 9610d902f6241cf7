#include "analysis/compare/limits.h"

bool compare_limits_increase(const struct limits *limits)
{
    return limits->increase_bytes != UNKNOWN || limits->increase_millionths != UNKNOWN;
}

bool compare_has_limits(const struct limits *limits)
{
    return compare_limits_increase(limits) || limits->peak != UNKNOWN;
}

int64_t compare_limited(const struct limits *limits, const struct device_summary *device)
{
    return limits->relative ? summary_rise(device) : device->peak;
}

int64_t compare_allowance(const struct limits *limits, int64_t reference)
{
    if (limits->increase_bytes != UNKNOWN)
        return limits->increase_bytes;
    __int128 allowance = (__int128)MAXIMUM(reference, 0) * limits->increase_millionths / 100000000;
    return (int64_t)MINIMUM(allowance, INT64_MAX);
}

unsigned compare_judge(const struct limits *limits, const struct device_summary *device,
                       const struct device_summary *reference)
{
    int64_t figure = compare_limited(limits, device);
    unsigned breaches = limits->peak != UNKNOWN && figure > limits->peak ? BREACH_PEAK : 0;
    if (reference && compare_limits_increase(limits)) {
        int64_t before = compare_limited(limits, reference);
        if (figure - before >= limits->ignore_below && figure - before > compare_allowance(limits, before))
            breaches |= BREACH_INCREASE;
    }
    return breaches;
}
