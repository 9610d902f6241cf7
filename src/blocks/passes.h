/* passes.h - when a run was in a backward pass, and when in its optimizer's step, on whichever thread.
 * It reads only the trace's loop spans. Memory follows the number of the optimizer's steps. */
#ifndef TRACEPEAK_BLOCKS_PASSES_H
#define TRACEPEAK_BLOCKS_PASSES_H

#include "model/optimizer_steps.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

/* Where in the training loop a time lies. */
struct loop_place {
    bool in_backward;
    bool gathers_weights;
    bool follows_callback; /* the last backward pass ended with one, and the optimizer's step is still to come
                            */
    const struct time_range *optimizer_step; /* the one that it lies in, or NULL */
    int64_t
        optimizer_start; /* of the span of that step, or of one whose closure it lies in; else LATEST_TIME */
    uint32_t loop_steps; /* how many the optimizers have ended */
};

/* Callers may read the first three members. */
struct passes {
    const struct trace *trace;
    struct optimizer_steps optimizer;
    struct time_range last_zeroing; /* the latest zero_grad so far; before all times if there was none */

    struct cursor *cursor;
    const struct record *next; /* NULL at the end */
    int64_t backward_until;
    int64_t gathering_until;
    bool ends_with_callback;
    size_t optimizer_steps_ended;
    uint32_t loop_steps;
};

/* The trace must have been read with WANT_LOOP, and must outlive the walk. */
void passes_open(struct passes *passes, struct trace *trace);

/* Times must not fall from one call to the next. */
struct loop_place passes_at(struct passes *passes, int64_t time);

/* Whether the trace can be a first step alone: it has a backward pass, and no optimizer steps before the last
 * one ends. */
bool passes_may_be_first_step(const struct passes *passes);

void passes_close(struct passes *passes);

#endif
