#include "gate/saved_reference.h"

#include "base/buffer.h"
#include "base/privacy.h"
#include "base/text.h"
#include "base/unknown.h"
#include "jobs/runs.h"
#include "model/device_choice.h"

#include <stdio.h>
#include <string.h>

static bool has_one_experiment(const saved_summary *saved)
{
    ARRAY_EACH (row, *saved)
        if (strcmp(row->experiment, saved->items[0].experiment) != 0)
            return false;
    return true;
}

static bool has_experiment(const experiment_list *all, const char *name)
{
    ARRAY_EACH (experiment, *all)
        if (privacy_stands_for(name, experiment->name))
            return true;
    return false;
}

static bool names_worker(const struct saved_device *row)
{
    return row->worker[0] != '\0';
}

/* A folder's job and one of its files can have the same name, so one of the same kind comes first. */
static const struct saved_device *find_by_name(const saved_summary *saved,
                                               const struct experiment *experiment)
{
    const struct saved_device *found = NULL;
    ARRAY_EACH (row, *saved) {
        if (!privacy_stands_for(row->experiment, experiment->name))
            continue;
        if (names_worker(row) == experiment->of_workers)
            return row;
        if (!found)
            found = row;
    }
    return found;
}

const struct saved_device *saved_reference_find(const saved_summary *saved, const experiment_list *all,
                                                const struct experiment *experiment, bool one_run)
{
    const struct saved_device *found = find_by_name(saved, experiment);
    if (found)
        return found;
    if (one_run && has_one_experiment(saved))
        return &saved->items[0];
    if (!experiment->of_workers || runs_have_several_operands(experiment))
        return NULL;
    ARRAY_EACH (row, *saved)
        if (names_worker(row) && !has_experiment(all, row->experiment))
            return row;
    return NULL;
}

/* The compared job */

static bool is_of_job(const struct saved_device *row, const struct saved_device *first)
{
    if (strcmp(row->experiment, first->experiment) != 0 || names_worker(row) != names_worker(first))
        return false;
    return names_worker(first) ? strcmp(row->job, first->job) == 0 : strcmp(row->run, first->run) == 0;
}

/* Devices are paired by their slots, so only their kind and their order matter. */
static struct device_key key_of(const struct saved_device *row, const struct summary *summary)
{
    struct device_key key;
    if (!device_parse_name(row->device, &key))
        return (struct device_key){.type = DEVICE_TYPE_COUNTER};
    if (!device_is_accelerator(key))
        return key;
    return (struct device_key){.type = DEVICE_TYPE_CUDA, .id = (int32_t)summary->devices.count};
}

static void add_device(struct summary *summary, const struct saved_device *row, const struct limits *limits)
{
    struct device_summary device = {
        .key = key_of(row, summary),
        .baseline = row->baseline,
        .peak = row->peak,
        .peak_cycle = UNKNOWN,
        .failure_cycle = UNKNOWN,
        .failures = row->failures,
    };
    if (limits->reserved) {
        if (row->peak_reserved == UNKNOWN || row->first_reserved == UNKNOWN) {
            summary->other_failures += row->failures;
            return;
        }
        device.baseline = row->first_reserved;
        device.peak = row->peak_reserved;
    }
    snprintf(device.name, sizeof device.name, "%s", row->device);
    text_copy_fitting(device.product, sizeof device.product, row->product);
    *ARRAY_PUSH(summary->devices) = device;
}

/* The place of the row's worker, which is added if it is new. Rows may have been put in any order. */
static uint32_t find_or_add_worker(struct compared_job *compared, struct names *seen,
                                   const struct saved_device *row, const char *path)
{
    char *key = alloc_printf("%s\n%s", row->run, row->worker);
    uint32_t place = names_add(seen, slice_of(key));
    free(key);
    if (place < compared->workers.count)
        return place;

    struct summary *summary = alloc_zeroed(1, sizeof *summary);
    summary->other_failures = row->other_failures;
    *ARRAY_PUSH(compared->owned) = summary;
    *ARRAY_PUSH(compared->workers) = (struct compared_worker){
        .name = names_worker(row) ? row->worker : NULL,
        .rank = row->rank,
        .world_size = row->world_size,
        .cycle_count = row->cycles,
        .chosen_cycle = row->cycle,
        .lacks = row->lacks,
        .source = path,
        .summary = summary,
    };
    return place;
}

void saved_reference_add(compared_job_list *compared_jobs, const saved_summary *saved, const char *path,
                         const struct saved_device *first, const char *device_choice,
                         const struct limits *limits)
{
    struct compared_job compared = {.label = names_worker(first) ? first->job : first->run, .complete = true};
    struct names seen = {0};
    ARRAY_EACH (row, *saved) {
        if (!is_of_job(row, first))
            continue;
        if (!row->complete)
            compared.complete = false;
        if (row->is_rerun)
            compared.has_reruns = true;
        uint32_t place = find_or_add_worker(&compared, &seen, row, path);
        /* One device with a history shows that the run has one. */
        if (!(row->lacks & LACK_HISTORY))
            compared.workers.items[place].lacks &= ~(unsigned)LACK_HISTORY;
        struct summary *summary = compared.owned.items[place];
        if (device_choice_includes(device_choice, row->device))
            add_device(summary, row, limits);
        else
            summary->other_failures += row->failures;
    }
    names_free(&seen);
    ARRAY_EACH (summary, compared.owned)
        summary_sort(*summary);
    compared_job_settle(&compared, limits);
    *ARRAY_PUSH(*compared_jobs) = compared;
}
