#include "blocks/roles.h"

#include "base/order.h"
#include "base/units.h"
#include "blocks/inference.h"
#include "blocks/passes.h"
#include "blocks/training.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[ROLE_COUNT] = {
    [ROLE_PERSISTENT] = "persistent",
    [ROLE_OPTIMIZER_STATE] = "optimizer state",
    [ROLE_CACHE] = "cache",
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

void roles_describe(const struct run_roles *roles, const struct trace *trace, finding_list *findings)
{
    if (trace->lacks & LACK_HISTORY) {
        findings_add(findings, SEVERITY_NOTE,
                     "no block is seen to be freed, so roles come from the stacks alone");
    } else if (!roles->has_backward && !roles->has_forward) {
        findings_add(
            findings, SEVERITY_NOTE,
            "it shows no forward or backward pass, so what lasts counts as persistent, and the rest as "
            "forward temporaries");
        if (!trace->has.operators && !trace->is_snapshot)
            findings_advise(findings, "if the run had one, record with ProfilerActivity.CPU, or make its "
                                      "export again with this version");
    }
}

/* Where in the loop an event lies. */
struct event_place {
    struct loop_time time;
    enum loop_part part;
    bool in_backward; /* also in an optimizer that a hook steps */
    bool in_forward;
    bool gathers_weights;
    bool trails_callback;                    /* of the backward pass: nothing was allocated since */
    const struct time_range *optimizer_step; /* NULL if no span marks it */
};

/* A failed request, or the end of a trace that is cut. */
struct interruption {
    uint64_t serial; /* of the next block; 0 if there is no interruption */
    struct event_place place;
    int64_t call_start; /* in a run without backward, that of the model's latest call */
    bool is_last_event;
};

/* The bytes of a trace that is a first step alone. */
struct first_step {
    int64_t peak;
    int64_t peak_in_passes; /* until the backward pass has ended */
    int64_t state;          /* what the optimizer's steps leave behind */
};

/* A temporary from after a backward pass, in a run that marks no optimizer. */
struct pause_temporary {
    uint64_t serial;
    uint32_t pass; /* its place among the device's */
};

struct device_roles {
    /* Its blocks are also the live ones, and vacant places of size 0, until the finder is closed. */
    struct lasting lasting;
    ARRAY(uint32_t) places; /* of the live blocks, by slot; MAP_NONE for a vacant one */
    ARRAY(uint32_t) vacant_places;

    struct event_place last_place;
    uint64_t last_serial;      /* of the next block after its latest event */
    bool follows_forward;      /* as in struct lasting_block */
    bool is_in_pass;           /* no forward pass has allocated since the last event of backward */
    uint64_t last_of_backward; /* the serial of the latest block of PART_BACKWARD */
    struct interruption interruption;
    struct first_step first_step;
    ARRAY(struct pause_temporary) pause_temporaries;
    struct map backward_sizes; /* only of the CPU */
    bool rounds_sizes;
    bool is_cpu;
};

struct role_finder {
    const struct trace *trace;
    const struct forward_passes *forward;
    struct block_fate *fates;
    struct passes passes;
    struct device_roles *devices; /* by number */

    uint64_t serial;      /* of the next block */
    uint64_t quarter;     /* about a quarter of the run's allocations */
    size_t forward_begun; /* passes */
};

struct role_finder *role_finder_open(struct trace *trace, const struct forward_passes *forward,
                                     struct block_fate *fates)
{
    struct role_finder *finder = alloc_zeroed(1, sizeof *finder);
    *finder = (struct role_finder){
        .trace = trace,
        .forward = forward,
        .fates = fates,
        .devices = alloc_zeroed(trace->devices.count, sizeof *finder->devices),
    };
    passes_open(&finder->passes, trace);
    uint64_t events = 0;
    for (size_t i = 0; i < trace->devices.count; i++) {
        const struct device *device = &trace->devices.items[i];
        events += device->events;
        finder->devices[i].is_cpu = device_is_cpu(device->key);
        finder->devices[i].rounds_sizes = device_is_accelerator(device->key) && !trace->is_snapshot;
    }
    /* Half of all events are taken for allocations. */
    finder->quarter = events / 2 / 4;
    return finder;
}

/* Where events lie */

