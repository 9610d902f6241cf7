/* experiment_result.h - the results of one experiment's runs, and the policy on them as a whole: which are
 * shown, in what order, and what the user is told of the others. */
#ifndef TRACEPEAK_JOBS_EXPERIMENT_RESULT_H
#define TRACEPEAK_JOBS_EXPERIMENT_RESULT_H

#include "base/finding.h"
#include "jobs/order.h"
#include "jobs/run_result.h"

typedef ARRAY(struct run_result) run_result_list;

/* The CPU or shared memory is minor if it stays under this size beside another device. */
enum { MINOR_DEVICE_BYTES = 1024 * 1024 };

struct experiment_result {
    const struct experiment *experiment;
    run_result_list all; /* one for each of the experiment's runs; once it is arranged, for each process */

    /* Set by experiment_result_arrange. */
    ARRAY(const struct run_result *) shown; /* in order; none if the experiment as a whole failed */
    size_t failed_count;
    size_t job_count;      /* the operands that have a run to show */
    finding_list findings; /* on its jobs as wholes; after an error, no run is shown */
    bool minor_cpu;        /* beside an accelerator, the CPU stays under MINOR_DEVICE_BYTES in every run */
    int64_t cpu_peak;      /* the highest of those, if `minor_cpu` */
    bool minor_shared;     /* likewise for the device `shared`, beside any other */
    int64_t shared_peak;
};

struct arrangement {
    enum run_order order;
    bool labelled;       /* the user gave labels */
    bool devices_chosen; /* the user named devices, so none of them is minor */
    bool cycle_chosen;   /* the user gave --cycle */
    bool ranks_declared; /* the user said that the files are the ranks of one job */
    bool is_for_gate;    /* several recordings in a job, or unlike cycles, are an error and not a warning */
};

/* Returns a result whose runs are all still to be read. It borrows the experiment; the caller calls
 * experiment_result_free. */
struct experiment_result experiment_result_unread(const struct experiment *experiment);

/* Decides which runs are shown, in what order, and with which run each is compared. Call it once, when the
 * runs have been read. */
void experiment_result_arrange(struct experiment_result *result, struct arrangement arrangement);

/* Appends what there is to say of the runs, each finding with its run's path: errors for those that failed,
 * and the findings of those that are shown. Returns whether there is anything to show. */
bool experiment_result_report(const struct experiment_result *result, finding_list *findings);

/* What the experiments so far have shown of their ranks. It is empty when zeroed. */
struct rank_hint {
    bool has_rank; /* some experiment's trace stated one */
    int64_t rank;
    size_t named_like_ranks;
    bool given;
};

/* Call it for each experiment that has runs to show. Once a folder's experiments look like the ranks of one
 * job, it appends a note that suggests --ranks. */
void experiment_result_suggest_ranks(struct rank_hint *hint, const struct experiment_result *result,
                                     finding_list *findings);

/* Whether any of the experiment's files was read, or failed for another reason than being no trace. If so,
 * and there is nothing to show, the cause is an error. */
bool experiment_result_has_traces(const struct experiment_result *result);

/* Whether `run`, one of `all`, is the first of an operand that has no trace at all of the experiment. */
bool experiment_result_lacks_job(const struct experiment_result *result, const struct run_result *run);

/* Whether every run that is shown was read whole. */
bool experiment_result_is_complete(const struct experiment_result *result);

/* Whether any run that is shown has several cycles. */
bool experiment_result_has_cycles(const struct experiment_result *result);

/* Whether any run that is shown was read through counters. */
bool experiment_result_has_counters(const struct experiment_result *result);

/* Whether the runs are the workers of several jobs. Each is then compared with its counterpart in the first
 * job. */
bool experiment_result_pairs_workers(const struct experiment_result *result);

/* Whether the device is one of the host's, and too small to deserve a table or a full axis. */
bool experiment_result_is_minor(const struct experiment_result *result, const struct device_summary *device);

/* Adds the names of the machines that its runs' files state or are named after. */
void experiment_result_list_hosts(const struct experiment_result *result, struct names *hosts);

/* Leaves the result zeroed, and accepts one that is. */
void experiment_result_free(struct experiment_result *result);

/* The user is told what the figures of a run on a CPU leave out.
 * A GPU's allocator reports its total, with all that it held before profiling. The CPU's counts only what was
 * allocated while a profiler ran, and a model is usually built before that. */

/* Appends that note if any of the result's runs is on a CPU alone and is seen to lack its weights, unless
 * `*is_told`, which it then sets. */
void older_memory_note(const struct experiment_result *result, bool *is_told, finding_list *findings);

#endif
