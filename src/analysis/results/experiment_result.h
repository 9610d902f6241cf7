/* experiment_result.h - the results of one experiment's runs, and the policy on them as a whole: which are
 * shown, in what order, and what the user is told of the others. */
#ifndef TRACEPEAK_ANALYSIS_RESULTS_EXPERIMENT_RESULT_H
#define TRACEPEAK_ANALYSIS_RESULTS_EXPERIMENT_RESULT_H

#include "analysis/results/run_result.h"
#include "base/finding.h"
#include "runs/order.h"

struct experiment_result {
    const struct experiment *experiment;
    ARRAY(struct run_result) all; /* one for each of the experiment's runs, in their order */

    /* Set by experiment_result_arrange. */
    ARRAY(const struct run_result *) shown; /* in order; none if the experiment as a whole failed */
    size_t failed_count;
    bool minor_cpu;   /* beside an accelerator, the CPU stays under 1 MiB in every run */
    int64_t cpu_peak; /* the highest of those, if `minor_cpu` */
};

struct arrangement {
    enum run_order order;
    bool labelled;       /* the user gave labels */
    bool devices_chosen; /* the user named devices, so none of them is minor */
};

/* With every run still to be read. It borrows the experiment; the caller calls experiment_result_free. */
struct experiment_result experiment_result_unread(const struct experiment *experiment);

/* Call once, when the runs have been read. */
void experiment_result_arrange(struct experiment_result *result, struct arrangement arrangement);

/* Appends what there is to say of the runs, each finding with its run's path: errors for those that failed,
 * and the findings of those that are shown. Returns whether there is anything to show. */
bool experiment_result_report(const struct experiment_result *result, finding_list *findings);

/* Whether every run that is shown was read whole. */
bool experiment_result_is_complete(const struct experiment_result *result);

/* Whether the device is a CPU too small to deserve a table or a full axis. */
bool experiment_result_is_minor(const struct experiment_result *result, const struct device_summary *device);

/* Leaves the result zeroed, and accepts one that is. */
void experiment_result_free(struct experiment_result *result);

#endif
