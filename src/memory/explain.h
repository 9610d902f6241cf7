/* explain.h - who allocated what is live on each device at one moment.
 * One pass over the memory events finds the live blocks; one over the spans names the owners of just those.
 * Sizes are bytes, and times are nanoseconds since time zero. */
#ifndef TRACEPEAK_MEMORY_EXPLAIN_H
#define TRACEPEAK_MEMORY_EXPLAIN_H

#include "base/alloc.h"
#include "base/finding.h"
#include "base/names.h"
#include "blocks/common_stack.h"
#include "blocks/grouping.h"
#include "blocks/owners.h"
#include "memory/layout.h"
#include "memory/moment.h"
#include "memory/summary.h"
#include "model/trace.h"
#include "model/window.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

struct explain_request {
    struct moment at;
    struct naming naming;
    bool list_blocks; /* whether each block is wanted, besides the sums */
    bool list_pieces; /* likewise for the layout, if the trace has it */
    /* NULL, or spans on the trace's clock, ordered by start. Only blocks allocated inside one of them then
     * count, the owners do not add up to the level, and the stack is the one that most of their bytes share.
     */
    const record_list *allocated_in;
};

/* The texts are numbers in the explanation's `texts`. */
struct listed_block {
    int64_t size;
    int64_t time; /* of its allocation; UNKNOWN if that was before the history */
    uint64_t address;
    uint32_t owner;
    uint32_t op;     /* its owner under BY_OP */
    uint32_t shapes; /* of that operator's inputs, or NAME_NONE */
};

/* One device. Empty when zeroed. It borrows nothing from the trace. */
struct explanation {
    int64_t time;
    int64_t cycle; /* its number; UNKNOWN unless the run has several */
    int64_t level;

    /* All are ranked, and add up to the level with the rows OWNER_OLDER and OWNER_UNACCOUNTED. */
    struct owners owners;
    struct owners roles;
    struct owners operators; /* the same under BY_OP, to set beside a run that has no Python frames */
    struct owners phases;    /* and under BY_PHASE, for one that has no operators */

    ARRAY(struct listed_block) blocks; /* largest first, then oldest first */
    struct names texts;
    struct heap_layout layout;
    int64_t unfinished; /* see roles_sum_unfinished */

    /* The event that set the peak, or the request that failed, on the trace's clock. Its bytes are 0 if there
     * is none, and then `phase` is NAME_NONE and `stack` is empty. */
    struct record cause;
    name_stack stack;    /* in `texts`, without PyTorch's own Python calls and those that are skipped */
    int64_t stack_bytes; /* with `allocated_in`: those that share it */
    uint32_t phase;      /* in `texts` */

    bool found;     /* false if the device has no such moment, and so no time, level or owners */
    bool addressed; /* whether the blocks' addresses are known */
};

/* Overwrites one of `explanations` for each device of the summary, which must be of this trace and window.
 * The trace must have been read with what grouping_wants asks for. Adds a warning if owners are only an
 * estimate. Free each with explain_free, and call trace_check before using them. */
void explain_devices(struct trace *trace, struct window window, const struct summary *summary,
                     const struct explain_request *request, struct explanation *explanations,
                     finding_list *findings);

/* Leaves the explanation empty. */
void explain_free(struct explanation *explanation);

/* Adds a warning if the owners of any of the summary's devices are only an estimate. */
void explain_warn_of_guesses(const struct trace *trace, const struct summary *summary,
                             finding_list *findings);

#endif
