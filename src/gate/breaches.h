/* breaches.h - checks a job against the limits, and puts into words how it went over them. */
#ifndef TRACEPEAK_GATE_BREACHES_H
#define TRACEPEAK_GATE_BREACHES_H

#include "base/finding.h"
#include "gate/comparison.h"
#include "gate/limits.h"

/* Appends a finding of SEVERITY_EXCEEDED for each limit that the row goes over, so that the user hears of all
 * at once. Under any limit, running out of memory is a breach too; under --max-increase, only if that
 * happened more often than in the reference. Sets the row's `fails_for_failures` and `depends_on_next_step`,
 * and the worker that it blames. */
void breaches_find(struct device_comparison *row, const struct limits *limits, finding_list *breaches);

/* Appends a breach if the job ran out of memory more often than the reference, which may be NULL, where no
 * row shows it: outside the window, or on another device. Returns the worker that did, or NULL. */
const struct compared_worker *breaches_find_other_failures(const struct compared_job *job,
                                                           const struct compared_job *reference,
                                                           const struct limits *limits,
                                                           finding_list *breaches);

/* Appends a breach if a worker did not recover from running out of memory. Its figures are then too low,
 * however the reference fared. Returns that worker, or NULL. */
const struct compared_worker *breaches_find_last_failure(const struct compared_job *job,
                                                         const struct limits *limits, finding_list *breaches);

#endif
