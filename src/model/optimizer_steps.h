/* optimizer_steps.h - when a run's optimizers worked, and the steps of the loop that follow from that.
 * One sweep over the loop spans. Memory follows the number of the optimizers' steps. */
#ifndef TRACEPEAK_MODEL_OPTIMIZER_STEPS_H
#define TRACEPEAK_MODEL_OPTIMIZER_STEPS_H

#include "model/time_range.h"
#include "model/trace.h"

struct optimizer_step {
    int64_t start; /* of its span */
    /* Where the model runs inside the step, as a closure does, this is only what follows its backward pass.
     */
    struct time_range range;
    /* Optimizers with no backward pass between them share a step of the loop, and one that runs in a hook of
     * the backward pass ends none. */
    bool ends_loop_step;
};

struct optimizer_steps {
    ARRAY(struct optimizer_step) list; /* in order, and none overlap; the caller frees the items */
    size_t loop_step_count;
    bool has_backward;
    int64_t backward_end; /* of the last backward pass */
    bool may_be_first;    /* the trace can be a first step alone */
};

/* The trace must have been read with WANT_LOOP. */
struct optimizer_steps optimizer_steps_find(struct trace *trace);

/* When the closure ends in the step whose span, or an inner optimizer's, starts at that time. Nothing marks a
 * closure, so it lasts to the end of the last backward pass in the step. Without one, the result is the
 * start. */
int64_t optimizer_steps_closure_end(const struct optimizer_steps *steps, int64_t start);

/* Gives a trace that has no steps one up to the end of each optimizer's, named by IMPLIED_STEP. */
void optimizer_steps_imply(struct trace *trace);

#endif
