/* passes.h - when a run was in a backward pass, and when in its optimizer's step, on whichever thread.
 * It reads only the trace's loop spans. Memory follows the number of the optimizer's steps. */
#ifndef TRACEPEAK_BLOCKS_PASSES_H
#define TRACEPEAK_BLOCKS_PASSES_H

#include "base/alloc.h"
#include "model/time_range.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

/* Where in the training loop an event lies. */
struct loop_place {
    bool in_backward;
    uint32_t optimizer_step; /* the number of the one that it lies in, from 1; 0 for none */
};

/* Callers may read the first four members. */
struct passes {
    bool has_backward;
    int64_t last_finish;  /* the end of the last optimizer's step, or without any of the last backward pass */
    int64_t backward_end; /* of the last backward pass */
    bool is_first_step;   /* an optimizer steps, but only after that, so no pass has run beside its state */

    ARRAY(struct time_range) optimizer_steps;
    size_t steps_ended;
    struct cursor *cursor;
    const struct record *next; /* NULL at the end */
    int64_t backward_until;
};

/* The trace must have been read with WANT_PHASES and WANT_BACKWARD, and must outlive the walk.
 * Where the model runs inside the optimizer's step, as a closure does, only what follows its backward pass
 * counts as that step. */
void passes_open(struct passes *passes, struct trace *trace);

/* Times must not fall from one call to the next. */
struct loop_place passes_at(struct passes *passes, int64_t time);

void passes_close(struct passes *passes);

#endif
