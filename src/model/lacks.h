/* lacks.h - what a run can be seen not to know, though its file was read whole.
 * Commands warn of these, exports and saved summaries remember them, and gate/unknowns.h says which limits
 * each one keeps from passing. A set of them is an `unsigned`. */
#ifndef TRACEPEAK_MODEL_LACKS_H
#define TRACEPEAK_MODEL_LACKS_H

#include "base/buffer.h"
#include "base/finding.h"

enum lack {
    LACK_HISTORY = 1 << 0,         /* it gives the level of one moment */
    LACK_START = 1 << 1,           /* its first events were dropped */
    LACK_END = 1 << 2,             /* it may have been cut between two events */
    LACK_GPU_MEMORY = 1 << 3,      /* it has work on a GPU, but no memory events there */
    LACK_GPU_TOTALS = 1 << 4,      /* a GPU's levels are sums from 0 */
    LACK_CPU_TOTALS = 1 << 5,      /* likewise, in a run without a GPU */
    LACK_WEIGHTS = 1 << 6,         /* a model ran on the CPU, and was built before the recording */
    LACK_SIGN_OF_WEIGHTS = 1 << 7, /* nothing shows whether it was */
    LACK_STEP_TIMES = 1 << 8,      /* its steps cannot be placed among its events */
    LACK_UNIQUE_STEP = 1 << 9,     /* several steps have the number that --step names */
    LACK_REST = 1 << 10,           /* it is the export of a window */
    LACK_FINISH = 1 << 11,         /* `record` did not get all the steps, or all threads that ran a model */
};

/* Only a gate and an export look for these, since that takes a pass over the blocks. */
#define LACKS_OF_WEIGHTS ((unsigned)(LACK_WEIGHTS | LACK_SIGN_OF_WEIGHTS))

/* Appends a finding with the cause and the remedy of each lack, and "SUBJECT: " before it unless `subject` is
 * NULL. */
void lacks_describe(unsigned lacks, enum severity severity, const char *subject, finding_list *findings);

/* Appends the set as files store it: "start, gpu memory". */
void lacks_write(unsigned lacks, struct buffer *out);

/* Reads a set that lacks_write wrote, and passes over words that it does not know. */
unsigned lacks_parse(struct slice text);

#endif
