/* breaches.h - holds one device of a compared job to the limits, and puts into words how it went over them.
 */
#ifndef TRACEPEAK_GATE_BREACHES_H
#define TRACEPEAK_GATE_BREACHES_H

#include "base/finding.h"
#include "gate/comparison.h"
#include "gate/limits.h"

/* Appends a finding of SEVERITY_EXCEEDED for each limit that the row goes over, so that the user hears of all
 * at once. With any limit, running out of memory is one too, under --max-increase only more often than the
 * reference. Sets the row's `fails_for_failures`, and whom it blames. */
void breaches_find(struct device_comparison *row, const struct limits *limits, finding_list *breaches);

/* Likewise if the compared job ran out of memory more often than the reference, which may be NULL, where no
 * row shows it: outside the window, or on another device. Returns the worker that did, or NULL. */
const struct compared_worker *breaches_find_other_failures(const struct compared_job *compared,
                                                           const struct compared_job *reference,
                                                           const struct limits *limits,
                                                           finding_list *breaches);

/* Likewise if a worker did not recover from running out of memory. Its figures are then too low, however the
 * reference fared. */
const struct compared_worker *breaches_find_last_failure(const struct compared_job *compared,
                                                         const struct limits *limits, finding_list *breaches);

#endif
