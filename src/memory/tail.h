/* tail.h - whether memory grows after the last optimizer's step, as it does in a validation loop that keeps
 * each batch's graph. Steps that the optimizer implies do not cover that part of a run.
 *
 * Nothing marks the batches there, so the tail is cut into passes: each has as many allocations as a step
 * makes before its backward pass. The tail grows if the lowest level of a pass mostly rises from one to the
 * next, and by 1 MiB in all. Healthy tails differ:
 *
 *     validation under no_grad             each pass comes back to the same level
 *     one forward pass, part of a step     there are too few passes
 *     a copy of the weights                it frees nothing on its way, so it is no pass
 *
 * It costs one sweep over the memory events, and memory for each step and pass. */
#ifndef TRACEPEAK_MEMORY_TAIL_H
#define TRACEPEAK_MEMORY_TAIL_H

#include "memory/summary.h"
#include "model/trace.h"

#include <stdint.h>

/* One device's. All is 0 unless it grows. */
struct tail {
    int64_t rate;  /* bytes a pass */
    int64_t bytes; /* from the last step's end to the end of the last pass that rose */
    int64_t time;  /* of the latter, on the trace's clock */
};

/* Returns the tail of each of the summary's devices, which the caller frees. It lasts from the end of
 * `steps`, of which there must be some, up to and at `until`. The trace must have been read with WANT_LOOP.
 */
struct tail *tail_measure(struct trace *trace, const struct summary *summary, const record_list *steps,
                          int64_t until);

#endif
