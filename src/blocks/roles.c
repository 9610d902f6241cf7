#include "blocks/roles.h"

#include "base/order.h"
#include "base/units.h"
#include "blocks/first_step.h"
#include "blocks/inference.h"
#include "blocks/training.h"
#include "model/levels.h"
#include "model/pytorch.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[ROLE_COUNT] = {
    [ROLE_WEIGHTS] = "weights",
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

/* A temporary from after a backward pass, in a run that marks no optimizer. */
struct pause_temporary {
    uint64_t serial;
    uint32_t pass; /* its place among the device's */
};

/* What is known of a block at its birth; see struct lasting_block. There may be millions, so it is small. */
struct live_block {
    uint64_t serial;
    int64_t size; /* 0 in a vacant slot */
    struct loop_time birth;
    uint32_t site;
    unsigned rounding : 21;
    unsigned part : 2;
    unsigned role : 4;
    bool is_gathered : 1;
    bool is_bucket : 1;
    bool is_stated : 1; /* a recording states its role */
    bool follows_forward : 1;
};

struct device_roles {
    ARRAY(struct live_block) live; /* by slot */
    struct lasting lasting;
    ARRAY(struct lasting_block) just_freed; /* temporaries that have died since the latest birth */

    struct device_progress progress;
    uint64_t last_of_backward; /* the serial of the latest block of PART_BACKWARD */
    struct first_step first_step;
    ARRAY(struct pause_temporary) pause_temporaries;
    struct map backward_sizes; /* only of the CPU */
    bool rounds_sizes;
    bool is_cpu;
};

struct role_finder {
    struct trace *trace;
    struct block_fate *fates;
    struct loop_progress progress;
    const struct optimizer_steps *optimizer;
    struct device_roles *devices; /* by number */
    bool names_optimizer;         /* if only where it drops the gradients */
    uint64_t quarter;             /* about a quarter of the run's allocations */
};

struct role_finder *role_finder_open(struct trace *trace, const struct forward_passes *forward,
                                     struct block_fate *fates)
{
    struct role_finder *finder = alloc_zeroed(1, sizeof *finder);
    *finder = (struct role_finder){
        .trace = trace,
        .optimizer = &finder->progress.passes.optimizer,
        .fates = fates,
        .devices = alloc_zeroed(trace->devices.count, sizeof *finder->devices),
    };
    progress_open(&finder->progress, trace, forward);
    for (uint32_t i = 0; i < names_count(&trace->names) && !finder->names_optimizer; i++)
        finder->names_optimizer = pytorch_is_optimizer_phase(names_slice(&trace->names, i));
    uint64_t events = 0;
    for (size_t i = 0; i < trace->devices.count; i++) {
        const struct device *device = &trace->devices.items[i];
        events += device->events;
        finder->devices[i].is_cpu = device_is_cpu(device->key);
        finder->devices[i].rounds_sizes = trace_hides_requests(trace, i);
    }
    /* Half of all events are taken for allocations. */
    finder->quarter = events / 2 / 4;
    return finder;
}

/* Births and deaths */

/* A GPU's block of over 1 MiB may keep up to 1 MiB of slack, mostly to the end of a page of 2 MiB. */
static int64_t comparable_size(const struct device_roles *device, int64_t requested)
{
    if (!device->rounds_sizes || requested <= MIB)
        return requested;
    return (requested + 2 * MIB - 1) / (2 * MIB) * 2 * MIB;
}

static const struct {
    enum role role;
    bool is_stated;
} purposes[] = {
    [PURPOSE_UNKNOWN] = {.role = ROLE_COUNT},
    [PURPOSE_STATE] = {.role = ROLE_OPTIMIZER_STATE},
    [PURPOSE_BUCKETS] = {.role = ROLE_PERSISTENT},
    [PURPOSE_WORKSPACE] = {.role = ROLE_PERSISTENT},
    [PURPOSE_STATED_WEIGHTS] = {.role = ROLE_WEIGHTS, .is_stated = true},
    [PURPOSE_STATED_GRADIENTS] = {.role = ROLE_GRADIENTS, .is_stated = true},
    [PURPOSE_STATED_STATE] = {.role = ROLE_OPTIMIZER_STATE, .is_stated = true},
};

