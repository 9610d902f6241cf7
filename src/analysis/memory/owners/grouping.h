/* grouping.h - the ways to name a block's owner from its frames, which --by chooses among.
 * Naming an owner looks at the frames and nothing else, and costs as much as the stack is deep. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_OWNERS_GROUPING_H
#define TRACEPEAK_ANALYSIS_MEMORY_OWNERS_GROUPING_H

#include "analysis/memory/owners/frames.h"
#include "base/buffer.h"
#include "base/finding.h"
#include "model/trace.h"

#define OUTSIDE_MODULES "(outside any module)"

enum grouping {
    BY_DEFAULT = -1, /* none was chosen; grouping_settle picks one */
    BY_OP,           /* the innermost operator that is no mere allocation helper */
    BY_OUTER_OP,     /* the outermost operator */
    BY_PHASE,        /* the innermost annotation, or else forward or backward */
    BY_MODULE,       /* the class of the innermost nn.Module */
    BY_FRAME,        /* the innermost Python call outside PyTorch, or else as BY_OP */
    BY_STACK,        /* all frames but launches, outermost first, with ";" between them */
};

/* The WANT_ flags with which a trace must be read for this grouping. */
unsigned grouping_wants(enum grouping by);

/* The grouping that the trace can serve for `by`, which is never BY_DEFAULT. Adds a finding if it is not the
 * one that was chosen, or if the trace lacks what would make it useful. */
enum grouping grouping_settle(const struct trace *trace, enum grouping by, finding_list *findings);

/* The name of the owner. It may lie in `scratch`, which the caller keeps and frees, and is then valid until
 * that is used again; otherwise it lasts as long as the frames' texts. */
struct slice grouping_owner(enum grouping by, struct frames frames, struct buffer *scratch);

/* The one of the frames that BY_OP names, or NULL if there is no operator. */
const struct stack_frame *grouping_operator(struct frames frames);

#endif
