/* explain.h - what is live on each device at one moment, and who allocated it.
 * One sweep over the memory events finds the live blocks; one over the spans names the owners of just
 * those. Empty when zeroed. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_OWNERS_EXPLAIN_H
#define TRACEPEAK_ANALYSIS_MEMORY_OWNERS_EXPLAIN_H

#include "analysis/memory/owners/owners.h"
#include "analysis/memory/owners/stacks.h"
#include "analysis/memory/summary.h"

enum moment_kind { AT_PEAK, AT_END, AT_FAILURE, AT_TIME };

struct moment {
    enum moment_kind kind;
    int64_t time; /* since time zero */
};

struct explain_request {
    struct moment at;
    enum grouping by;
    bool list_blocks;
    /* If given, only blocks allocated inside one of these, which are ordered by start, are counted. */
    const record_list *allocated_in;
};

/* The texts are numbers in the explanation's `texts`. */
struct listed_block {
    int64_t size, time;
    uint64_t address;
    uint32_t owner, op, shapes; /* `shapes` may be NAME_NONE */
};

struct explanation {
    bool found; /* false if the device has no such moment */
    bool addressed;
    int64_t time, level;
    struct owners owners;
    struct owners operators;           /* the same by operator, to set beside a run that has no frames */
    ARRAY(struct listed_block) blocks; /* largest first */
    struct names texts;

    /* The allocation that set the peak, or the request that failed. Its size is 0 if there is none. */
    struct record cause;
    uint32_t phase;
    ARRAY(uint32_t) stack; /* outermost first, without PyTorch's own frames */
};

/* Fills one explanation for each device of the summary. */
void explain_devices(struct trace *trace, struct window window, const struct summary *summary,
                     const struct explain_request *request, struct explanation *explanations,
                     finding_list *notes);
void explain_free(struct explanation *explanation);

#endif