static void add_block(struct role_finder *finder, const struct block_event *event,
                      const struct event_place *place)
{
    struct device_roles *device = &finder->devices[event->device];
    if (event->slot == device->live.count)
        (void)ARRAY_PUSH(device->live);
    struct live_block *block = &device->live.items[event->slot];
    *block = (struct live_block){
        .serial = event->serial,
        .size = comparable_size(device, event->requested > 0 ? event->requested : event->bytes),
        .birth = place->time,
        .site = event->site,
        .part = place->part,
        .role = purposes[place->purpose].role,
        .is_stated = purposes[place->purpose].is_stated,
        .is_gathered = place->gathers_weights,
        .is_bucket = place->changes_buckets,
        .follows_forward = place->follows_forward,
    };
    if (device->rounds_sizes)
        block->rounding = (uint64_t)(block->size - event->bytes) % (2 * MIB);
    while (place->follows_forward && device->lasting.forward_starts.count <= place->time.passes)
        *ARRAY_PUSH(device->lasting.forward_starts) = block->serial;
    if (place->part == PART_BACKWARD)
        device->last_of_backward = block->serial;
    if (place->in_backward && device->is_cpu)
        map_put(&device->backward_sizes, (uint64_t)block->size, 0);
}

/* Whether a block from outside the passes of training outlives something that could make it more than a
 * temporary. */
static bool outlives_its_pass(const struct role_finder *finder, const struct lasting_block *block)
{
    if (finder->optimizer->has_backward)
        return lasting_passes(block) > 0 || lasting_steps(block) > 0;
    const struct forward_pass *call = progress_forward_pass(&finder->progress);
    if (call &&
        (block->birth.time < call->from || (block->birth.time < call->to && block->death.time >= call->to)))
        return true;
    return block->spans_run;
}

/* Whether a block that a backward pass frees is from a forward pass. On a GPU, DDP's first buckets stay until
 * the second backward pass. */
static bool is_of_graph(const struct role_finder *finder, const struct lasting_block *block)
{
    bool is_set_up =
        finder->progress.forward->list.count > 0 && block->birth.passes == 0 && !block->follows_forward;
    return block->part == PART_FORWARD &&
           !(is_set_up && lasting_passes(block) > 1 && lasting_steps(block) > 0);
}

/* The role that the block's birth and death tell, or ROLE_COUNT if it is a lasting one. */
static enum role role_within_step(const struct role_finder *finder, const struct device_roles *device,
                                  const struct lasting_block *block, const struct event_place *death)
{
    switch ((enum loop_part)block->part) {
    case PART_FORWARD:
        if (death->in_backward && is_of_graph(finder, block))
            return block->is_gathered ? ROLE_FORWARD_TEMPORARIES : ROLE_ACTIVATIONS;
        return block->is_interrupted || outlives_its_pass(finder, block) ? ROLE_COUNT
                                                                         : ROLE_FORWARD_TEMPORARIES;
    case PART_OPTIMIZER:
        /* A closure's next batch is made between two calls of it. */
        if (block->birth.time >= death->optimizer_start)
            return death->part == PART_BACKWARD ? ROLE_ACTIVATIONS : ROLE_OPTIMIZER_TEMPORARIES;
        /* In a snapshot, only the stacks may show an optimizer that a hook steps. */
        if (death->part == PART_OPTIMIZER && death->optimizer_start == LATEST_TIME &&
            lasting_passes(block) == 0 && block->birth.time != BEFORE_THE_HISTORY)
            return ROLE_OPTIMIZER_TEMPORARIES;
        return ROLE_COUNT;
    case PART_RECOMPUTATION:
        if (death->in_backward) {
            bool is_used_by_node = lasting_passes(block) > 0 || block->serial < device->last_of_backward;
            return is_used_by_node ? ROLE_ACTIVATIONS : ROLE_FORWARD_TEMPORARIES;
        }
        break;
    case PART_BACKWARD:
        /* An optimizer may have used it, and without one the steps are only the passes. */
        if (death->in_backward && (lasting_steps(block) == 0 || finder->optimizer->loop_step_count == 0))
            return death->part == PART_OPTIMIZER ? ROLE_GRADIENTS : ROLE_BACKWARD_TEMPORARIES;
        /* A callback's variables are freed just after its span has ended. */
        if (death->trails_callback && lasting_passes(block) == 0)
            return ROLE_BACKWARD_TEMPORARIES;
        break;
    }
    /* Those of the first and the last pass are kept, to show the sizes of the model's tensors. */
    bool is_kept = block->birth.passes <= 1 || block->death.time >= finder->optimizer->backward_end;
    return block->is_interrupted || block->lacks_free || is_kept ? ROLE_COUNT : ROLE_GRADIENTS;
}

