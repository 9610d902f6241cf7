#include "blocks/roles.h"

#include "base/order.h"
#include "blocks/passes.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[ROLE_COUNT] = {
    [ROLE_PERSISTENT] = "persistent",
    [ROLE_OPTIMIZER_STATE] = "optimizer state",
    [ROLE_GRADIENTS] = "gradients",
    [ROLE_ACTIVATIONS] = "activations",
    [ROLE_FORWARD_TEMPORARIES] = "forward temporaries",
    [ROLE_BACKWARD_TEMPORARIES] = "backward temporaries",
    [ROLE_OPTIMIZER_TEMPORARIES] = "optimizer temporaries",
};

const char *roles_name(enum role role)
{
    return names[role];
}

enum role roles_find(const char *name)
{
    for (size_t role = 0; role < ROLE_COUNT; role++)
        if (strcmp(names[role], name) == 0)
            return (enum role)role;
    return ROLE_COUNT;
}

/* One device's bytes. */
struct first_step {
    int64_t peak;
    int64_t peak_before_optimizer;
    int64_t state; /* what the optimizer's steps leave behind */
};

/* Each block's tag is the optimizer's step of its birth. */
struct role_sweep {
    struct block_roles *roles;
    struct passes passes;
    int64_t unfinished;             /* bytes that were allocated after the last step finished, and are live */
    int64_t last_finish;            /* when that was */
    uint64_t first_activation;      /* the lowest serial of any */
    struct map backward_sizes;      /* of the CPU's blocks */
    struct first_step *first_steps; /* by the device's number; NULL unless the trace is a first step alone */
};

static enum role role_if_never_freed(struct loop_place birth)
{
    if (birth.optimizer_step > 0)
        return ROLE_OPTIMIZER_STATE;
    return birth.in_backward ? ROLE_GRADIENTS : ROLE_PERSISTENT;
}

static enum role role_when_freed(enum role if_never_freed, uint32_t step_of_birth, struct loop_place death)
{
    if (if_never_freed == ROLE_OPTIMIZER_STATE)
        return death.optimizer_step == step_of_birth ? ROLE_OPTIMIZER_TEMPORARIES : ROLE_OPTIMIZER_STATE;
    if (if_never_freed == ROLE_GRADIENTS)
        return death.in_backward ? ROLE_BACKWARD_TEMPORARIES : ROLE_GRADIENTS;
    return death.in_backward ? ROLE_ACTIVATIONS : ROLE_FORWARD_TEMPORARIES;
}

static bool is_unfinished(const struct role_sweep *sweep, const struct block *block)
{
    return roles_of_block(sweep->roles, block) == ROLE_PERSISTENT && block->birth.time >= sweep->last_finish;
}

static int64_t find_last_finish(const struct trace *trace, const struct passes *passes)
{
    /* What a step keeps after its optimizer has run is a leak or a result, and no start of the next. */
    if (trace->steps.count > 0 && passes->last_finish > ARRAY_LAST(trace->steps).time)
        return MAXIMUM(passes->last_finish, ARRAY_LAST(trace->steps).span.end);
    return passes->last_finish;
}

static void take_death(struct role_sweep *sweep, const struct block *block, struct loop_place place)
{
    if (is_unfinished(sweep, block))
        sweep->unfinished -= block->size;
    enum role role = role_when_freed(roles_of_block(sweep->roles, block), block->tag, place);
    sweep->roles->by_serial[block->serial] = (uint8_t)role;
    if (role == ROLE_ACTIVATIONS)
        sweep->first_activation = MINIMUM(sweep->first_activation, block->serial);
}

static void take_birth(struct role_sweep *sweep, struct block *block, struct loop_place place)
{
    block->tag = place.optimizer_step;
    sweep->roles->by_serial[block->serial] = (uint8_t)role_if_never_freed(place);
    if (is_unfinished(sweep, block))
        sweep->unfinished += block->size;
}

static void follow_first_step(struct role_sweep *sweep, const struct lifetime_event *event,
                              struct loop_place place)
{
    const struct change *change = &event->change;
    struct first_step *step = &sweep->first_steps[change->event.device];
    step->peak = MAXIMUM(step->peak, MAXIMUM(change->before, change->after));
    if (change->event.time < sweep->passes.optimizer_steps.items[0].from)
        step->peak_before_optimizer = step->peak;
    /* An optimizer that replaces its state frees the old one. Gradients that it frees will be back. */
    bool frees_gradient = event->died && roles_of_block(sweep->roles, event->died) == ROLE_GRADIENTS;
    if (place.optimizer_step > 0 && !frees_gradient)
        step->state += change->event.memory.bytes;
}

