/* passes.h - when a run was in a backward pass, and when in its optimizer's step, on whichever thread.
 * It reads only the trace's loop spans. Memory follows the number of the optimizer's steps. */
#ifndef TRACEPEAK_BLOCKS_PASSES_H
#define TRACEPEAK_BLOCKS_PASSES_H

#include "base/map.h"
#include "model/optimizer_steps.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

/* Where in the training loop a time lies. */
struct loop_place {
    bool in_backward;
    bool gathers_weights;
    bool in_ddp_forward;
    enum purpose purpose;
    /* The last backward pass ended with a callback, and the optimizer's step is still to come. */
    bool follows_callback;
    const struct time_range *optimizer_step; /* the one that it lies in, or NULL */
    /* The start of that step's span, or of one whose closure it lies in; else LATEST_TIME. */
    int64_t optimizer_start;
    uint32_t loop_steps; /* how many the optimizers have ended */
};

struct frame_with_purpose {
    int64_t end;
    enum purpose purpose;
};

/* Callers may read the first four members. */
struct passes {
    const struct trace *trace;
    struct optimizer_steps optimizer;
    struct time_range last_zeroing; /* the latest zero_grad so far; before all times if there was none */
    int64_t backward_until;         /* the end of the latest backward pass so far; likewise */

    struct cursor *cursor;
    const struct record *next; /* NULL at the end */
    int64_t gathering_until;
    int64_t ddp_forward_until;
    ARRAY(struct frame_with_purpose) frames; /* those that are running, the innermost last */
    struct map workspaces; /* its keys are the addresses of those allocated at `workspace_time` */
    int64_t workspace_time;
    bool ends_with_callback;
    bool is_told_to_keep_gradients;
    size_t optimizer_steps_ended;
    uint32_t loop_steps;
};

/* The trace must have been read with WANT_LOOP, and must outlive the walk. */
void passes_open(struct passes *passes, struct trace *trace);

/* Times must not fall from one call to the next. */
struct loop_place passes_at(struct passes *passes, int64_t time);

/* Whether a workspace is allocated at that address and time. The time is the one last given to passes_at. */
bool passes_is_workspace(const struct passes *passes, int64_t time, uint64_t address);

/* Whether the gradients that outlive the latest zero_grad will stay through the next step. They do if it came
 * after the backward pass, or if a recording says that it only sets them to 0. */
bool passes_keep_gradients(const struct passes *passes);

void passes_close(struct passes *passes);

#endif
