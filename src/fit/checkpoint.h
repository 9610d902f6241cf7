/* checkpoint.h - the history that a run would have with torch.utils.checkpoint around a class of modules.
 *
 * What a call saves is freed at once, and allocated again for the first node that needs it. The call's inputs
 * stay until the last such node, and its outputs stay as they were. The cost follows the history's length. */
#ifndef TRACEPEAK_FIT_CHECKPOINT_H
#define TRACEPEAK_FIT_CHECKPOINT_H

#include "fit/recorded.h"

/* Every sentence that gives such a prediction names the mode, since PyTorch's default needs more memory. */
#define CHECKPOINT_MODE "(use_reentrant=False)"

/* Returns the new history, which the caller frees. `history` is that of the run, or an edit of it. */
struct history checkpoint_apply(const struct history *history, const struct recorded_device *run,
                                uint32_t module_class);

/* Whether the run calls that class of its modules several times before a backward pass, as it does a layer's.
 */
bool checkpoint_is_repeated(const module_call_list *calls, uint32_t module_class);

#endif