/* Weights come before the first activation, and outlast the last backward pass. Without one, they are among
 * the first quarter of the allocations, and outlast three quarters. They may be freed after that, as when
 * main() returns inside the profiler. Half of all events are taken for allocations. */
static bool is_time_to_look_for_weights(const struct role_sweep *sweep, const struct lifetimes *lifetimes,
                                        const struct device *cpu)
{
    const struct record *next = lifetimes->levels.next;
    if (!next)
        return true;
    if (sweep->passes.has_backward)
        return next->time >= sweep->passes.backward_end;
    return lifetimes->allocations > cpu->events / 2 * 3 / 4;
}

static enum weights look_for_weights(const struct role_sweep *sweep, const struct lifetimes *lifetimes,
                                     uint32_t cpu)
{
    uint64_t first_late =
        sweep->passes.has_backward ? sweep->first_activation : lifetimes->allocations / 3 + 1;
    block_list lasting = {0};
    block_list gradients = {0};
    ARRAY_EACH (block, *lifetimes_slots(lifetimes, cpu)) {
        if (block->size == 0)
            continue;
        enum role role = roles_of_block(sweep->roles, block);
        if (role == ROLE_GRADIENTS)
            *ARRAY_PUSH(gradients) = *block;
        if (role == ROLE_PERSISTENT && block->serial < first_late)
            *ARRAY_PUSH(lasting) = *block;
    }
    enum weights weights = weights_judge(lifetimes->trace, &lasting, &gradients, &sweep->backward_sizes);
    free(lasting.items);
    free(gradients.items);
    return weights;
}

static bool fails_in_last_step(const struct trace *trace, const struct passes *passes)
{
    ARRAY_EACH (device, trace->devices) {
        if (!device->has_failure)
            continue;
        if (passes->optimizer_steps.count == 0 || device->first_failure.time >= passes->last_finish)
            return true;
    }
    return false;
}

static bool seems_to_end_in_mid_step(const struct trace *trace, const struct role_sweep *sweep,
                                     int64_t largest_rise)
{
    if (!trace_is_complete(trace) || fails_in_last_step(trace, &sweep->passes))
        return true;
    /* A loop that logs its results leaves a little after its last step too. */
    enum { NOTABLE_PART = 5 };
    return sweep->unfinished > largest_rise / NOTABLE_PART;
}

/* No span reaches back to such a birth, so its stack must tell. */
static struct loop_place place_of_older_block(const struct trace *trace, const struct block *block)
{
    const struct carried_stack *stack = &trace->stacks.list.items[block->birth.thread];
    return (struct loop_place){.in_backward = stack->in_backward,
                               .optimizer_step = stack->in_optimizer ? UINT32_MAX : 0};
}

/* A stack tells better than a time: one device's backward pass may run while another's events do not. */
static struct loop_place place_of_event(struct role_sweep *sweep, const struct trace *trace,
                                        const struct record *event)
{
    struct loop_place place = passes_at(&sweep->passes, event->time);
    if (trace->has.stacks)
        place.in_backward = trace->stacks.list.items[event->thread].in_backward;
    return place;
}

static void take_event(struct role_sweep *sweep, const struct trace *trace,
                       const struct lifetime_event *event)
{
    if (event->born && event->born->birth.time == BEFORE_THE_HISTORY) {
        take_birth(sweep, event->born, place_of_older_block(trace, event->born));
        return;
    }
    if (event->change.kind != CHANGE_REAL)
        return;
    struct loop_place place = place_of_event(sweep, trace, &event->change.event);
    if (event->died)
        take_death(sweep, event->died, place);
    if (event->born)
        take_birth(sweep, event->born, place);
    if (event->born && place.in_backward &&
        device_is_cpu(trace->devices.items[event->change.event.device].key))
        map_put(&sweep->backward_sizes, (uint64_t)event->born->size, 0);
    if (sweep->first_steps)
        follow_first_step(sweep, event, place);
}

static size_t count_events(const struct trace *trace)
{
    size_t count = trace->older.blocks.count;
    ARRAY_EACH (device, trace->devices)
        count += device->events;
    return count;
}

