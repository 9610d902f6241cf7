/* weights.h - whether a CPU's levels hold the model's weights. Its total counts only what was allocated while
 * a profiler ran, and a model is usually built before that. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_ROLES_WEIGHTS_H
#define TRACEPEAK_ANALYSIS_MEMORY_ROLES_WEIGHTS_H

#include "analysis/memory/owners/lifetimes.h"
#include "model/trace.h"

enum weights {
    WEIGHTS_UNCLEAR,
    WEIGHTS_PRESENT,
    WEIGHTS_ABSENT,
};

/* `lasting` are the CPU's blocks that came early and are live late in the run, among which the weights would
 * be. `gradients` are those that the last backward pass leaves; there may be none. */
enum weights weights_judge(const struct trace *trace, const block_list *lasting, const block_list *gradients);

#endif
