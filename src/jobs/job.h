/* job.h - the policy on the workers of one job, once they are read: which of them need no memory events,
 * whether they all come from one launch, and which worker of another job each stands for.
 * Time is quadratic in the number of workers. */
#ifndef TRACEPEAK_JOBS_JOB_H
#define TRACEPEAK_JOBS_JOB_H

#include "base/error.h"
#include "jobs/run_result.h"

#include <stdbool.h>
#include <stddef.h>

/* The results that come from one operand. They are borrowed, and lie in one array. */
struct job {
    struct run_result *workers;
    size_t count; /* at least 1 */
};

/* Marks each worker that `may_be_idle` as RUN_IDLE, if some other worker has memory events. */
void job_pass_over_idle(struct job job);

/* Sets `is_rerun` of the workers that cannot all be of one launch: they are different processes, yet share a
 * name or a rank, or have no rank and do not overlap in time. If `ranks_declared`, the user has said that the
 * files are ranks, and different ranks may then share a name.
 * Returns whether there are any, and then fills `error` with a message that names their files. */
bool job_find_reruns(struct job job, bool ranks_declared, struct error *error);

/* Returns the worker of `other` with which `worker`, one of `job`'s, is compared, or NULL. That is the one of
 * the same rank or name. Failing that it is the one at the same place, if the jobs are of one size and no
 * ranks say otherwise. Only workers that were read count. */
const struct run_result *job_counterpart(struct job other, struct job job, const struct run_result *worker);

#endif
