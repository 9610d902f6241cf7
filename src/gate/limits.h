/* limits.h - the limits that `compare` and `steps` hold a device to, and the arithmetic of going over them.
 * Sizes are bytes, and all of it is exact. */
#ifndef TRACEPEAK_GATE_LIMITS_H
#define TRACEPEAK_GATE_LIMITS_H

#include "memory/summary.h"

#include <stdbool.h>
#include <stdint.h>

/* --max-increase, in one of its two forms. The other is UNKNOWN, as both are if it was not given. */
struct increase_limit {
    int64_t bytes;
    int64_t millionths; /* of a percent */
};

enum { MILLIONTHS_PER_PERCENT = 1000000 };

struct limits {
    struct increase_limit increase;
    int64_t peak;         /* UNKNOWN if not given */
    int64_t growth;       /* in a step; likewise */
    int64_t ignore_below; /* a smaller increase never fails */
    bool relative;        /* they apply to the rise above the baseline, not to the peak */
    bool reserved;        /* they apply to reserved memory, as do all figures */
    bool allows_failures; /* requests that ran out of memory fail nothing */
};

/* Returns limits of which none is set, with the default for `ignore_below`. */
struct limits limits_none(void);

/* Whether --max-increase was given, and whether any limit was. */
bool limits_have_increase(const struct limits *limits);
bool limits_have_any(const struct limits *limits);

/* Whether running out of memory fails a run. */
bool limits_forbid_failures(const struct limits *limits);

/* Returns the device's peak or its rise, whichever the limits apply to. */
int64_t limits_subject(const struct limits *limits, const struct device_summary *device);

/* Returns the same figure for the step after the recorded ones. */
int64_t limits_next_subject(const struct limits *limits, const struct device_summary *device);

/* Returns the largest increase over `reference` that passes. There must be a limit on the increase. */
int64_t limits_allowance(const struct limits *limits, int64_t reference);

/* Whether the size, one from limits_subject, goes over that limit. Both are false if the limit was not
 * given. */
bool limits_exceed_peak(const struct limits *limits, int64_t size);
bool limits_exceed_increase(const struct limits *limits, int64_t size, int64_t reference);

#endif