static const struct carried_stack *stack_of(const struct role_finder *finder, const struct block_event *event)
{
    return finder->trace->has.stacks ? &finder->trace->stacks.list.items[event->stack] : NULL;
}

/* NULL before the first. */
static const struct time_range *latest_forward_pass(const struct role_finder *finder)
{
    return finder->forward_begun > 0 ? &finder->forward->list.items[finder->forward_begun - 1] : NULL;
}

static struct loop_time loop_time_of(const struct role_finder *finder, const struct device_roles *device,
                                     int64_t time, struct loop_place in_loop)
{
    uint32_t passes = (uint32_t)device->lasting.passes.count;
    return (struct loop_time){.time = time,
                              .passes = passes,
                              .steps =
                                  finder->passes.optimizer.loop_step_count > 0 ? in_loop.loop_steps : passes};
}

/* Counts the device's backward passes, and notes where the latest ends. */
static void follow_backward(struct device_roles *device, const struct block_event *event, bool in_backward)
{
    if (!in_backward) {
        if (event->is_birth)
            device->is_in_pass = false;
        return;
    }
    if (!device->is_in_pass)
        *ARRAY_PUSH(device->lasting.passes) = (struct backward_pass){.first_activation = UINT64_MAX};
    device->is_in_pass = true;
    struct backward_pass *pass = &ARRAY_LAST(device->lasting.passes);
    pass->pause_end = LATEST_TIME;
    pass->pause_end_serial = UINT64_MAX;
}

static struct event_place find_place(struct role_finder *finder, const struct block_event *event)
{
    struct device_roles *device = &finder->devices[event->device];
    struct loop_place in_loop = passes_at(&finder->passes, event->time);
    while (finder->forward_begun < finder->forward->list.count &&
           finder->forward->list.items[finder->forward_begun].from <= event->time)
        finder->forward_begun++;
    const struct time_range *forward = latest_forward_pass(finder);
    struct event_place place = {
        .in_backward = in_loop.in_backward,
        .in_forward = forward && event->time < forward->to,
        .gathers_weights = in_loop.gathers_weights,
        .optimizer_step = in_loop.optimizer_step,
    };
    bool in_optimizer = in_loop.optimizer_step != NULL;

    /* A stack tells better than a time: one device's backward pass may run while another's events do not, and
     * no span reaches back to the birth of an older block. */
    const struct carried_stack *stack = stack_of(finder, event);
    bool is_older = event->time == BEFORE_THE_HISTORY;
    if (stack) {
        place.in_backward = stack->in_backward;
        place.in_forward = stack->in_model;
        in_optimizer = in_optimizer || (stack->in_optimizer && (is_older || stack->in_backward));
    }
    if (!is_older)
        follow_backward(device, event, place.in_backward);
    place.time = loop_time_of(finder, device, event->time, in_loop);
    place.trails_callback = device->is_in_pass && in_loop.follows_callback;

    if (in_optimizer && !place.in_forward)
        place.part = PART_OPTIMIZER;
    else if (place.in_backward)
        place.part = place.in_forward ? PART_RECOMPUTATION : PART_BACKWARD;
    return place;
}

/* The pause after a backward pass lasts until its last gradient is dropped, or else until a forward pass. */
static void end_pause(const struct role_finder *finder, struct device_roles *device, int64_t time)
{
    struct backward_pass *pass = &ARRAY_LAST(device->lasting.passes);
    pass->pause_end = time;
    pass->pause_end_serial = finder->serial;
}

static void follow_forward(const struct role_finder *finder, struct device_roles *device,
                           struct event_place place)
{
    const struct event_place *last = &device->last_place;
    bool starts_optimizer = place.optimizer_step && place.optimizer_step != last->optimizer_step;
    if (place.in_backward || starts_optimizer || place.time.steps != last->time.steps ||
        last->time.time == BEFORE_THE_HISTORY)
        device->follows_forward = false;
    if (place.in_backward || !place.in_forward)
        return;
    device->follows_forward = true;
    if (device->lasting.passes.count > 0 && ARRAY_LAST(device->lasting.passes).pause_end == LATEST_TIME)
        end_pause(finder, device, place.time.time - 1);
}

/* Interruptions */

