/* call_inputs.h - which blocks the checkpointed calls take, and so hold until their last node.
 *
 * A recording states what each call takes and returns. In any other trace, the blocks' lifetimes have to show
 * it, and where that is open a block is held. */
#ifndef TRACEPEAK_FIT_CALL_INPUTS_H
#define TRACEPEAK_FIT_CALL_INPUTS_H

#include "fit/placed_calls.h"

/* Sets the calls' `held_until` and `stated`. */
void call_inputs_hold(struct placed_calls *calls, const call_tensor_list *stated);

#endif
