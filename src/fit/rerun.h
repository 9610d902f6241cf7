/* rerun.h - what a checkpointed call allocates again in the backward pass, with use_reentrant=False. */
#ifndef TRACEPEAK_FIT_RERUN_H
#define TRACEPEAK_FIT_RERUN_H

#include "fit/placed_calls.h"

/* The call must be the one that was listed last, and must allocate something. `last_saved` is the latest of
 * its blocks that it is taken to save, or NULL if it saves only older ones, such as its inputs. `copies` has
 * room for a number for each block of the history, and is only scratch. */
void rerun_add(const struct placed_calls *calls, const struct placed_call *call, const uint32_t *last_saved,
               struct history_edit *edit, uint32_t *copies);

#endif
