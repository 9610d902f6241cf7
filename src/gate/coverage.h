/* coverage.h - whether a contender has all that its reference has: every rank, cycle and device. What it
 * lacks would escape every limit. Time is quadratic in the number of workers. */
#ifndef TRACEPEAK_GATE_COVERAGE_H
#define TRACEPEAK_GATE_COVERAGE_H

#include "base/finding.h"
#include "gate/contender.h"

/* Appends a finding of that severity, with a remedy, for each kind of thing that `contender` lacks. */
void coverage_check(const struct contender *contender, const struct contender *reference,
                    enum severity severity, finding_list *findings);

/* Appends a warning for whatever else may leave a verdict short of the whole job. `reference` may be NULL. */
void coverage_warn(const struct contender *contender, const struct contender *reference,
                   finding_list *findings);

/* Adds an error if the contender has only a level, which no limit on a peak may pass. */
void coverage_require_peak(const struct contender *contender, finding_list *findings);

#endif
