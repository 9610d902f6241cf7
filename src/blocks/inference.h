/* inference.h - the roles of one device's lasting blocks, in a run that shows no backward pass.
 *
 *     from before the first call of the model   persistent, if they stay
 *     left by a call for a later one            cache
 *     left by a call as its result              forward temporaries; persistent if the program keeps them all
 *     held by a call that is unfinished         as their sites' earlier blocks, or else activations
 *
 * Where no call is known, a block is persistent if it lasts for most of the run. */
#ifndef TRACEPEAK_BLOCKS_INFERENCE_H
#define TRACEPEAK_BLOCKS_INFERENCE_H

#include "blocks/lasting.h"
#include "model/forward_passes.h"

/* Settles each role that is ROLE_COUNT. With an optimizer, the run is one of training that has not come to
 * its backward pass. */
void inference_settle(struct lasting *lasting, const struct forward_passes *calls, bool has_optimizer);

#endif
