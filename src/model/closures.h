/* closures.h - when an optimizer's step runs its closure, which has the forward and the backward pass.
 * Lightning trains every model so.
 *
 *     Optimizer.step   |--------------------------------------|
 *     nodes                              |---| |---| |---|
 *     closure          |---------------------------------|
 *
 * Nothing marks a closure, so it lasts from the start of the step to the end of the last node within that.
 * This needs only the loop spans, which a snapshot and a small export have too.
 *
 * One sweep over those. Memory follows the number of the optimizers' steps. */
#ifndef TRACEPEAK_MODEL_CLOSURES_H
#define TRACEPEAK_MODEL_CLOSURES_H

#include "model/trace.h"

struct closure {
    int64_t from;
    int64_t to; /* excluded; it equals `from` in a step without a closure */
};

/* It has one for each step, in order. */
typedef ARRAY(struct closure) closure_list;

/* The trace must have been read with WANT_LOOP. The caller frees the items. */
closure_list closures_find(struct trace *trace);

/* When the closure ends in the step that starts at that time. Without a closure, that is its start. */
int64_t closures_end(const closure_list *closures, int64_t step_start);

#endif