static void interrupt(const struct role_finder *finder, struct device_roles *device, struct event_place place)
{
    const struct time_range *call = latest_forward_pass(finder);
    device->interruption = (struct interruption){
        .serial = finder->serial,
        .place = place,
        .call_start = call && !finder->passes.optimizer.has_backward ? call->from : BEFORE_THE_HISTORY,
        .is_last_event = true,
    };
}

/* A library that is refused a large workspace asks for a smaller one, and the pass goes on. */
static void forget_harmless_failure(struct device_roles *device, const struct block_event *event,
                                    struct event_place place)
{
    struct interruption *interruption = &device->interruption;
    if (interruption->is_last_event && event->is_birth && place.part == interruption->place.part &&
        place.in_forward == interruption->place.in_forward)
        interruption->serial = 0;
    interruption->is_last_event = false;
}

static bool is_interrupted(const struct interruption *interruption, const struct lasting_block *block)
{
    const struct event_place *place = &interruption->place;
    if (block->serial >= interruption->serial || block->birth.time < interruption->call_start)
        return false;
    uint32_t passes = place->time.passes - block->birth.passes;
    if (block->part == PART_FORWARD)
        return passes == (place->in_backward ? 1 : 0);
    if (block->part == PART_OPTIMIZER)
        return passes == 0 && place->time.steps == block->birth.steps &&
               (place->optimizer_step || block->follows_forward);
    return passes == 0 && place->in_backward;
}

/* Births and deaths */

/* A GPU's block of over 1 MiB may keep up to 1 MiB of slack, mostly to the end of a page of 2 MiB. */
static int64_t comparable_size(const struct device_roles *device, int64_t requested)
{
    if (!device->rounds_sizes || requested <= MIB)
        return requested;
    return (requested + 2 * MIB - 1) / (2 * MIB) * 2 * MIB;
}

static void add_block(struct role_finder *finder, const struct block_event *event, struct event_place place)
{
    struct device_roles *device = &finder->devices[event->device];
    uint32_t number = (uint32_t)device->lasting.blocks.count;
    if (device->vacant_places.count > 0) {
        number = ARRAY_LAST(device->vacant_places);
        device->vacant_places.count--;
    } else {
        (void)ARRAY_PUSH(device->lasting.blocks);
    }
    if (event->slot == device->places.count)
        (void)ARRAY_PUSH(device->places);
    device->places.items[event->slot] = number;

    struct lasting_block *block = &device->lasting.blocks.items[number];
    *block = (struct lasting_block){
        .serial = event->serial,
        .size = comparable_size(device, event->requested > 0 ? event->requested : event->bytes),
        .birth = place.time,
        .site = event->site,
        .part = (uint8_t)place.part,
        .role = ROLE_COUNT,
        .is_gathered = place.gathers_weights,
        .follows_forward = device->follows_forward,
    };
    const struct carried_stack *stack = stack_of(finder, event);
    if (stack && stack->makes_workspace)
        block->role = ROLE_PERSISTENT;
    else if (stack && stack->makes_state)
        block->role = ROLE_OPTIMIZER_STATE;
    if (place.part == PART_BACKWARD)
        device->last_of_backward = block->serial;
    if (place.in_backward && device->is_cpu)
        map_put(&device->backward_sizes, (uint64_t)block->size, 0);
}

/* Whether a block from outside the passes of training outlives something that could make it more than a
 * temporary. */
static bool outlives_its_pass(const struct role_finder *finder, const struct lasting_block *block)
{
    const struct optimizer_steps *optimizer = &finder->passes.optimizer;
    if (optimizer->has_backward) {
        /* An optimizer that is not marked may leave its last state to be freed on the way out. */
        bool may_be_state = optimizer->list.count == 0 && block->birth.time >= optimizer->backward_end &&
                            !block->follows_forward;
        return lasting_passes(block) > 0 || lasting_steps(block) > 0 || may_be_state;
    }
    const struct time_range *call = latest_forward_pass(finder);
    if (call &&
        (block->birth.time < call->from || (block->birth.time < call->to && block->death.time >= call->to)))
        return true;
    return block->is_set_up;
}

