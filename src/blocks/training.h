/* training.h - the roles of one device's lasting blocks, in a run that has a backward pass.
 *
 *     from before the first forward pass   persistent, if they are a model or stay
 *     living through whole steps           persistent, wherever the program frees them
 *     a copy of all weights                persistent, even if each step replaces it
 *     outliving their backward pass        forward temporaries; activations if that pass retained its graph
 *     from backward                        gradients; persistent if they stay when the others are dropped
 *     DDP's buckets                        persistent; gradients if backward leaves none of its own
 *     from the optimizer's step            its state, but see optimizer_state.h
 *     with no true death in the trace      as their sites' earlier blocks, or else activations
 */
#ifndef TRACEPEAK_BLOCKS_TRAINING_H
#define TRACEPEAK_BLOCKS_TRAINING_H

#include "blocks/lasting.h"
#include "blocks/weights.h"
#include "model/forward_passes.h"
#include "model/optimizer_steps.h"
#include "model/trace.h"

struct training_run {
    const struct optimizer_steps *optimizer;
    const struct map *backward_sizes; /* as for weights_find */
    const struct forward_passes *forward;
    const struct older_memory *older;
};

struct training_findings {
    enum weights weights;
    bool has_unmarked_optimizer; /* it works in the pauses after the backward passes */
};

/* Settles each role that is ROLE_COUNT. */
struct training_findings training_settle(struct lasting *lasting, struct training_run run);

#endif
