#include "blocks/progress.h"

#include "model/levels.h"

void progress_open(struct loop_progress *progress, struct trace *trace, const struct forward_passes *forward)
{
    *progress = (struct loop_progress){.forward = forward};
    passes_open(&progress->passes, trace);
}

static struct loop_time loop_time_of(const struct loop_progress *progress,
                                     const struct device_progress *device, int64_t time,
                                     struct loop_place in_loop)
{
    struct loop_time result = {.time = time, .passes = (uint32_t)device->passes.count};
    result.steps = progress->passes.optimizer.loop_step_count > 0 ? in_loop.loop_steps : result.passes;
    return result;
}

/* Events of backward are one pass until something else is allocated, as each call of backward() first does.
 */
static void count_backward_passes(struct device_progress *device, const struct block_event *event,
                                  bool in_backward)
{
    if (!in_backward) {
        if (event->is_birth)
            device->is_in_pass = false;
        return;
    }
    if (!device->is_in_pass)
        *ARRAY_PUSH(device->passes) = (struct backward_pass){.first_activation = UINT64_MAX};
    device->is_in_pass = true;
    device->latest_of_backward = event->time;
    ARRAY_LAST(device->passes).pause_end = LATEST_TIME;
    ARRAY_LAST(device->passes).pause_end_serial = UINT64_MAX;
}

static bool follows_forward(const struct event_place *place, const struct event_place *before)
{
    if (place->in_backward)
        return false;
    if (place->in_forward)
        return true;
    bool starts_optimizer = place->optimizer_step && place->optimizer_step != before->optimizer_step;
    /* Older blocks come in no order. */
    return before->follows_forward && !starts_optimizer && place->time.steps == before->time.steps &&
           before->time.time != BEFORE_THE_HISTORY;
}

static struct event_place find_place(struct loop_progress *progress, struct device_progress *device,
                                     const struct block_event *event)
{
    struct loop_place in_loop = passes_at(&progress->passes, event->time);
    while (progress->forward_begun < progress->forward->list.count &&
           progress->forward->list.items[progress->forward_begun].from <= event->time)
        progress->forward_begun++;
    const struct forward_pass *forward = progress_forward_pass(progress);
    bool is_workspace =
        event->is_birth && passes_is_workspace(&progress->passes, event->time, event->address);
    struct event_place place = {
        .serial = event->serial,
        .purpose = is_workspace ? PURPOSE_WORKSPACE : in_loop.purpose,
        .in_backward = in_loop.in_backward,
        .in_forward = forward && event->time < forward->to,
        .gathers_weights = in_loop.gathers_weights,
        .optimizer_step = in_loop.optimizer_step,
        .optimizer_start = in_loop.optimizer_start,
    };
    bool in_optimizer = in_loop.optimizer_step != NULL;

    /* A stack tells better than a time: one device's backward pass may run while another's events do not, and
     * no span reaches back to the birth of an older block. */
    const struct trace *trace = progress->passes.trace;
    bool is_older = event->time == BEFORE_THE_HISTORY;
    if (trace->has.stacks) {
        const struct carried_stack *stack = &trace->stacks.list.items[event->stack];
        place.purpose = stack->purpose;
        place.in_backward = stack->in_backward;
        place.in_forward = stack->in_model;
        if (stack->in_optimizer && (is_older || stack->in_backward))
            in_optimizer = true;
    }
    if (!is_older)
        count_backward_passes(device, event, place.in_backward);
    place.time = loop_time_of(progress, device, event->time, in_loop);
    place.trails_callback = device->is_in_pass && in_loop.follows_callback;

    place.follows_forward = follows_forward(&place, &device->latest);
    /* Without frames, what shows is that DDP makes its buckets again before the model runs. */
    place.changes_buckets =
        place.purpose == PURPOSE_BUCKETS || (in_loop.in_ddp_forward && !place.follows_forward);

    /* L-BFGS works between the calls of its closure, and a closure's loss follows its forward pass. */
    bool is_between_closures =
        device->passes.count > 0 && device->latest_of_backward >= place.optimizer_start && !place.in_backward;
    if ((in_optimizer || is_between_closures) && !place.in_forward && !place.follows_forward)
        place.part = PART_OPTIMIZER;
    else if (place.in_backward)
        place.part = place.in_forward ? PART_RECOMPUTATION : PART_BACKWARD;
    return place;
}

void progress_add(struct loop_progress *progress, struct device_progress *device,
                  const struct block_event *event)
{
    struct event_place place = find_place(progress, device, event);
    if (place.follows_forward && device->passes.count > 0 &&
        ARRAY_LAST(device->passes).pause_end == LATEST_TIME) {
        ARRAY_LAST(device->passes).pause_end = event->time - 1;
        ARRAY_LAST(device->passes).pause_end_serial = event->serial;
    }

    /* A library that is refused a large workspace asks for a smaller one, and the pass goes on. */
    if (device->has_just_failed && event->is_birth && place.part == device->latest.part &&
        place.in_forward == device->latest.in_forward)
        device->is_interrupted = false;
    device->has_just_failed = event->kind == CHANGE_FAILED;
    if (device->has_just_failed) {
        device->interruption = place;
        device->is_interrupted = true;
    }
    device->latest = place;
    device->is_latest_birth = event->is_birth;
}

void progress_skip_to(struct loop_progress *progress, struct device_progress *device, int64_t time)
{
    const struct trace *trace = progress->passes.trace;
    device->latest.serial += device->is_latest_birth;
    device->is_latest_birth = false;
    bool is_cut = time == LATEST_TIME &&
                  (!trace_is_complete(trace) || (trace->lacks & (LACK_END | LACK_REST | LACK_FINISH)));
    bool may_be_in_pass = device->latest.part != PART_FORWARD || device->latest.follows_forward ||
                          progress->forward->list.count == 0;
    bool has_recovered = device->interruption.time.passes < device->passes.count;
    if (is_cut && may_be_in_pass && (!device->is_interrupted || has_recovered)) {
        device->interruption = device->latest;
        device->is_interrupted = true;
    }
    device->latest.time = loop_time_of(progress, device, time, passes_at(&progress->passes, time));
    device->latest.follows_forward = false;
}

void progress_drop_gradient(const struct loop_progress *progress, struct device_progress *device,
                            const struct lasting_block *gradient)
{
    if (gradient->birth.passes == 0)
        return;
    if (device->latest.time.time < progress->passes.optimizer.backward_end)
        device->passes.items[gradient->birth.passes - 1].gradients_dropped++;
    if (!device->latest.follows_forward) {
        ARRAY_LAST(device->passes).pause_end = device->latest.time.time;
        ARRAY_LAST(device->passes).pause_end_serial = device->latest.serial;
    }
}

bool progress_interrupts(const struct device_progress *device, const struct lasting_block *block)
{
    const struct event_place *place = &device->interruption;
    if (!device->is_interrupted || block->serial >= place->serial)
        return false;
    uint32_t passes = place->time.passes - block->birth.passes;
    if (block->part == PART_FORWARD)
        return passes == (place->in_backward ? 1 : 0);
    if (block->part == PART_OPTIMIZER)
        return passes == 0 && place->time.steps == block->birth.steps && place->part == PART_OPTIMIZER;
    return passes == 0 && place->in_backward;
}

void progress_close(struct loop_progress *progress)
{
    passes_close(&progress->passes);
}
