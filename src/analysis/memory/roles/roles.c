#include "analysis/memory/roles/roles.h"

#include "analysis/memory/roles/passes.h"
#include "base/order.h"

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

/* Each block's tag is the optimizer's step of its birth. */
struct role_sweep {
    struct block_roles *roles;
    struct passes passes;
    int64_t unfinished;        /* bytes that were allocated after the last step finished, and are live */
    int64_t last_finish;       /* when that was */
    uint64_t first_activation; /* the lowest serial of any */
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

static int64_t sum_early_cpu_bytes(const struct role_sweep *sweep, struct lifetimes *lifetimes,
                                   const struct summary *summary)
{
    const struct device_summary *cpu = summary_find_slot(summary, SLOT_OF_CPU);
    if (!cpu)
        return 0;
    struct live_memory live = lifetimes_stop(lifetimes, cpu->number);
    int64_t bytes = 0;
    ARRAY_EACH (block, live.blocks)
        if (block->serial < sweep->first_activation && roles_of_block(sweep->roles, block) == ROLE_PERSISTENT)
            bytes += block->size;
    free(live.blocks.items);
    return bytes;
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

    struct lifetime_event event;
    while (lifetimes_step(&lifetimes, LATEST_TIME, &event)) {
        if (!event.died && !event.born)
            continue;
        bool is_older = event.born && event.born->birth.time == BEFORE_THE_HISTORY;
        struct loop_place place = is_older ? place_of_older_block(trace, event.born)
                                           : place_of_event(&sweep, trace, &event.change.event);
        if (event.died)
            take_death(&sweep, event.died, place);
        if (event.born)
            take_birth(&sweep, event.born, place);
    }
    roles->early_cpu_bytes = sum_early_cpu_bytes(&sweep, &lifetimes, summary);
    roles->most_live_blocks = lifetimes.most_live;
    lifetimes_close(&lifetimes);

    roles->may_lack_backward = !trace->has.operators && !trace->has.stacks;
    roles->lacks_history = trace_lacks_history(trace);
    roles->has_lost_start = trace_has_lost_start(trace);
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
    *roles = (struct block_roles){0};
}
