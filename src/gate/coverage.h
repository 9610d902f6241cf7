/* coverage.h - whether a compared job has all that its reference has: every rank, cycle and device. What it
 * lacks would escape every limit. Time is quadratic in the number of workers. */
#ifndef TRACEPEAK_GATE_COVERAGE_H
#define TRACEPEAK_GATE_COVERAGE_H

#include "base/finding.h"
#include "gate/compared_job.h"

/* Appends a finding of that severity, with a remedy, for each kind of thing that `compared` lacks. */
void coverage_check(const struct compared_job *compared, const struct compared_job *reference,
                    enum severity severity, finding_list *findings);

/* Appends an error if it is the export of a window, and the reference is not. */
void coverage_check_extent(const struct compared_job *compared, const struct compared_job *reference,
                           finding_list *findings);

/* As coverage_check, if its workers have unequal numbers of cycles, unless those of the reference, which may
 * be NULL, have the same. */
void coverage_check_alone(const struct compared_job *compared, const struct compared_job *reference,
                          enum severity severity, finding_list *findings);

/* Appends a warning if the compared job has more workers or cycles, and so more chances of a high peak. */
void coverage_warn_of_smaller_reference(const struct compared_job *compared,
                                        const struct compared_job *reference, finding_list *findings);

#endif
