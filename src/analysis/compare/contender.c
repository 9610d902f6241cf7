#include "analysis/compare/contender.h"

#include "analysis/device_choice.h"
#include "base/buffer.h"
#include "base/unknown.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct contender_measures no_measures = {
    .peak = UNKNOWN,
    .rise = UNKNOWN,
    .time = UNKNOWN,
    .gpu_busy = UNKNOWN,
};

/* Each device of `lead`, or its counterpart in `other` where that is higher. */
static struct summary highest_devices(const struct summary *lead, const struct summary *other,
                                      const struct limits *limits)
{
    struct summary highest = {0};
    ARRAY_EACH (device, lead->devices) {
        const struct device_summary *counterpart = summary_counterpart(other, lead, device);
        if (counterpart && limits_subject(limits, counterpart) > limits_subject(limits, device))
            *ARRAY_PUSH(highest.devices) = *counterpart;
        else
            *ARRAY_PUSH(highest.devices) = *device;
    }
    return highest;
}

/* Merges the worker's devices into the contender's. Returns whether it peaks higher than all before it. */
static bool add_worker(struct contender *contender, const struct summary *worker, const struct limits *limits)
{
    struct summary so_far = contender->summary;
    /* Only the devices of the first argument are kept, so that is the one that has more. */
    if (worker->devices.count > so_far.devices.count)
        contender->summary = highest_devices(worker, &so_far, limits);
    else
        contender->summary = highest_devices(&so_far, worker, limits);
    summary_free(&so_far);

    bool is_first = contender->worker_count == 0;
    contender->worker_count++;
    const struct device_summary *leader = summary_leader(worker);
    if (!leader)
        return is_first;
    if (!is_first && leader->peak <= contender->highest_peak)
        return false;
    contender->highest_peak = leader->peak;
    return true;
}

void contenders_add_runs(contender_list *contenders, const struct experiment_result *result,
                         const struct limits *limits)
{
    struct contender *current = NULL;
    ARRAY_EACH (place, result->shown) {
        const struct run_result *run = *place;
        if (!current || current->folder != run->run->folder) {
            current = ARRAY_PUSH(*contenders);
            *current =
                (struct contender){.label = run->run->label, .complete = true, .folder = run->run->folder};
        }
        if (!run->complete)
            current->complete = false;
        bool is_highest = add_worker(current, &run->summary, limits);
        if (is_highest)
            current->profile = &run->profile;
    }
}

/* NULL if the file has several experiments, and not this one. */
static const struct saved_device *find_first_row(const saved_summary *saved, const char *experiment)
{
    ARRAY_EACH (row, *saved)
        if (strcmp(row->experiment, experiment) == 0)
            return row;
    ARRAY_EACH (row, *saved)
        if (strcmp(row->experiment, saved->items[0].experiment) != 0)
            return NULL;
    return &saved->items[0];
}

static bool is_same_run(const struct saved_device *first, const struct saved_device *second)
{
    return strcmp(first->experiment, second->experiment) == 0 && strcmp(first->run, second->run) == 0;
}

/* Only their labels tell that saved runs were one folder's workers: "old/rank 0", "old/rank 1". */
static bool is_same_job(const struct saved_device *first, const struct saved_device *second)
{
    static const char rank[] = "rank ";
    const char *slash = strrchr(first->run, '/');
    const char *last_part = slash ? slash + 1 : first->run;
    if (!slice_starts(slice_of(last_part), rank))
        return is_same_run(first, second);
    size_t before_number = (size_t)(last_part - first->run) + strlen(rank);
    return strcmp(first->experiment, second->experiment) == 0 &&
           strncmp(first->run, second->run, before_number) == 0;
}

static void add_saved_device(struct summary *worker, const struct saved_device *row,
                             const char *device_choice)
{
    struct device_summary device = {.baseline = row->baseline, .peak = row->peak};
    snprintf(device.name, sizeof device.name, "%s", row->device);
    if (!device_choice_includes(device_choice, device.name))
        return;
    /* Devices are paired by their place, so it matters only whether this is the CPU. */
    device.key.type = strcmp(row->device, "cpu") == 0 ? DEVICE_TYPE_CPU : DEVICE_TYPE_CUDA;

    /* The CPU stands last in a summary, whatever order the file has been given. */
    if (worker->devices.count > 0 && device_is_cpu(ARRAY_LAST(worker->devices).key)) {
        struct device_summary cpu = ARRAY_LAST(worker->devices);
        ARRAY_LAST(worker->devices) = device;
        *ARRAY_PUSH(worker->devices) = cpu;
    } else {
        *ARRAY_PUSH(worker->devices) = device;
    }
}

bool contenders_add_saved(contender_list *contenders, const saved_summary *saved, const char *experiment,
                          const char *device_choice, const struct limits *limits)
{
    const struct saved_device *first = find_first_row(saved, experiment);
    if (!first)
        return false;

    struct contender contender = {.label = first->run, .complete = true};
    struct summary worker = {0};
    ARRAY_EACH (row, *saved) {
        if (!is_same_job(first, row))
            continue;
        if (!row->complete)
            contender.complete = false;
        add_saved_device(&worker, row, device_choice);
        bool ends_worker = row == &ARRAY_LAST(*saved) || !is_same_run(row, row + 1);
        if (!ends_worker)
            continue;
        bool is_highest = add_worker(&contender, &worker, limits);
        if (is_highest)
            contender.label = row->run;
        summary_free(&worker);
    }
    *ARRAY_PUSH(*contenders) = contender;
    return true;
}

void contenders_free(contender_list *contenders)
{
    ARRAY_EACH (contender, *contenders)
        summary_free(&contender->summary);
    free(contenders->items);
    *contenders = (contender_list){0};
}

struct contender_measures contender_whole(const struct contender *contender,
                                          const struct device_summary *device)
{
    struct contender_measures measures = no_measures;
    if (contender && contender->profile) {
        measures.time = contender->profile->whole.time;
        measures.gpu_busy = contender->profile->whole.gpu_busy;
    }
    if (device) {
        measures.peak = device->peak;
        measures.rise = summary_rise(device);
    }
    return measures;
}

struct contender_measures contender_phase(const struct contender *contender,
                                          const struct device_summary *device, const char *phase)
{
    if (!contender || !device || !contender->profile)
        return no_measures;
    /* The profile is one worker's, which may have had fewer devices than the others. */
    size_t place = (size_t)(device - contender->summary.devices.items);
    if (place >= contender->profile->device_count)
        return no_measures;
    ARRAY_EACH (stretch, contender->profile->phases) {
        if (strcmp(stretch->name, phase) != 0)
            continue;
        return (struct contender_measures){
            .peak = stretch->peaks[place],
            .rise = stretch->rises[place],
            .time = stretch->time,
            .gpu_busy = stretch->gpu_busy,
        };
    }
    return no_measures;
}