static void note_activation(struct backward_pass *pass, const struct lasting_block *block)
{
    pass->activations++;
    if (block->birth.time != BEFORE_THE_HISTORY)
        pass->first_activation = MINIMUM(pass->first_activation, block->serial);
}

/* Takes the block out of the live ones, at the device's latest event. */
static struct lasting_block end_block(const struct role_finder *finder,
                                      const struct device_progress *progress, struct live_block *live)
{
    struct lasting_block block = {
        .serial = live->serial,
        .size = live->size,
        .birth = live->birth,
        .death = progress->latest.time,
        .rounding = (int32_t)live->rounding,
        .site = live->site,
        .part = live->part,
        .stated = live->is_stated ? live->role : ROLE_COUNT,
        .role = live->is_stated ? ROLE_COUNT : live->role,
        .is_gathered = live->is_gathered,
        .is_bucket = live->is_bucket,
        .follows_forward = live->follows_forward,
        .spans_run = live->serial <= finder->quarter && progress->latest.serial > 3 * finder->quarter,
    };
    live->size = 0;
    block.is_interrupted = progress_interrupts(progress, &block);
    uint64_t last_serial = block.is_interrupted ? progress->interruption.serial : progress->latest.serial;
    block.age = (uint32_t)MINIMUM(last_serial - block.serial, INT32_MAX);
    return block;
}

/* Notes what a block that is no lasting one says of others. */
static void note_short_life(const struct role_finder *finder, struct device_roles *device,
                            const struct lasting_block *block, enum role role)
{
    if (block->part == PART_FORWARD || block->part == PART_OPTIMIZER)
        lasting_note_short_life(&device->lasting, block, role);
    if (role == ROLE_FORWARD_TEMPORARIES && finder->optimizer->list.count == 0 &&
        block->part == PART_FORWARD && block->birth.passes > 0 && !block->follows_forward &&
        block->stated == ROLE_COUNT)
        *ARRAY_PUSH(device->pause_temporaries) =
            (struct pause_temporary){.serial = block->serial, .pass = block->birth.passes - 1};
}

static void free_block(struct role_finder *finder, const struct block_event *event,
                       const struct event_place *place)
{
    struct device_roles *device = &finder->devices[event->device];
    struct lasting_block block = end_block(finder, &device->progress, &device->live.items[event->slot]);
    block.is_freed = true;
    block.lacks_free = event->is_birth;
    block.dies_in_optimizer = place->part == PART_OPTIMIZER;
    block.is_bucket = block.is_bucket || place->changes_buckets;
    if (place->in_backward && is_of_graph(finder, &block))
        note_activation(&ARRAY_LAST(device->progress.passes), &block);
    if (block.part == PART_BACKWARD && !place->in_backward)
        progress_drop_gradient(&finder->progress, &device->progress, &block);

    if (block.dies_in_optimizer && place->in_backward)
        device->lasting.has_optimizer_in_backward = true;

    enum role role = role_within_step(finder, device, &block, place);
    finder->fates[block.serial] = (struct block_fate){.role = role, .death = event->death};
    if (block.stated != ROLE_COUNT)
        finder->fates[block.serial].role = block.stated;
    if (block.part == PART_BACKWARD && place->part == PART_OPTIMIZER && event->bytes < 0)
        first_step_drop_gradient(&device->first_step, -event->bytes);
    /* After the last backward pass, only a further allocation shows that the program is not about to end. */
    if (role == ROLE_FORWARD_TEMPORARIES && finder->optimizer->has_backward &&
        block.birth.time >= finder->optimizer->backward_end)
        *ARRAY_PUSH(device->just_freed) = block;
    else if (role == ROLE_COUNT)
        *ARRAY_PUSH(device->lasting.blocks) = block;
    else
        note_short_life(finder, device, &block, role);
}

/* The trace ends, or a gap between its cycles starts. */
static void lose_sight_of_blocks(struct role_finder *finder, struct device_roles *device, int64_t time)
{
    progress_skip_to(&finder->progress, &device->progress, time);
    while (device->live.count > 0) {
        struct live_block *live = &ARRAY_LAST(device->live);
        if (live->size > 0)
            *ARRAY_PUSH(device->lasting.blocks) = end_block(finder, &device->progress, live);
        device->live.count--;
        /* The one list gives its memory back as the other grows. */
        if (device->live.count > 0 && device->live.count < device->live.capacity / 2) {
            device->live.capacity = device->live.count;
            device->live.items = alloc_resize(device->live.items, device->live.count, sizeof *live);
        }
    }
}

