/* moment.h - who allocated what is live on each device at one moment, such as its peak.
 * One replay, which ends at the last of those moments. Sizes are bytes, and times are nanoseconds since time
 * zero. */
#ifndef TRACEPEAK_MEMORY_MOMENT_H
#define TRACEPEAK_MEMORY_MOMENT_H

#include "blocks/log.h"
#include "blocks/owners.h"
#include "blocks/replay.h"
#include "memory/layout.h"
#include "memory/summary.h"
#include "model/window.h"

#include <stdbool.h>
#include <stdint.h>

enum moment_kind {
    AT_PEAK,    /* just after the event that first reached the window's peak */
    AT_END,     /* after the window's last event */
    AT_FAILURE, /* at the window's first request that ran out of memory */
    AT_TIME,    /* after every event up to and at a given time */
};

struct moment {
    enum moment_kind kind;
    int64_t time; /* for AT_TIME: nanoseconds since time zero */
};

/* The numbers of frames' names, outermost first. */
typedef ARRAY(uint32_t) name_stack;

struct moment_request {
    struct moment at;
    enum grouping by; /* as grouping_settle gave it */
    bool list_blocks; /* whether each block is wanted, besides the sums */
    bool list_pieces; /* likewise for the layout, if the trace has it */
    /* This is NULL for all blocks. Otherwise it lists the log's first few steps, or any one span if the log
     * has none. Only blocks allocated inside one of those then count, the owners do not add up to the level,
     * and the stack is the longest that more than half of their bytes share. */
    const record_list *allocated_in;
    replay_edit *edit; /* NULL for the run as it was */
    void *context;     /* for `edit` */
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

/* What checkpointing the best repeated class of modules would do; see remedies.h. */
struct checkpoint_remedy {
    char *module_class; /* NULL if none was tried */
    int64_t peak;
    int64_t saving;
};

/* How a replay with expandable segments fares at a failed request. */
enum expanding { EXPANDING_UNTRIED, EXPANDING_HELPS, EXPANDING_FAILS };

/* One device. Empty when zeroed. It borrows nothing from the trace. */
struct explanation {
    int64_t time;
    int64_t cycle; /* its number; UNKNOWN unless the run has several */
    int64_t level;
    int64_t next_step_adds; /* to the peak, as in struct run_roles; explain_replay sets it */

    /* All are ranked, and add up to the level with the rows OWNER_OLDER and OWNER_UNACCOUNTED. */
    struct owners owners;
    struct owners roles;
    struct owners operators; /* the same under BY_OP, to set beside a run that has no Python frames */
    struct owners phases;    /* and under BY_PHASE, for one that has no operators */

    ARRAY(struct listed_block) blocks; /* largest first, then oldest first */
    struct names texts;
    struct heap_layout layout;

    /* The event that set the peak, or the request that failed, on the trace's clock. Its bytes are 0 if there
     * is none, and then `phase` is NAME_NONE and `stack` is empty. */
    struct record cause;
    name_stack stack;    /* in `texts`, without PyTorch's own Python calls and those that are skipped */
    int64_t stack_bytes; /* with `allocated_in`: those that share it */
    uint32_t phase;      /* in `texts` */

    struct checkpoint_remedy checkpoint;
    enum expanding expanding;

    bool found;     /* false if the device has no such moment, and so no time, level or owners */
    bool addressed; /* whether the blocks' addresses are known */
};

/* Overwrites one of `explanations` for each device of the summary, which must be of the log's trace and this
 * window. Free each with explanation_free. */
void moment_explain(struct block_log *log, struct window window, const struct summary *summary,
                    const struct moment_request *request, struct explanation *explanations);

bool explanation_has_activations(const struct explanation *explanation);

/* Leaves the explanation empty. */
void explanation_free(struct explanation *explanation);

#endif
