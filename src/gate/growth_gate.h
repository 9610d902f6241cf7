/* growth_gate.h - the policy of `steps --max-growth`: whether any device of any run grows by too much. */
#ifndef TRACEPEAK_GATE_GROWTH_GATE_H
#define TRACEPEAK_GATE_GROWTH_GATE_H

#include "analysis/results/experiment_result.h"
#include "base/finding.h"

#include <stdint.h>

/* Appends a finding of SEVERITY_EXCEEDED for each device whose net growth a step is above `limit` bytes, an
 * error for each run that is missing, has no chosen device or has too few steps to tell, and a warning for a
 * job that seems to lack files. The runs need their histories. The device `shared` is held to the limit only
 * if `device_choice`, which may be NULL, names it. */
void growth_gate_judge(const struct experiment_result *result, int64_t limit, const char *device_choice,
                       finding_list *findings);

#endif
