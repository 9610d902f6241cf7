#include "blocks/first_step.h"

#include "base/order.h"

#include <stdlib.h>

void first_step_add(struct first_step *step, const struct passes *passes, const struct block_event *event,
                    const struct event_place *place)
{
    if (!passes_may_be_first_step(passes))
        return;
    const struct optimizer_steps *optimizer = &passes->optimizer;
    int64_t passes_end =
        optimizer->list.count > 0 ? optimizer->list.items[0].range.from : optimizer->backward_end;
    if (event->highest > step->peak && event->time < passes_end) {
        /* Until the first gradient, the latest high will do for each side of zero_grad. */
        bool is_needless = step->highs.count > 0 && place->time.passes == 0 &&
                           ARRAY_LAST(step->highs).time >= passes->last_zeroing.to;
        step->highs.count -= is_needless;
        *ARRAY_PUSH(step->highs) =
            (struct high_level){.time = event->time, .level = event->highest, .serial = event->serial};
    }
    step->peak = MAXIMUM(step->peak, event->highest);
    /* An optimizer that replaces its state frees the old one. */
    if (place->part == PART_OPTIMIZER && event->time >= passes_end)
        step->state += event->bytes;
}

static int64_t bytes_of(const struct lasting_block *block)
{
    return block->size - block->rounding;
}

/* Whether the block is a gradient that will be there when the next step starts. */
static bool is_carried_over(const struct passes *passes, const struct lasting_block *block)
{
    int64_t trained = passes->optimizer.backward_end;
    if (passes->optimizer.list.count > 0)
        trained = ARRAY_LAST(passes->optimizer.list).range.to;
    return block->role == ROLE_GRADIENTS &&
           lasting_outlives(block, MAXIMUM(trained, passes->last_zeroing.to));
}

int64_t first_step_predict(const struct first_step *step, const struct passes *passes,
                           const struct lasting *lasting)
{
    /* Where no optimizer is marked, its state is new if no backward pass has run beside it. */
    bool is_marked = passes->optimizer.list.count > 0;
    int64_t state = step->state;
    int64_t gradients = 0;
    ARRAY_EACH (block, lasting->blocks) {
        bool is_new_state = block->role == ROLE_OPTIMIZER_STATE &&
                            block->birth.passes == lasting->passes.count && !block->is_replacement;
        if (!is_marked && is_new_state)
            state += bytes_of(block);
        if (is_carried_over(passes, block))
            gradients += bytes_of(block);
    }

    bool are_only_zeroed = passes->last_zeroing.from >= passes->optimizer.backward_end;
    int64_t next_peak = 0;
    const struct lasting_block *block = lasting->blocks.items;
    int64_t unmade = gradients; /* those that the first step had still to make */
    ARRAY_EACH (high, step->highs) {
        for (; unmade > 0 && block->serial < high->serial; block++)
            if (is_carried_over(passes, block))
                unmade -= bytes_of(block);
        bool has_gradients = are_only_zeroed || high->time < passes->last_zeroing.from;
        next_peak = MAXIMUM(next_peak, high->level + state + (has_gradients ? unmade : 0));
    }
    return MAXIMUM(0, next_peak - step->peak);
}

void first_step_free(struct first_step *step)
{
    free(step->highs.items);
}
