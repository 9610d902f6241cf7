/* checkpoint.h - the history that a run would have with torch.utils.checkpoint around a class of modules.
 *
 *     a block that a call     and that is freed       is then
 *     allocates               in the call's nodes     freed at once, and allocated again before the first
 * node allocates               anywhere else           kept as it is, and for a moment allocated again takes
 * as an input       before its last node    kept until that node
 *
 * No trace says which tensors are a call's inputs and outputs, so their lifetimes have to show it. The cost
 * follows the length of the history. */
#ifndef TRACEPEAK_FIT_CHECKPOINT_H
#define TRACEPEAK_FIT_CHECKPOINT_H

#include "fit/recorded.h"

/* Returns the new history, which the caller frees. `calls` are those of the run that `history` is from. */
struct history checkpoint_apply(const struct history *history, const module_call_list *calls,
                                uint32_t module_class);

/* Whether the run calls that class of its modules several times before a backward pass, as it does a layer's.
 */
bool checkpoint_is_repeated(const module_call_list *calls, uint32_t module_class);

#endif
