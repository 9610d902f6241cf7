/* breaches.h - holds one device of a contender to the limits, and puts into words how it went over them. */
#ifndef TRACEPEAK_GATE_BREACHES_H
#define TRACEPEAK_GATE_BREACHES_H

#include "base/finding.h"
#include "gate/comparison.h"
#include "gate/limits.h"

/* Whether the row ran out of memory more often than the limits let pass. */
bool breaches_include_failures(const struct device_comparison *row, const struct limits *limits);

/* Appends a finding of SEVERITY_EXCEEDED for each limit that the row goes over, so that the user hears of all
 * at once. With any limit, running out of memory more often than the reference is one too. `reference` may be
 * NULL. */
void breaches_find(const struct device_comparison *row, const struct contender *reference,
                   const struct limits *limits, finding_list *breaches);

/* Likewise for the failed requests of the devices that --reserved leaves without a row. */
void breaches_find_unreserved(const struct contender *contender, const struct contender *reference,
                              const struct limits *limits, finding_list *breaches);

#endif