void role_finder_add(struct role_finder *finder, const struct block_event *event)
{
    struct device_roles *device = &finder->devices[event->device];
    if (event->kind == CHANGE_RESTARTED) {
        lose_sight_of_blocks(finder, device, event->time);
        return;
    }
    progress_add(&finder->progress, &device->progress, event);
    const struct event_place *place = &device->progress.latest;
    if (event->kind == CHANGE_REAL)
        first_step_add(&device->first_step, &finder->progress, event, place);
    if (event->death != DEATH_UNSEEN)
        free_block(finder, event, place);
    if (!event->is_birth)
        return;
    ARRAY_EACH (block, device->just_freed)
        note_short_life(finder, device, block, ROLE_FORWARD_TEMPORARIES);
    device->just_freed.count = 0;
    add_block(finder, event, place);
}

/* The end */

static int compare_serials(const void *a, const void *b)
{
    const struct lasting_block *first = a;
    const struct lasting_block *second = b;
    return ORDER(first->serial, second->serial);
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
        if (block->birth.passes > 0 && block->role == ROLE_FORWARD_TEMPORARIES &&
            lasting_passes(block) == 0 && block->is_freed)
            give_temporary_to_optimizer(
                finder, &device->lasting,
                (struct pause_temporary){.serial = block->serial, .pass = block->birth.passes - 1});
    }
}

/* Returns what the blocks show of the weights. */
static enum weights settle_device(struct role_finder *finder, size_t number)
{
    struct trace *trace = finder->trace;
    struct device_roles *device = &finder->devices[number];
    lose_sight_of_blocks(finder, device, LATEST_TIME);
    device->lasting.passes = device->progress.passes;
    ARRAY_EACH (block, device->just_freed)
        *ARRAY_PUSH(device->lasting.blocks) = *block;
    ARRAY_SORT(device->lasting.blocks, compare_serials);

    struct training_findings findings = {.weights = WEIGHTS_UNCLEAR};
    if (finder->optimizer->has_backward) {
        struct training_run run = {.optimizer = finder->optimizer,
                                   .backward_sizes = &device->backward_sizes,
                                   .forward = finder->progress.forward,
                                   .older = &trace->older};
        findings = training_settle(&device->lasting, run);
        if (device->is_cpu && findings.weights == WEIGHTS_PRESENT &&
            weights_are_only_adapters(&device->lasting, trace))
            findings.weights = WEIGHTS_ABSENT;
    } else {
        inference_settle(&device->lasting, finder->progress.forward, finder->names_optimizer);
        if (device->is_cpu && finder->progress.forward->list.count > 0)
            findings.weights = weights_find_without_backward(&device->lasting,
                                                             device_baseline(&trace->devices.items[number]));
    }
    ARRAY_EACH (block, device->lasting.blocks) {
        if (block->stated != ROLE_COUNT)
            block->role = block->stated;
        finder->fates[block->serial].role = (enum role)block->role;
    }
    if (findings.has_unmarked_optimizer)
        give_pauses_to_optimizer(finder, device);
    return trace->producer == PRODUCER_RECORD ? WEIGHTS_PRESENT : findings.weights;
}

struct run_roles role_finder_close(struct role_finder *finder, const bool *is_followed)
{
    size_t device_count = finder->trace->devices.count;
    struct run_roles roles = {
        .has_backward = finder->optimizer->has_backward,
        .has_forward = finder->progress.forward->list.count > 0,
        .next_step_adds = alloc_zeroed(device_count, sizeof *roles.next_step_adds),
    };
    for (size_t i = 0; i < device_count; i++) {
        if (!is_followed[i])
            continue;
        struct device_roles *device = &finder->devices[i];
        enum weights weights = settle_device(finder, i);
        if (device->is_cpu)
            roles.weights = weights;
        const struct device_progress *progress = &device->progress;
        if (progress->is_interrupted && progress->interruption.in_backward &&
            progress->interruption.time.passes == progress->passes.count)
            roles.is_cut_in_backward = true;
        roles.next_step_adds[i] =
            first_step_predict(&device->first_step, &finder->progress, &device->lasting);

        lasting_free(&device->lasting);
        free(device->live.items);
        free(device->pause_temporaries.items);
        free(device->just_freed.items);
        first_step_free(&device->first_step);
        map_free(&device->backward_sizes);
    }
    progress_close(&finder->progress);
    free(finder->devices);
    free(finder);
    return roles;
}
