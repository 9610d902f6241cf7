#include "blocks/roles.h"

#include "base/map.h"
#include "base/order.h"
#include "base/units.h"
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

/* One device's bytes, in a trace that is a first step alone. */
struct first_step {
    int64_t peak;
    int64_t peak_before_optimizer;
    int64_t state; /* what the optimizer's steps leave behind */
};

struct role_finder {
    const struct trace *trace;
    const struct pairing *pairing;
    struct passes passes;
    int64_t last_finish;            /* when the last whole step ended */
    int64_t unfinished;             /* persistent bytes that were allocated after that, and are live */
    struct first_step *first_steps; /* by the device's number; NULL unless the trace is a first step alone */

    /* These serve to look for a CPU's weights. */
    const struct device *unjudged_cpu; /* NULL once that is done, or if it is not followed */
    uint64_t first_activation;         /* the lowest serial of any */
    struct map backward_sizes;         /* its keys are those of the CPU's blocks from backward */
    enum weights weights;
};

/* The rule */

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

static struct loop_place place_of_event(struct role_finder *finder, const struct record *event)
{
    struct loop_place place = passes_at(&finder->passes, event->time);
    if (!finder->trace->has.stacks)
        return place;

    /* A stack tells better than a time: one device's backward pass may run while another's events do not. */
    const struct carried_stack *stack = &finder->trace->stacks.list.items[event->stack];
    place.in_backward = stack->in_backward;
    /* No span reaches back to the birth of an older block. */
    if (event->time == BEFORE_THE_HISTORY && stack->in_optimizer)
        place.optimizer_step = UINT32_MAX;
    return place;
}

/* The weights */

/* Weights come before the first activation, and outlast the last backward pass. Without one, they are among
 * the first quarter of the allocations, and outlast three quarters. They may be freed after that, as when
 * main() returns inside the profiler. Half of all events are taken for allocations. */
static bool is_time_to_look_for_weights(const struct role_finder *finder)
{
    const struct record *next = finder->pairing->levels.next;
    if (!next)
        return true;
    if (finder->passes.has_backward)
        return next->time >= finder->passes.backward_end;
    return finder->pairing->allocations > finder->unjudged_cpu->events / 2 * 3 / 4;
}

static enum weights look_for_weights(const struct role_finder *finder)
{
    const struct device *cpu = finder->unjudged_cpu;
    const open_block_list *blocks =
        pairing_slots(finder->pairing, (uint32_t)(cpu - finder->trace->devices.items));
    int64_t trainable = 0;
    struct map gradient_sizes = {0};
    ARRAY_EACH (block, *blocks) {
        if (block->size == 0 || block->role != ROLE_GRADIENTS)
            continue;
        trainable += block->size;
        map_put(&gradient_sizes, (uint64_t)block->size, 0);
    }

    /* The weights would be among the blocks that came early and are still live. */
    uint64_t first_late =
        finder->passes.has_backward ? finder->first_activation : finder->pairing->allocations / 3 + 1;
    int64_t lasting = 0;
    bool has_size_from_backward = false;
    bool has_size_of_gradient = false;
    ARRAY_EACH (block, *blocks) {
        if (block->size == 0 || block->role != ROLE_PERSISTENT || block->serial >= first_late)
            continue;
        lasting += block->size;
        if (map_get(&finder->backward_sizes, (uint64_t)block->size) != MAP_NONE)
            has_size_from_backward = true;
        if (map_get(&gradient_sizes, (uint64_t)block->size) != MAP_NONE)
            has_size_of_gradient = true;
    }
    map_free(&gradient_sizes);

    /* Backward makes a block of each weight's size, if only to add it to an older gradient. */
    if (finder->backward_sizes.count > 0 && !has_size_from_backward)
        return WEIGHTS_ABSENT;
    /* Without gradients, lasting memory may as well be the inputs, and only its absence says anything. */
    if (trainable == 0) {
        bool holds_little = device_baseline(cpu) + lasting < MIB;
        return holds_little && finder->trace->marks_operators ? WEIGHTS_ABSENT : WEIGHTS_UNCLEAR;
    }
    /* Each gradient is as large as its weight. Buckets and padding make the sums differ a little, and a large
     * input alone would reach the sum, but has none of the sizes. */
    enum { TOLERATED_PART = 10 };
    bool is_enough = lasting >= trainable - trainable / TOLERATED_PART;
    return is_enough && has_size_of_gradient ? WEIGHTS_PRESENT : WEIGHTS_ABSENT;
}

/* The pass */

struct role_finder *role_finder_open(struct trace *trace, const struct pairing *pairing,
                                     const bool *is_followed)
{
    struct role_finder *finder = alloc_zeroed(1, sizeof *finder);
    *finder = (struct role_finder){.trace = trace, .pairing = pairing, .first_activation = UINT64_MAX};
    passes_open(&finder->passes, trace);

    /* What a step keeps after its optimizer has run is a leak or a result, and no start of the next. */
    finder->last_finish = finder->passes.last_finish;
    if (trace->steps.count > 0 && finder->last_finish > ARRAY_LAST(trace->steps).time)
        finder->last_finish = MAXIMUM(finder->last_finish, ARRAY_LAST(trace->steps).span.end);

    if (finder->passes.is_first_step)
        finder->first_steps = alloc_zeroed(trace->devices.count, sizeof *finder->first_steps);
    const struct device *cpu = trace_find_cpu(trace);
    if (cpu && is_followed[cpu - trace->devices.items])
        finder->unjudged_cpu = cpu;
    return finder;
}