/* The role that the block's birth and death tell, or ROLE_COUNT if it is a lasting one. */
static enum role role_within_step(const struct role_finder *finder, const struct device_roles *device,
                                  const struct lasting_block *block, struct event_place death)
{
    switch ((enum loop_part)block->part) {
    case PART_FORWARD:
        if (death.in_backward)
            return block->is_gathered ? ROLE_FORWARD_TEMPORARIES : ROLE_ACTIVATIONS;
        return block->is_interrupted || outlives_its_pass(finder, block) ? ROLE_COUNT
                                                                         : ROLE_FORWARD_TEMPORARIES;
    case PART_OPTIMIZER: {
        bool is_same_step = death.optimizer_step
                                ? block->birth.time >= death.optimizer_step->from
                                : lasting_passes(block) == 0 && block->birth.time != BEFORE_THE_HISTORY;
        return death.part == PART_OPTIMIZER && is_same_step ? ROLE_OPTIMIZER_TEMPORARIES : ROLE_COUNT;
    }
    case PART_RECOMPUTATION:
        if (death.in_backward) {
            bool is_used_by_node = lasting_passes(block) > 0 || block->serial < device->last_of_backward;
            return is_used_by_node ? ROLE_ACTIVATIONS : ROLE_FORWARD_TEMPORARIES;
        }
        break;
    case PART_BACKWARD:
        /* An optimizer may have used it, and without one the steps are only the passes. */
        if (death.in_backward && (lasting_steps(block) == 0 || finder->passes.optimizer.loop_step_count == 0))
            return death.part == PART_OPTIMIZER ? ROLE_GRADIENTS : ROLE_BACKWARD_TEMPORARIES;
        /* A callback's variables are freed just after its span has ended. */
        if (death.trails_callback && lasting_passes(block) == 0)
            return ROLE_BACKWARD_TEMPORARIES;
        break;
    }
    /* Those of the first and the last pass are kept, to show the sizes of the model's tensors. */
    bool is_kept = block->birth.passes <= 1 || block->death.time >= finder->passes.optimizer.backward_end;
    return block->is_interrupted || is_kept ? ROLE_COUNT : ROLE_GRADIENTS;
}

/* Notes in the passes what the block's death says of them. */
static void note_death(const struct role_finder *finder, struct device_roles *device,
                       const struct lasting_block *block, struct event_place death)
{
    struct lasting *lasting = &device->lasting;
    if (block->part == PART_FORWARD && death.in_backward) {
        struct backward_pass *pass = &ARRAY_LAST(lasting->passes);
        pass->activations++;
        if (block->birth.time != BEFORE_THE_HISTORY)
            pass->first_activation = MINIMUM(pass->first_activation, block->serial);
    } else if (block->part == PART_BACKWARD && !death.in_backward && block->birth.passes > 0) {
        if (death.time.time < finder->passes.optimizer.backward_end)
            lasting->passes.items[block->birth.passes - 1].gradients_dropped++;
        if (!device->follows_forward)
            end_pause(finder, device, death.time.time);
    }
}

/* Takes the block out of the live ones. */
static struct lasting_block *end_block(const struct role_finder *finder, struct device_roles *device,
                                       uint32_t slot, struct loop_time death)
{
    struct lasting_block *block = &device->lasting.blocks.items[device->places.items[slot]];
    device->places.items[slot] = MAP_NONE;
    block->death = death;
    block->is_interrupted = is_interrupted(&device->interruption, block);
    uint64_t last_serial = block->is_interrupted ? device->interruption.serial : finder->serial;
    block->age = (uint32_t)MINIMUM(last_serial - block->serial, INT32_MAX);
    /* Weights come early and stay. Without a backward pass, nothing else may tell them. */
    if (!finder->passes.optimizer.has_backward && block->part == PART_FORWARD &&
        block->serial <= finder->quarter)
        block->is_set_up = finder->serial > 3 * finder->quarter;
    return block;
}

