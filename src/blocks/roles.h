/* roles.h - what each block is for, from where in the training loop it is allocated and where it is freed.
 *
 *     allocated in the optimizer's step:  freed in that step: its temporaries; else its state
 *     allocated in backward:              freed in backward: its temporaries; else gradients
 *     allocated elsewhere:                freed in backward: activations; never: persistent;
 *                                         else forward temporaries
 *
 * One pass over the memory events. The result takes a byte for each allocation. */
#ifndef TRACEPEAK_BLOCKS_ROLES_H
#define TRACEPEAK_BLOCKS_ROLES_H

#include "base/finding.h"
#include "blocks/pairing.h"
#include "blocks/weights.h"
#include "memory/summary.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

enum role {
    ROLE_PERSISTENT,
    ROLE_OPTIMIZER_STATE,
    ROLE_GRADIENTS,
    ROLE_ACTIVATIONS,
    ROLE_FORWARD_TEMPORARIES,
    ROLE_BACKWARD_TEMPORARIES,
    ROLE_OPTIMIZER_TEMPORARIES,
    ROLE_COUNT,
};

/* Empty when zeroed. */
struct block_roles {
    uint8_t *by_serial;     /* an enum role for each allocation */
    bool may_lack_backward; /* it has nothing that would have shown a backward pass */
    bool lacks_history;     /* it has blocks, but no allocation or free */
    bool has_lost_start;    /* so older blocks have stacks, which can give them any role */
    bool has_backward;
    enum weights weights; /* on the CPU; unclear unless the summary has that */
    /* By the trace's number of a device: how much higher the next step will peak, if the trace is a first
     * step alone. The optimizer has then made its state only after the backward pass. */
    int64_t *next_step_adds;
    int64_t most_live_blocks;
    bool ends_in_mid_step; /* so activations that it had no time to free count as persistent */
    int64_t last_finish;   /* when the last step with an optimizer's ended; LATEST_TIME if none did */
};

/* Such as "optimizer state". */
const char *roles_name(enum role role);

/* The reverse; ROLE_COUNT for any other text. */
enum role roles_find(const char *name);

/* Overwrites `roles` with those of the blocks of the summary's devices, in the whole trace. The trace must
 * have been read with WANT_BLOCKS, WANT_PHASES and WANT_BACKWARD. Call trace_check before using them. */
void roles_measure(struct trace *trace, const struct summary *summary, struct block_roles *roles);

static inline enum role roles_of_block(const struct block_roles *roles, const struct block *block)
{
    return (enum role)roles->by_serial[block->serial];
}

/* The live bytes that count as persistent, but were allocated in a step that the trace does not finish. */
int64_t roles_sum_unfinished(const struct block_roles *roles, const struct live_memory *live);

/* Adds a note on what the roles cannot tell in this trace, if anything. */
void roles_describe(const struct block_roles *roles, finding_list *findings);

/* Leaves them empty. */
void roles_free(struct block_roles *roles);

#endif
