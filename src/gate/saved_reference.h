/* saved_reference.h - finds an experiment's first job among the rows of a saved summary, and makes a
 * compared job of it. Each call goes through the rows a few times. */
#ifndef TRACEPEAK_GATE_SAVED_REFERENCE_H
#define TRACEPEAK_GATE_SAVED_REFERENCE_H

#include "formats/saved_summary.h"
#include "gate/comparison.h"
#include "jobs/experiment.h"

#include <stdbool.h>

/* The first row of the saved experiment that stands for `experiment`, one of `all`; NULL if there is none.
 * That is the one of its name. A job is named after its folder, so a lone one also matches a saved job whose
 * name none of `all` has. If the call compares `one_run` and no other, a file of one experiment serves
 * whatever that is called. */
const struct saved_device *saved_reference_find(const saved_summary *saved, const experiment_list *all,
                                                const struct experiment *experiment, bool one_run);

/* Appends a settled compared job for the job that starts with the row `first`, with the devices that
 * `device_choice` takes in. It borrows from the rows, and `path`. */
void saved_reference_add(compared_job_list *compared_jobs, const saved_summary *saved, const char *path,
                         const struct saved_device *first, const char *device_choice,
                         const struct limits *limits);

#endif
