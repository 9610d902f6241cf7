/* call_inputs.h - which blocks the checkpointed calls take, and so hold until their last node.
 *
 * A recording states what each call takes and returns. In any other trace, the blocks' lifetimes have to show
 * it, and where that is open a block is held. The prediction is then too low if a call takes an input that it
 * does not save, saves an output that the program also holds, or returns a mask that later code saves. It is
 * too high if the program lets go of an output early. */
#ifndef TRACEPEAK_FIT_CALL_INPUTS_H
#define TRACEPEAK_FIT_CALL_INPUTS_H

#include "fit/placed_calls.h"

/* Sets the calls' `held_until` and `stated`. */
void call_inputs_hold(struct placed_calls *calls, const call_tensor_list *stated);

#endif
