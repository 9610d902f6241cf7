#include "gate/saved_reference.h"

#include "base/buffer.h"
#include "base/privacy.h"
#include "base/text.h"
#include "base/unknown.h"
#include "model/device_choice.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Finding the experiment */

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

/* Making the job */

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

/* Returns the place of the row's worker, which is added if it is new. Rows may have been put in any order. */
static uint32_t find_or_add_worker(struct compared_job *job, struct names *seen,
                                   const struct saved_device *row, const char *path)
{
    char *key = alloc_printf("%s\n%s", row->run, row->worker);
    uint32_t place = names_add(seen, slice_of(key));
    free(key);
    if (place < job->workers.count)
        return place;

    struct summary *summary = alloc_zeroed(1, sizeof *summary);
    summary->other_failures = row->other_failures;
    *ARRAY_PUSH(job->owned) = summary;
    *ARRAY_PUSH(job->workers) = (struct compared_worker){
        .name = names_worker(row) ? row->worker : NULL,
        .rank = row->rank,
        .world_size = row->world_size,
        .cycle_count = row->cycles,
        .chosen_cycle = row->cycle,
        .recorded_steps = row->recorded_steps,
        .lacks = row->lacks,
        .source = path,
        .summary = summary,
    };
    return place;
}

void saved_reference_add(compared_job_list *jobs, const saved_summary *saved, const char *path,
                         const struct saved_device *first, const char *device_choice,
                         const struct limits *limits)
{
    struct compared_job job = {.label = names_worker(first) ? first->job : first->run, .complete = true};
    struct names seen = {0};
    ARRAY_EACH (row, *saved) {
        if (!is_of_job(row, first))
            continue;
        if (!row->complete)
            job.complete = false;
        if (row->is_rerun)
            job.has_reruns = true;
        uint32_t place = find_or_add_worker(&job, &seen, row, path);
        /* One device with a history shows that the run has one. */
        if (!(row->lacks & LACK_HISTORY))
            job.workers.items[place].lacks &= ~(unsigned)LACK_HISTORY;
        struct summary *summary = job.owned.items[place];
        if (device_choice_includes(device_choice, row->device))
            add_device(summary, row, limits);
        else
            summary->other_failures += row->failures;
    }
    names_free(&seen);
    ARRAY_EACH (summary, job.owned)
        summary_sort(*summary);
    compared_job_finish(&job, limits);
    *ARRAY_PUSH(*jobs) = job;
}

/* The window and the cycle */

/* Appends what was measured: "step 2, cycle 3", or "the whole run". */
static void write_scope(struct buffer *out, const char *window, int64_t cycle)
{
    buffer_add(out, window);
    if (cycle != UNKNOWN)
        buffer_printf(out, "%scycle %" PRId64, window[0] != '\0' ? ", " : "", cycle);
    if (out->length == 0)
        buffer_add(out, "the whole run");
}

/* Whether the saved worker is of the cycle that this call looks at. */
static bool serves_cycle(struct cycle_choice cycle, const struct compared_worker *saved,
                         const struct compared_worker *now)
{
    if (saved->chosen_cycle == now->chosen_cycle)
        return true;
    /* Version 1.0 saved the last cycle alone, and no count. */
    if (saved->cycle_count == UNKNOWN)
        return cycle.kind == CYCLE_LAST;
    /* The only cycle of a run is also its first. */
    const struct compared_worker *whole = saved->chosen_cycle == UNKNOWN ? saved : now;
    const struct compared_worker *part = whole == saved ? now : saved;
    return whole->chosen_cycle == UNKNOWN && whole->cycle_count == 1 && part->chosen_cycle == 1;
}

void saved_reference_check_scope(const struct compared_job *reference, const char *saved_window,
                                 const struct compared_job *job, const struct window_request *request,
                                 struct cycle_choice cycle, enum severity severity, finding_list *findings)
{
    const struct compared_worker *saved = reference->workers.items;
    const struct compared_worker *now = job->workers.items;
    struct buffer window = {0};
    window_write_request(&window, request);
    privacy_hide_homes(&window); /* as it was when it was saved */
    if (strcmp(saved_window, buffer_text(&window)) != 0 || !serves_cycle(cycle, saved, now)) {
        struct buffer then = {0};
        struct buffer asked = {0};
        write_scope(&then, saved_window, saved->chosen_cycle);
        write_scope(&asked, buffer_text(&window), now->chosen_cycle);
        findings_add(findings, severity, "%s holds %s, and this call looks at %s", saved->source,
                     buffer_text(&then), buffer_text(&asked));
        findings_advise(findings,
                        "give summary and compare the same window, and the same number for --cycle");
        buffer_free(&then);
        buffer_free(&asked);
    }
    buffer_free(&window);
}
