#include "memory/tail.h"

#include "base/order.h"
#include "base/units.h"
#include "blocks/passes.h"
#include "memory/steps.h"
#include "model/levels.h"

#include <stdlib.h>

struct tail_pass {
    int64_t lowest;
    int64_t end;
    int64_t end_time;
};

struct device_sweep {
    ARRAY(int64_t) forward_lengths; /* each step's allocations before its backward pass, if it has any */
    size_t step;                    /* of the latest event; the number of steps in the tail */
    bool is_past_forward;
    int64_t allocations; /* of the step's forward pass, or of the tail's pass under way */

    int64_t pass_length;
    int64_t start; /* the level when the tail starts */
    int64_t level;
    int64_t time; /* of the latest event */
    int64_t lowest;
    bool has_freed;
    ARRAY(struct tail_pass) passes;
};

static void enter_step(struct device_sweep *device, size_t step, bool is_tail)
{
    if (device->allocations > 0)
        *ARRAY_PUSH(device->forward_lengths) = device->allocations;
    device->step = step;
    device->is_past_forward = false;
    device->allocations = 0;
    if (!is_tail || device->forward_lengths.count == 0)
        return;
    ARRAY_SORT(device->forward_lengths, order_compare_int64);
    device->pass_length = device->forward_lengths.items[(device->forward_lengths.count - 1) / 2];
    device->start = device->level;
    device->lowest = device->level;
}

static void end_pass(struct device_sweep *device)
{
    if (device->has_freed)
        *ARRAY_PUSH(device->passes) =
            (struct tail_pass){.lowest = device->lowest, .end = device->level, .end_time = device->time};
    device->allocations = 0;
    device->has_freed = false;
    device->lowest = device->level;
}

/* The device's level must be that after the event. */
static void follow_tail(struct device_sweep *device, const struct record *event, bool in_backward)
{
    /* A backward pass leaves gradients, so only the levels after it compare with those of the next pass. */
    device->lowest = in_backward ? device->level : MINIMUM(device->lowest, device->level);
    if (event->memory.bytes < 0)
        device->has_freed = true;
    else if (!in_backward)
        device->allocations++;
    if (device->allocations == device->pass_length)
        end_pass(device);
}

static struct tail judge_tail(const struct device_sweep *device)
{
    /* What comes after the highest pass, such as a clean-up or a test, does not undo a leak. */
    const struct tail_pass *passes = device->passes.items;
    size_t count = 0;
    for (size_t i = 1; i < device->passes.count; i++)
        if (passes[i].lowest > passes[count].lowest)
            count = i;

    struct step_levels *rises = alloc_zeroed(count, sizeof *rises);
    bool *counts = alloc_zeroed(count, sizeof *counts);
    for (size_t i = 0; i < count; i++) {
        rises[i] = (struct step_levels){.start = passes[i].lowest, .end = passes[i + 1].lowest};
        counts[i] = true;
    }
    struct growth growth = steps_growth(rises, counts, count);
    free(rises);
    free(counts);
    /* The median tells a leak from one large buffer among small changes. */
    if (growth.verdict != GROWTH_GROWING || growth.median < MIB / growth.steps)
        return (struct tail){0};
    return (struct tail){.rate = steps_growth_rate(&growth),
                         .bytes = passes[count].end - device->start,
                         .time = passes[count].end_time};
}

struct tail *tail_measure(struct trace *trace, const struct summary *summary, const record_list *steps,
                          int64_t until)
{
    struct device_sweep *devices = alloc_zeroed(trace->devices.count, sizeof *devices);
    struct levels levels;
    levels_open(&levels, trace);
    struct passes passes;
    passes_open(&passes, trace);
    size_t step = 0;
    struct change change;
    while (levels_step(&levels, until, &change)) {
        if (change.kind != CHANGE_REAL || change.event.time < steps->items[0].time)
            continue;
        while (step < steps->count && steps->items[step].span.end <= change.event.time)
            step++;
        struct device_sweep *device = &devices[change.event.device];
        if (device->step != step)
            enter_step(device, step, step == steps->count);
        struct level level = levels.now[change.event.device];
        device->level = summary->of_reserved ? level.reserved : level.allocated;
        device->time = change.event.time;

        struct loop_place place = passes_at(&passes, change.event.time);
        if (device->pass_length > 0)
            follow_tail(device, &change.event, place.in_backward);
        else if (place.in_backward || place.optimizer_step)
            device->is_past_forward = true;
        else if (!device->is_past_forward && change.event.memory.bytes > 0)
            device->allocations++;
    }
    passes_close(&passes);
    levels_close(&levels);

    struct tail *tails = alloc_zeroed(summary->devices.count, sizeof *tails);
    for (size_t i = 0; i < summary->devices.count; i++) {
        struct device_sweep *device = &devices[summary->devices.items[i].number];
        /* Validation allocates a little less than training, so its last pass falls short. */
        if (2 * device->allocations >= device->pass_length)
            end_pass(device);
        tails[i] = judge_tail(device);
    }
    for (size_t i = 0; i < trace->devices.count; i++) {
        free(devices[i].forward_lengths.items);
        free(devices[i].passes.items);
    }
    free(devices);
    return tails;
}
