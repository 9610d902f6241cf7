/* profile.h - the figures by which runs are compared, and the limits that they are held to. */
#ifndef TRACEPEAK_ANALYSIS_COMPARE_PROFILE_H
#define TRACEPEAK_ANALYSIS_COMPARE_PROFILE_H

#include "analysis/memory/summary.h"

/* A whole run, or all spans of one name. Either time may be UNKNOWN. */
struct stretch {
    char *name; /* NULL for the whole run */
    int64_t time, gpu_busy;
    int64_t *peaks, *rises; /* by device of the summary; NULL for the whole run */
};

/* Empty when zeroed. */
struct profile {
    struct stretch whole;
    ARRAY(struct stretch) phases; /* in order of first appearance */
    bool per_step;                /* the whole run's time is its median step */
    bool gpu_work;
    size_t devices; /* the length of each phase's lists */
};

/* `pattern` chooses the phases, and may be NULL. */
void compare_profile(struct trace *trace, struct window window, const struct summary *summary,
                     const char *pattern, struct profile *profile);
void compare_free(struct profile *profile);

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
