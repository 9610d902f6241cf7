/* roles.h - what each block is for.
 *
 * `record` states the roles of weights, gradients and optimizer state. Most other blocks live within one
 * step, and where they are allocated and freed tells their role:
 *
 *     allocated in          freed in                        role
 *     a forward pass        that pass, or before backward   forward temporaries
 *     a forward pass        backward                        activations
 *     backward              backward                        backward temporaries
 *     backward              the next step at the latest     gradients
 *     the optimizer's step  that step                       optimizer temporaries
 *
 * A forward pass is one wherever it runs: in an optimizer's closure, or again in backward under
 * checkpointing. All other blocks are lasting ones (lasting.h), whose roles are settled at the end.
 * Memory follows the live blocks, the lasting ones and the sites. */
#ifndef TRACEPEAK_BLOCKS_ROLES_H
#define TRACEPEAK_BLOCKS_ROLES_H

#include "base/finding.h"
#include "blocks/block.h"
#include "blocks/progress.h"
#include "blocks/weights.h"
#include "model/forward_passes.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

/* What the roles of its blocks show of a run as a whole. */
struct run_roles {
    bool has_backward;
    bool has_forward;
    bool is_cut_in_backward; /* so not all gradients were made */
    enum weights weights;    /* of the CPU; unclear unless it is followed */

    /* By the trace's number of a device: how much higher the next step will peak, if the trace is a first
     * step alone. The caller frees the array. */
    int64_t *next_step_adds;
};

/* Such as "optimizer state". */
const char *roles_name(enum role role);

/* The reverse; ROLE_COUNT for any other text. */
enum role roles_find(const char *name);

/* Adds a note on what the roles cannot tell in this trace, if anything. */
void roles_describe(const struct run_roles *roles, const struct trace *trace, finding_list *findings);

struct role_finder;

/* The trace must have been read with WANT_BLOCKS and WANT_LOOP. The finder fills `fates`, by serial. It
 * borrows the forward passes, which must be known up to each allocation that it is given, or else be empty.
 */
struct role_finder *role_finder_open(struct trace *trace, const struct forward_passes *forward,
                                     struct block_fate *fates);

void role_finder_add(struct role_finder *finder, const struct block_event *event);

/* Settles the roles of the lasting blocks, and frees the finder. */
struct run_roles role_finder_close(struct role_finder *finder, const bool *is_followed);

#endif
