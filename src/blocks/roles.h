/* roles.h - what each block is for, from where in the training loop it is allocated and where it is freed.
 *
 *     allocated in the optimizer's step:  freed in that step: its temporaries; else its state
 *     allocated in backward:              freed in backward: its temporaries; else gradients
 *     allocated elsewhere:                freed in backward: activations; never: persistent;
 *                                         else forward temporaries
 */
#ifndef TRACEPEAK_BLOCKS_ROLES_H
#define TRACEPEAK_BLOCKS_ROLES_H

#include "base/finding.h"
#include "blocks/block.h"
#include "blocks/pairing.h"

#include <stdbool.h>
#include <stdint.h>

/* Whether a CPU's levels hold the model's weights. Its total counts only what was allocated while a profiler
 * ran, and a model is usually built before that. */
enum weights {
    WEIGHTS_UNCLEAR,
    WEIGHTS_PRESENT,
    WEIGHTS_ABSENT,
};

/* What the roles of its blocks show of a run as a whole. */
struct run_roles {
    bool has_backward;
    bool ends_in_mid_step; /* so activations that it had no time to free count as persistent */
    int64_t last_finish;   /* when the last step that ran an optimizer ended; else LATEST_TIME */
    enum weights weights;  /* unclear unless the CPU is followed */
    /* By the trace's number of a device: how much higher the next step will peak, if the trace is a first
     * step alone. The optimizer has then made its state only after the backward pass. The caller frees the
     * array. */
    int64_t *next_step_adds;
};

/* Such as "optimizer state". */
const char *roles_name(enum role role);

/* The reverse; ROLE_COUNT for any other text. */
enum role roles_find(const char *name);

/* Whether the block counts as persistent, but was allocated in a step that the trace does not finish. */
static inline bool roles_is_unfinished(const struct run_roles *roles, const struct block *block)
{
    return roles->ends_in_mid_step && block->role == ROLE_PERSISTENT && block->birth >= roles->last_finish;
}

/* Adds a note on what the roles cannot tell in this trace, if anything. */
void roles_describe(const struct run_roles *roles, const struct trace *trace, finding_list *findings);

/* Gives blocks their roles while log.c pairs them. */
struct role_finder;

/* The trace must have been read with WANT_BLOCKS, WANT_PHASES and WANT_BACKWARD. The pairing, which is
 * borrowed, must follow the devices that `is_followed` names. */
struct role_finder *role_finder_open(struct trace *trace, const struct pairing *pairing,
                                     const bool *is_followed);

/* Takes each event of the pairing. A block that is born gets the role that it has if it is never freed, and
 * one that dies gets its final one. */
void role_finder_add(struct role_finder *finder, const struct paired_event *event);

/* Frees the finder. `largest_rise` is the most that a followed device's peak lies above its baseline. */
struct run_roles role_finder_close(struct role_finder *finder, int64_t largest_rise);

#endif
