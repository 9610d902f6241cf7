/* weights.h - whether a CPU's levels hold the model's weights. Its total counts only what was allocated while
 * a profiler ran, and a model is usually built before that. */
#ifndef TRACEPEAK_BLOCKS_WEIGHTS_H
#define TRACEPEAK_BLOCKS_WEIGHTS_H

#include "base/map.h"
#include "blocks/pairing.h"
#include "model/trace.h"

enum weights {
    WEIGHTS_UNCLEAR,
    WEIGHTS_PRESENT,
    WEIGHTS_ABSENT,
};

/* `lasting` are the CPU's blocks that came early and are live late in the run, among which the weights would
 * be. `gradients` are those that the last backward pass leaves; there may be none. `backward_sizes` has as
 * keys those of all blocks that backward allocated there. */
enum weights weights_judge(const struct trace *trace, const block_list *lasting, const block_list *gradients,
                           const struct map *backward_sizes);

#endif
