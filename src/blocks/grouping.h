/* grouping.h - the ways to name a block's owner from its frames and its role, which --by chooses among.
 * Naming an owner looks at those and nothing else, and costs as much as the stack is deep. */
#ifndef TRACEPEAK_BLOCKS_GROUPING_H
#define TRACEPEAK_BLOCKS_GROUPING_H

#include "base/buffer.h"
#include "base/finding.h"
#include "blocks/roles.h"
#include "blocks/sites.h"
#include "model/trace.h"

#define OUTSIDE_MODULES "(outside any module)"
#define OUTSIDE_USER_CALLS "(no user frame)"
#define PHASE_OLDER "(before the history)"
#define OWNER_OPTIMIZER "(optimizer)"

/* Follows the module or the call that a block from the backward pass goes to. */
#define BACKWARD_SUFFIX " (backward)"

enum grouping {
    BY_DEFAULT = -1, /* none was chosen; grouping_settle picks one */
    BY_OP,           /* the innermost operator that is no mere allocation helper */
    BY_OUTER_OP,     /* the outermost operator */
    BY_PHASE,        /* the innermost annotation, or else forward or backward */
    BY_MODULE,       /* the class of the innermost module; in backward, of that of the forward operator */
    BY_FRAME,        /* the innermost Python call outside PyTorch, likewise; or else as BY_OP */
    BY_STACK, /* all frames but launches, outermost first, with ";" between them and steps unnumbered */
    BY_ROLE,
};

/* All that it takes to name the owners of a trace's blocks. It borrows the roles and the patterns. */
struct naming {
    enum grouping by; /* as grouping_settle gave it */
    struct frame_skips skips;
    const struct block_roles *roles;
};

/* The WANT_ flags with which a trace must be read for this grouping. */
unsigned grouping_wants(enum grouping by);

/* The grouping that the trace can serve for `by`, which is never BY_DEFAULT. Adds a finding if it is not the
 * one that was chosen, if the trace lacks what would make it useful, and for each pattern that skips nothing.
 */
enum grouping grouping_settle(const struct trace *trace, enum grouping by, struct frame_skips skips,
                              finding_list *findings);

/* The name of the owner of a block with those frames and that role. It may lie in `scratch`, which the caller
 * keeps and frees, and is then valid until that is used again; otherwise it lasts as long as the frames'
 * texts.
 */
struct slice grouping_owner(enum grouping by, struct frames frames, enum role role, struct buffer *scratch);

/* The names that BY_PHASE and BY_OP give, which last as long as the frames' texts. */
struct slice grouping_phase(struct frames frames);
struct slice grouping_operator_name(struct frames frames);

/* The one of the frames that BY_OP names, or NULL if there is no operator. */
const struct stack_frame *grouping_operator(struct frames frames);

/* PyTorch's own Python calls are many, and say nothing that the modules and operators do not. */
static inline bool grouping_is_worth_showing(const struct stack_frame *frame)
{
    return frame->kind != STACK_FRAME_INTERNAL && frame->kind != STACK_FRAME_SKIPPED;
}

/* The frame's name without what would tell one step or one build from the next. */
struct slice grouping_lasting_name(const struct stack_frame *frame);

#endif