static void settle_roles(struct role_finder *finder, const struct paired_event *event,
                         struct loop_place place)
{
    struct open_block *died = event->died;
    if (died) {
        if (died->role == ROLE_PERSISTENT && died->birth >= finder->last_finish)
            finder->unfinished -= died->size;
        died->role = role_when_freed(died->role, died->optimizer_step, place);
        if (died->role == ROLE_ACTIVATIONS)
            finder->first_activation = MINIMUM(finder->first_activation, died->serial);
    }
    struct open_block *born = event->born;
    if (born) {
        born->optimizer_step = place.optimizer_step;
        born->role = role_if_never_freed(place);
        if (born->role == ROLE_PERSISTENT && born->birth >= finder->last_finish)
            finder->unfinished += born->size;
        if (place.in_backward && device_is_cpu(finder->trace->devices.items[event->change.event.device].key))
            map_put(&finder->backward_sizes, (uint64_t)born->size, 0);
    }
}

static void follow_first_step(struct role_finder *finder, const struct paired_event *event,
                              struct loop_place place)
{
    const struct change *change = &event->change;
    struct first_step *step = &finder->first_steps[change->event.device];
    step->peak = MAXIMUM(step->peak, MAXIMUM(change->before, change->after));
    if (change->event.time < finder->passes.optimizer_steps.items[0].from)
        step->peak_before_optimizer = step->peak;
    /* An optimizer that replaces its state frees the old one. Gradients that it frees will be back. */
    bool frees_gradient = event->died && event->died->role == ROLE_GRADIENTS;
    if (place.optimizer_step > 0 && !frees_gradient)
        step->state += change->event.memory.bytes;
}

void role_finder_add(struct role_finder *finder, const struct paired_event *event)
{
    if (event->born || event->change.kind == CHANGE_REAL) {
        struct loop_place place = place_of_event(finder, &event->change.event);
        settle_roles(finder, event, place);
        if (finder->first_steps && event->change.kind == CHANGE_REAL)
            follow_first_step(finder, event, place);
    }
    if (finder->unjudged_cpu && is_time_to_look_for_weights(finder)) {
        finder->weights = look_for_weights(finder);
        finder->unjudged_cpu = NULL;
    }
}

static bool seems_to_end_in_mid_step(const struct role_finder *finder, int64_t largest_rise)
{
    if (!trace_is_complete(finder->trace))
        return true;
    const struct passes *passes = &finder->passes;
    ARRAY_EACH (device, finder->trace->devices) {
        bool is_in_last_step =
            passes->optimizer_steps.count == 0 || device->first_failure.time >= passes->last_finish;
        if (device->has_failure && is_in_last_step)
            return true;
    }
    /* A loop that logs its results leaves a little after its last step too. */
    enum { NOTABLE_PART = 5 };
    return finder->unfinished > largest_rise / NOTABLE_PART;
}

struct run_roles role_finder_close(struct role_finder *finder, int64_t largest_rise)
{
    size_t device_count = finder->trace->devices.count;
    struct run_roles roles = {
        .has_backward = finder->passes.has_backward,
        .ends_in_mid_step = seems_to_end_in_mid_step(finder, largest_rise),
        .last_finish = finder->passes.optimizer_steps.count > 0 ? finder->last_finish : LATEST_TIME,
        .weights = finder->weights,
        .next_step_adds = alloc_zeroed(device_count, sizeof *roles.next_step_adds),
    };
    for (size_t i = 0; finder->first_steps && i < device_count; i++) {
        const struct first_step *step = &finder->first_steps[i];
        roles.next_step_adds[i] = MAXIMUM(0, step->peak_before_optimizer + step->state - step->peak);
    }
    free(finder->first_steps);
    map_free(&finder->backward_sizes);
    passes_close(&finder->passes);
    free(finder);
    return roles;
}

void roles_describe(const struct run_roles *roles, const struct trace *trace, finding_list *findings)
{
    if (trace->lacks & LACK_HISTORY) {
        findings_add(findings, SEVERITY_NOTE,
                     "no block is seen to be freed, so activations count as persistent");
    } else if (!roles->has_backward && (trace->lacks & LACK_START)) {
        findings_add(
            findings, SEVERITY_NOTE,
            "what is left of its history has no backward pass, so any activations count as persistent "
            "or as forward temporaries");
    } else if (!roles->has_backward) {
        findings_add(findings, SEVERITY_NOTE,
                     "it shows no backward pass, so roles cannot tell activations: what is freed counts as "
                     "forward temporaries, and the rest as persistent");
        if (!trace->has.operators && !trace->is_snapshot)
            findings_advise(findings, "if the run had one, record with ProfilerActivity.CPU, or make its "
                                      "export again with this version");
    } else if (roles->ends_in_mid_step) {
        findings_add(findings, SEVERITY_NOTE,
                     "it seems to end in mid-step, so that step's activations and temporaries count as "
                     "persistent or as gradients");
    }
}