static void free_block(struct role_finder *finder, const struct block_event *event, struct event_place place)
{
    struct device_roles *device = &finder->devices[event->device];
    struct lasting_block *block = end_block(finder, device, event->slot, place.time);
    block->is_freed = true;
    /* A thread that was not profiled has freed it at some time, as gloo's do with what they reduce. */
    if (event->is_birth && block->part == PART_BACKWARD)
        block->is_interrupted = true;
    block->dies_in_optimizer = place.part == PART_OPTIMIZER;
    note_death(finder, device, block, place);

    enum role role = role_within_step(finder, device, block, place);
    finder->fates[block->serial] = (struct block_fate){.role = role, .death = event->death};
    /* Gradients that the optimizer frees will be back in the next step. */
    if (block->part == PART_BACKWARD && place.part == PART_OPTIMIZER && event->bytes < 0)
        device->first_step.state -= event->bytes;
    if (role == ROLE_COUNT)
        return;
    if (block->part == PART_FORWARD || block->part == PART_OPTIMIZER)
        lasting_note_short_life(&device->lasting, block, role);
    if (role == ROLE_FORWARD_TEMPORARIES && finder->passes.optimizer.list.count == 0 &&
        block->part == PART_FORWARD && block->birth.passes > 0 && !block->follows_forward)
        *ARRAY_PUSH(device->pause_temporaries) =
            (struct pause_temporary){.serial = block->serial, .pass = block->birth.passes - 1};
    block->size = 0;
    *ARRAY_PUSH(device->vacant_places) = (uint32_t)(block - device->lasting.blocks.items);
}

/* The trace ends, or a gap between its cycles starts. */
static void lose_sight_of_blocks(const struct role_finder *finder, struct device_roles *device,
                                 struct loop_time time)
{
    for (uint32_t slot = 0; slot < device->places.count; slot++)
        if (device->places.items[slot] != MAP_NONE)
            end_block(finder, device, slot, time);
    device->places.count = 0;
}

static void follow_first_step(const struct role_finder *finder, struct first_step *step,
                              const struct block_event *event, struct event_place place)
{
    step->peak = MAXIMUM(step->peak, event->highest);
    if (event->time < finder->passes.optimizer.backward_end)
        step->peak_in_passes = step->peak;
    /* An optimizer that replaces its state frees the old one. */
    if (place.part == PART_OPTIMIZER)
        step->state += event->bytes;
}

void role_finder_add(struct role_finder *finder, const struct block_event *event)
{
    struct device_roles *device = &finder->devices[event->device];
    finder->serial = event->serial;
    if (event->kind == CHANGE_RESTARTED) {
        struct loop_place in_loop = passes_at(&finder->passes, event->time);
        lose_sight_of_blocks(finder, device, loop_time_of(finder, device, event->time, in_loop));
        device->follows_forward = false;
        return;
    }
    struct event_place place = find_place(finder, event);
    follow_forward(finder, device, place);
    device->last_place = place;
    if (event->kind == CHANGE_FAILED) {
        interrupt(finder, device, place);
        return;
    }
    forget_harmless_failure(device, event, place);
    if (event->kind == CHANGE_REAL)
        follow_first_step(finder, &device->first_step, event, place);
    if (event->death != DEATH_UNSEEN)
        free_block(finder, event, place);
    if (event->is_birth) {
        add_block(finder, event, place);
        finder->serial++;
    }
    device->last_serial = finder->serial;
}

/* The end */

static int compare_serials(const void *a, const void *b)
{
    const struct lasting_block *first = a;
    const struct lasting_block *second = b;
    return ORDER(first->serial, second->serial);
}

static void list_lasting_blocks(struct lasting *lasting)
{
    size_t count = 0;
    ARRAY_EACH (block, lasting->blocks) {
        if (block->size == 0)
            continue;
        /* The loss of a closure is computed outside the model, and still inside the optimizer's step. */
        if (block->part == PART_OPTIMIZER && block->follows_forward &&
            (block->is_interrupted || !block->is_freed))
            block->part = PART_FORWARD;
        lasting->blocks.items[count] = *block;
        count++;
    }
    lasting->blocks.count = count;
    ARRAY_SORT(lasting->blocks, compare_serials);
}

static void give_temporary_to_optimizer(const struct role_finder *finder, const struct lasting *lasting,
                                        struct pause_temporary temporary)
{
    const struct backward_pass *pass = &lasting->passes.items[temporary.pass];
    bool is_of_next_step =
        pass != &ARRAY_LAST(lasting->passes) && temporary.serial >= pass[1].first_activation;
    if (temporary.serial < pass->pause_end_serial && !is_of_next_step)
        finder->fates[temporary.serial].role = ROLE_OPTIMIZER_TEMPORARIES;
}

