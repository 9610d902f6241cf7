#include "blocks/first_step.h"

#include "base/order.h"

#include <stdlib.h>

/* Whether a higher level makes the last high needless. It does within the set-up or a first call of the
 * model, unless zero_grad lies between them. */
static bool replaces_last_high(const struct first_step *step, const struct loop_progress *progress,
                               const struct event_place *place)
{
    if (place->time.passes > 0 || ARRAY_LAST(step->highs).time < progress->passes.last_zeroing.to)
        return false;
    const struct forward_pass *call = progress_forward_pass(progress);
    return !call || (place->in_forward && ARRAY_LAST(step->highs).time >= call->from);
}

void first_step_add(struct first_step *step, const struct loop_progress *progress,
                    const struct block_event *event, const struct event_place *place)
{
    const struct optimizer_steps *optimizer = &progress->passes.optimizer;
    if (!optimizer->may_be_first)
        return;
    if (place->in_forward && !place->in_backward && !step->has_begun) {
        step->has_begun = true;
        step->highs.count = 0;
    }
    if (event->bytes < 0 && event->death == DEATH_UNSEEN)
        map_put(&step->older_freed, (uint64_t)-event->bytes, 0);

    int64_t passes_end =
        optimizer->list.count > 0 ? optimizer->list.items[0].range.from : optimizer->backward_end;
    if (event->time >= passes_end) {
        step->late_peak = MAXIMUM(step->late_peak, event->highest);
    } else if (step->highs.count == 0 || event->highest > ARRAY_LAST(step->highs).level) {
        if (step->highs.count > 0 && replaces_last_high(step, progress, place))
            step->highs.count--;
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

/* Whether the program still holds the block as a result of the first forward pass, or of what followed the
 * last backward pass. One that is freed after the step may have been a local of the step's function. Where
 * the step frees an older one like it, its levels have that already. */
static bool is_held_output(const struct first_step *step, const struct lasting *lasting,
                           const struct lasting_block *block)
{
    if (block->is_freed || block->is_interrupted || block->birth.time == BEFORE_THE_HISTORY ||
        map_get(&step->older_freed, (uint64_t)bytes_of(block)) != MAP_NONE)
        return false;
    if (block->follows_forward)
        return block->birth.passes == 0 &&
               (block->role == ROLE_FORWARD_TEMPORARIES || block->role == ROLE_ACTIVATIONS);
    return block->part == PART_FORWARD && block->birth.passes == lasting->passes.count &&
           block->role != ROLE_OPTIMIZER_STATE && !block->is_replacement;
}

/* Whether a pass has made the block for good, as it does a library's workspace. */
static bool is_made_once(const struct lasting_block *block)
{
    return (block->role == ROLE_PERSISTENT || block->role == ROLE_WEIGHTS) && !block->is_freed &&
           (block->follows_forward || block->part == PART_BACKWARD);
}

/* When the next step replaces that output, on the clock of the first. */
static int64_t time_of_replacement(const struct forward_passes *calls, const struct lasting_block *output)
{
    size_t begun = forward_passes_begun(calls, output->birth.time);
    return MAXIMUM(output->birth.time + 1, begun > 0 ? calls->list.items[begun - 1].to : INT64_MIN);
}

int64_t first_step_predict(struct first_step *step, const struct loop_progress *progress,
                           const struct lasting *lasting)
{
    const struct passes *passes = &progress->passes;
    if (step->highs.count == 0)
        return 0;
    /* Where no optimizer is marked, its state is new if no backward pass has run beside it. */
    bool is_marked = passes->optimizer.list.count > 0;
    int64_t state = step->state;
    int64_t gradients = 0;
    int64_t made_once = 0;
    int64_t held = 0;
    int64_t held_late = 0; /* also while the optimizer works */
    ARRAY_EACH (block, lasting->blocks) {
        bool is_new_state = block->role == ROLE_OPTIMIZER_STATE &&
                            block->birth.passes == lasting->passes.count && !block->is_replacement;
        if (!is_marked && is_new_state)
            state += bytes_of(block);
        if (is_carried_over(passes, block))
            gradients += bytes_of(block);
        if (is_made_once(block))
            made_once += bytes_of(block);
        if (block->birth.time == BEFORE_THE_HISTORY && block->is_freed)
            map_put(&step->older_freed, (uint64_t)bytes_of(block), 0);
        /* Without a marked optimizer, several passes may as well be several steps. */
        if ((!is_marked && lasting->passes.count > 1) || !is_held_output(step, lasting, block))
            continue;
        held += bytes_of(block);
        if (block->birth.steps > 0)
            held_late += bytes_of(block);
    }

    bool are_only_zeroed = passes_keep_gradients(passes);
    int64_t next_peak = step->late_peak + held_late;
    const struct lasting_block *block = lasting->blocks.items;
    const struct lasting_block *output = lasting->blocks.items;
    const struct lasting_block *kept = lasting->blocks.items;
    int64_t unmade = gradients; /* those that the first step had still to make */
    ARRAY_EACH (high, step->highs) {
        for (; unmade > 0 && block->serial < high->serial; block++)
            if (is_carried_over(passes, block))
                unmade -= bytes_of(block);
        for (; made_once > 0 && kept->serial <= high->serial; kept++)
            if (is_made_once(kept))
                made_once -= bytes_of(kept);
        for (; held > 0 && time_of_replacement(progress->forward, output) <= high->time; output++)
            if (is_held_output(step, lasting, output))
                held -= bytes_of(output);
        bool has_gradients = are_only_zeroed || high->time < passes->last_zeroing.from;
        next_peak = MAXIMUM(next_peak, high->level + state + made_once + held + (has_gradients ? unmade : 0));
    }
    return MAXIMUM(0, next_peak - step->peak);
}

void first_step_free(struct first_step *step)
{
    free(step->highs.items);
    map_free(&step->older_freed);
}
