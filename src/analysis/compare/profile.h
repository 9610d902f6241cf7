/* profile.h - the figures by which runs are compared. */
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
void profile_measure(struct trace *trace, struct window window, const struct summary *summary,
                     const char *pattern, struct profile *profile);
void profile_free(struct profile *profile);

#endif
