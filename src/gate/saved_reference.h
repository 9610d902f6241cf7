/* saved_reference.h - finds an experiment's first job among the rows of a saved summary, makes it the
 * reference, and checks that it measured what this call measures. Each call goes through the rows a few times
 * at most. */
#ifndef TRACEPEAK_GATE_SAVED_REFERENCE_H
#define TRACEPEAK_GATE_SAVED_REFERENCE_H

#include "formats/saved_summary.h"
#include "gate/comparison.h"
#include "jobs/experiment.h"
#include "jobs/runs.h"
#include "model/window.h"

#include <stdbool.h>

/* Returns the first row of the saved experiment that stands for `experiment`, one of `all`, or NULL. That is
 * the saved experiment of the same name. A job is named after its folder, so a lone one also matches a saved
 * job whose name none of `all` has. If the call compares `one_run` and no other, a file of one experiment
 * serves whatever that is called. */
const struct saved_device *saved_reference_find(const saved_summary *saved, const experiment_list *all,
                                                const struct experiment *experiment, bool one_run);

/* Appends the saved job that starts with the row `first`, with its slots filled from the devices that
 * `device_choice` includes. The job borrows `path`, and from the rows. */
void saved_reference_add(compared_job_list *jobs, const saved_summary *saved, const char *path,
                         const struct saved_device *first, const char *device_choice,
                         const struct limits *limits);

/* Appends a finding of that severity unless the saved `reference`, whose rows have `saved_window`, is of the
 * window and the cycle that this call looks at in `job`. The peak of more than that would hide a regression,
 * and the peak of less would fake one. */
void saved_reference_check_scope(const struct compared_job *reference, const char *saved_window,
                                 const struct compared_job *job, const struct window_request *request,
                                 struct cycle_choice cycle, enum severity severity, finding_list *findings);

#endif