void roles_measure(struct trace *trace, const struct summary *summary, struct block_roles *roles)
{
    /* There are no more allocations than events, and pages that are never written take no memory. */
    *roles = (struct block_roles){.by_serial = alloc_zeroed(count_events(trace), sizeof *roles->by_serial)};
    struct role_sweep sweep = {.roles = roles, .first_activation = UINT64_MAX};
    passes_open(&sweep.passes, trace);
    sweep.last_finish = find_last_finish(trace, &sweep.passes);
    struct lifetimes lifetimes;
    lifetimes_open(&lifetimes, trace);
    int64_t largest_rise = 0;
    ARRAY_EACH (device, summary->devices) {
        lifetimes_follow(&lifetimes, device->number);
        largest_rise = MAXIMUM(largest_rise, summary_rise(device));
    }

    if (sweep.passes.is_first_step)
        sweep.first_steps = alloc_zeroed(trace->devices.count, sizeof *sweep.first_steps);
    const struct device_summary *unjudged_cpu = summary_find_slot(summary, SLOT_OF_CPU);

    struct lifetime_event event;
    while (lifetimes_step(&lifetimes, LATEST_TIME, &event)) {
        take_event(&sweep, trace, &event);
        if (unjudged_cpu &&
            is_time_to_look_for_weights(&sweep, &lifetimes, &trace->devices.items[unjudged_cpu->number])) {
            roles->weights = look_for_weights(&sweep, &lifetimes, unjudged_cpu->number);
            unjudged_cpu = NULL;
        }
    }
    roles->next_step_adds = alloc_zeroed(trace->devices.count, sizeof *roles->next_step_adds);
    for (size_t i = 0; sweep.first_steps && i < trace->devices.count; i++) {
        const struct first_step *step = &sweep.first_steps[i];
        roles->next_step_adds[i] = MAXIMUM(0, step->peak_before_optimizer + step->state - step->peak);
    }
    free(sweep.first_steps);
    map_free(&sweep.backward_sizes);
    roles->most_live_blocks = lifetimes.most_live;
    lifetimes_close(&lifetimes);

    roles->may_lack_backward = !trace->has.operators && !trace->has.stacks;
    roles->lacks_history = trace->lacks & LACK_HISTORY;
    roles->has_lost_start = trace->lacks & LACK_START;
    roles->has_backward = sweep.passes.has_backward;
    roles->ends_in_mid_step = seems_to_end_in_mid_step(trace, &sweep, largest_rise);
    roles->last_finish = sweep.passes.optimizer_steps.count > 0 ? sweep.last_finish : LATEST_TIME;
    passes_close(&sweep.passes);
}

int64_t roles_sum_unfinished(const struct block_roles *roles, const struct live_memory *live)
{
    if (!roles->ends_in_mid_step)
        return 0;
    int64_t bytes = 0;
    ARRAY_EACH (block, live->blocks)
        if (block->birth.time >= roles->last_finish && roles_of_block(roles, block) == ROLE_PERSISTENT)
            bytes += block->size;
    return bytes;
}

void roles_describe(const struct block_roles *roles, finding_list *findings)
{
    if (roles->lacks_history) {
        findings_add(findings, SEVERITY_NOTE,
                     "no block is seen to be freed, so activations count as persistent");
    } else if (!roles->has_backward && roles->has_lost_start) {
        findings_add(
            findings, SEVERITY_NOTE,
            "what is left of its history has no backward pass, so any activations count as persistent "
            "or as forward temporaries");
    } else if (!roles->has_backward) {
        findings_add(findings, SEVERITY_NOTE,
                     "it shows no backward pass, so roles cannot tell activations: what is freed counts as "
                     "forward temporaries, and the rest as persistent");
        if (roles->may_lack_backward)
            findings_advise(findings, "if the run had one, record with ProfilerActivity.CPU, or make its "
                                      "export again with this version");
    } else if (roles->ends_in_mid_step) {
        findings_add(findings, SEVERITY_NOTE,
                     "it seems to end in mid-step, so that step's activations and temporaries count as "
                     "persistent or as gradients");
    }
}

void roles_free(struct block_roles *roles)
{
    free(roles->by_serial);
    free(roles->next_step_adds);
    *roles = (struct block_roles){0};
}
