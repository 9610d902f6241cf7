/* optimizer_state.h - which of a device's lasting blocks an optimizer keeps, where that is not simply all
 * that its step leaves behind:
 *
 *     it replaces a weight            the new block is persistent, as the old one was
 *     it replaces what it set up      both are state
 *     nothing marks its step          its state is what a pause after backward leaves in the gradients' sizes
 *
 * Other sets of blocks in those sizes are copies of the weights, and persistent.
 * Time follows the blocks, times their logarithm. */
#ifndef TRACEPEAK_BLOCKS_OPTIMIZER_STATE_H
#define TRACEPEAK_BLOCKS_OPTIMIZER_STATE_H

#include "blocks/lasting.h"
#include "blocks/weights.h"

/* Settles the roles of those blocks. The set-up must be marked. Returns whether it has found an optimizer
 * that is not marked. */
bool optimizer_state_settle(struct lasting *lasting, const struct gradient_sizes *gradients, bool is_marked);

#endif
