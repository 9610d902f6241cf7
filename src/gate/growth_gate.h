/* growth_gate.h - the policy of `steps --max-growth`: whether any device of any run grows by too much. */
#ifndef TRACEPEAK_GATE_GROWTH_GATE_H
#define TRACEPEAK_GATE_GROWTH_GATE_H

#include "base/finding.h"
#include "gate/gate.h"
#include "jobs/experiment_result.h"

/* Appends a finding of SEVERITY_EXCEEDED for each device that grows by more than the limit in a step, and an
 * error for whatever keeps that from being known; see unknowns.h. The runs need their histories. The device
 * `shared` is held to the limit only if the gate's choice of devices names it. A
 * build-up is bounded, so it gets only a warning. */
void growth_gate_judge(const struct gate *gate, const struct experiment_result *result,
                       finding_list *findings);

#endif
