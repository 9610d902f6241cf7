/* limits.h - the limits that runs are held to. */
#ifndef TRACEPEAK_ANALYSIS_COMPARE_LIMITS_H
#define TRACEPEAK_ANALYSIS_COMPARE_LIMITS_H

#include "analysis/memory/summary.h"

/* Each limit is UNKNOWN when not given. */
struct limits {
    int64_t increase_bytes, increase_millionths; /* of a percent */
    int64_t peak, ignore_below;
    bool relative;
};

enum breach { BREACH_INCREASE = 1, BREACH_PEAK = 2 };

bool compare_limits_increase(const struct limits *limits);
bool compare_has_limits(const struct limits *limits);
/* The figure that the limits apply to. */
int64_t compare_limited(const struct limits *limits, const struct device_summary *device);
/* The largest increase over `reference` that the limit allows. */
int64_t compare_allowance(const struct limits *limits, int64_t reference);
/* A set of breaches. `reference` may be NULL. */
unsigned compare_judge(const struct limits *limits, const struct device_summary *device,
                       const struct device_summary *reference);

#endif