static void give_pauses_to_optimizer(const struct role_finder *finder, struct device_roles *device)
{
    ARRAY_EACH (temporary, device->pause_temporaries)
        give_temporary_to_optimizer(finder, &device->lasting, *temporary);
    ARRAY_EACH (block, device->lasting.blocks) {
        if (block->birth.passes == 0)
            continue;
        if (block->role == ROLE_FORWARD_TEMPORARIES && lasting_passes(block) == 0 && block->is_freed)
            give_temporary_to_optimizer(
                finder, &device->lasting,
                (struct pause_temporary){.serial = block->serial, .pass = block->birth.passes - 1});
        if (block->role == ROLE_OPTIMIZER_STATE && !block->is_replacement)
            device->first_step.state += block->size;
    }
}

/* Returns what the blocks show of the weights. */
static enum weights settle_device(struct role_finder *finder, size_t number)
{
    const struct trace *trace = finder->trace;
    struct device_roles *device = &finder->devices[number];
    finder->serial = device->last_serial;
    finder->forward_begun = forward_passes_begun(finder->forward, device->last_place.time.time);
    bool is_cut = !trace_is_complete(trace) || (trace->lacks & (LACK_END | LACK_REST));
    bool may_be_in_pass =
        device->last_place.part != PART_FORWARD || device->follows_forward || finder->forward_begun == 0;
    if (is_cut && may_be_in_pass && device->interruption.serial == 0)
        interrupt(finder, device, device->last_place);
    lose_sight_of_blocks(finder, device,
                         loop_time_of(finder, device, LATEST_TIME, passes_at(&finder->passes, LATEST_TIME)));
    list_lasting_blocks(&device->lasting);

    struct training_findings findings = {.weights = WEIGHTS_UNCLEAR};
    if (finder->passes.optimizer.has_backward) {
        struct training_run run = {.optimizer = &finder->passes.optimizer,
                                   .backward_sizes = &device->backward_sizes,
                                   .older = &trace->older};
        findings = training_settle(&device->lasting, run);
    } else {
        if (device->is_cpu && forward_passes_are_named(trace))
            findings.weights = weights_find_without_backward(&device->lasting,
                                                             device_baseline(&trace->devices.items[number]));
        inference_settle(&device->lasting, finder->forward);
    }
    ARRAY_EACH (block, device->lasting.blocks)
        finder->fates[block->serial].role = (enum role)block->role;
    if (findings.has_unmarked_optimizer)
        give_pauses_to_optimizer(finder, device);
    return findings.weights;
}

struct run_roles role_finder_close(struct role_finder *finder, const bool *is_followed)
{
    size_t device_count = finder->trace->devices.count;
    struct run_roles roles = {
        .has_backward = finder->passes.optimizer.has_backward,
        .has_forward = finder->forward->list.count > 0,
        .next_step_adds = alloc_zeroed(device_count, sizeof *roles.next_step_adds),
    };
    for (size_t i = 0; i < device_count; i++) {
        if (!is_followed[i])
            continue;
        struct device_roles *device = &finder->devices[i];
        enum weights weights = settle_device(finder, i);
        if (device->is_cpu)
            roles.weights = weights;
        bool is_interrupted = device->interruption.serial > 0;
        if (is_interrupted && device->interruption.place.in_backward)
            roles.is_cut_in_backward = true;

        /* Without marks, a second pass has run beside the state. */
        const struct first_step *step = &device->first_step;
        bool is_first = passes_may_be_first_step(&finder->passes) &&
                        !finder->trace->devices.items[i].has_failure &&
                        (finder->passes.optimizer.list.count > 0 || device->lasting.passes.count == 1);
        if (is_first)
            roles.next_step_adds[i] = MAXIMUM(0, step->peak_in_passes + step->state - step->peak);

        lasting_free(&device->lasting);
        free(device->places.items);
        free(device->pause_temporaries.items);
        free(device->vacant_places.items);
        map_free(&device->backward_sizes);
    }
    passes_close(&finder->passes);
    free(finder->devices);
    free(finder);
    return roles;
}
