/* first_step.h - how much higher the next step will peak, where a trace is a first step alone.
 *
 * The next step repeats the passes beside the state that the optimizer made after them, and beside the
 * workspaces that they took on the way. The gradients are there too until zero_grad drops them, and all the
 * time if it only sets them to 0. An output that the program still holds stays until the call that made it
 * has returned again. Memory follows the times that the level rises above all before. Sizes are bytes. */
#ifndef TRACEPEAK_BLOCKS_FIRST_STEP_H
#define TRACEPEAK_BLOCKS_FIRST_STEP_H

#include "blocks/lasting.h"
#include "blocks/progress.h"

struct high_level {
    int64_t time;
    int64_t level;
    uint64_t serial; /* of the block that set it */
};

/* One device. Empty when zeroed. */
struct first_step {
    int64_t peak;
    int64_t state;          /* what the optimizer's steps leave behind */
    bool has_begun;         /* its first forward pass has; the set-up before that does not come again */
    int64_t late_peak;      /* from the optimizer's start on */
    struct map older_freed; /* its keys are the sizes of the blocks from before the trace that were freed */
    /* Each level before the optimizer that is the highest so far. No other can set the next step's peak. */
    ARRAY(struct high_level) highs;
};

/* Takes each allocation and free. It does nothing unless optimizer_steps_may_be_first. */
void first_step_add(struct first_step *step, const struct loop_progress *progress,
                    const struct block_event *event, const struct event_place *place);

/* A gradient that the optimizer frees will be back in the next step. */
static inline void first_step_drop_gradient(struct first_step *step, int64_t size)
{
    step->state += size;
}

/* Returns 0 for any other trace. The passes must have been walked to their end, and the roles be settled. */
int64_t first_step_predict(struct first_step *step, const struct loop_progress *progress,
                           const struct lasting *lasting);

void first_step_free(struct first_step *step);

#endif
