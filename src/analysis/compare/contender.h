/* contender.h - one side of a comparison: a run, a folder of workers, or a saved summary.
 * Of several workers it has each device at its highest, since that is what must fit. */
#ifndef TRACEPEAK_ANALYSIS_COMPARE_CONTENDER_H
#define TRACEPEAK_ANALYSIS_COMPARE_CONTENDER_H

#include "analysis/compare/limits.h"
#include "analysis/compare/profile.h"
#include "analysis/results/experiment_result.h"
#include "read/saved_summary.h"

struct contender {
    const char *label;             /* borrowed */
    struct summary summary;        /* owned */
    const struct profile *profile; /* of the worker that peaks highest; NULL for a saved summary */
    bool complete;
    size_t folder; /* the place of its operand; 0 for a saved summary, which stands first */
    size_t worker_count;
    int64_t highest_peak; /* of any worker's leading device */
};

typedef ARRAY(struct contender) contender_list;

/* What a row of the comparison shows of one side. Each is UNKNOWN where the side does not have it. */
struct contender_measures {
    int64_t peak;
    int64_t rise;
    int64_t time;
    int64_t gpu_busy;
};

/* Appends a contender for each operand that has a run to show. The runs need their summaries and profiles. */
void contenders_add_runs(contender_list *contenders, const struct experiment_result *result,
                         const struct limits *limits);

/* Appends a contender for the first run of that experiment in the file, with the devices that `device_choice`
 * takes in. A file of one experiment serves under any name. Returns false if it has several, and not this
 * one. */
bool contenders_add_saved(contender_list *contenders, const saved_summary *saved, const char *experiment,
                          const char *device_choice, const struct limits *limits);

/* Leaves the list empty. */
void contenders_free(contender_list *contenders);

/* The measures of the whole run, and of the spans named `phase`. `device` is one of the contender's own.
 * Where a run has no reference or no counterpart there, `contender` or `device` may be NULL. */
struct contender_measures contender_whole(const struct contender *contender,
                                          const struct device_summary *device);
struct contender_measures contender_phase(const struct contender *contender,
                                          const struct device_summary *device, const char *phase);

#endif
