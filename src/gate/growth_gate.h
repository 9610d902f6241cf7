/* growth_gate.h - the policy of `steps --max-growth`: whether any device of any run grows by too much. */
#ifndef TRACEPEAK_GATE_GROWTH_GATE_H
#define TRACEPEAK_GATE_GROWTH_GATE_H

#include "base/finding.h"
#include "gate/gate.h"
#include "jobs/experiment_result.h"

/* Appends a finding of SEVERITY_EXCEEDED for each device that grows by more than the limit in a step, or in a
 * pass of its tail, and an error for whatever keeps that from being known; see unknowns.h. The runs need
 * their histories. Limits skip `shared` and `pinned`; see gate_exempts. The bounded part of a build-up gets
 * only a warning. */
void growth_gate_judge(const struct gate *gate, const struct experiment_result *result,
                       finding_list *findings);

#endif
