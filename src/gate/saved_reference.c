#include "gate/saved_reference.h"

#include "analysis/device_choice.h"
#include "base/buffer.h"
#include "base/text.h"
#include "base/unknown.h"

#include <stdio.h>
#include <string.h>

bool saved_reference_has_only_last_cycles(const saved_summary *saved)
{
    return saved->items[0].cycles == UNKNOWN;
}

bool saved_reference_has_one_experiment(const saved_summary *saved)
{
    ARRAY_EACH (row, *saved)
        if (strcmp(row->experiment, saved->items[0].experiment) != 0)
            return false;
    return true;
}

static bool has_experiment(const experiment_list *all, const char *name)
{
    ARRAY_EACH (experiment, *all)
        if (strcmp(experiment->name, name) == 0)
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
        if (strcmp(row->experiment, experiment->name) != 0)
            continue;
        if (names_worker(row) == experiment->of_workers)
            return row;
        if (!found)
            found = row;
    }
    return found;
}

const struct saved_device *saved_reference_find(const saved_summary *saved, const experiment_list *all,
                                                const struct experiment *experiment)
{
    const struct saved_device *found = find_by_name(saved, experiment);
    if (found)
        return found;
    if (saved_reference_has_one_experiment(saved))
        return &saved->items[0];
    if (!experiment->of_workers)
        return NULL;
    ARRAY_EACH (row, *saved)
        if (names_worker(row) && !has_experiment(all, row->experiment))
            return row;
    return NULL;
}

/* Which rows are one job */

/* How the rows that belong with the first are told. Version 1.0 named no jobs, and left only labels. */
enum saved_form {
    SAVED_AS_RUN,     /* by their label: it is one file */
    SAVED_AS_JOB,     /* by their job */
    SAVED_AS_RANKS,   /* by labels such as "old/rank 0" and "old/rank 1" */
    SAVED_AS_WORKERS, /* by labels such as "old/node_4711" and "old/node_4712" */
};

/* The part of a label after its folder. */
static const char *own_label(const struct saved_device *row)
{
    const char *slash = strrchr(row->run, '/');
    return slash ? slash + 1 : row->run;
}

static bool is_labelled_by_rank(const struct saved_device *row)
{
    return slice_starts(slice_of(own_label(row)), "rank ");
}

/* As HOST_PID is. */
static bool is_labelled_by_process(const struct saved_device *row)
{
    const char *underscore = strrchr(own_label(row), '_');
    if (!underscore || underscore[1] == '\0')
        return false;
    return underscore[1 + strspn(underscore + 1, "0123456789")] == '\0';
}

static bool is_labelled_like_a_worker(const struct saved_device *row, const struct experiment_result *result)
{
    ARRAY_EACH (run, result->shown)
        if ((*run)->worker && strcmp((*run)->worker, own_label(row)) == 0)
            return true;
    return is_labelled_by_process(row);
}

static bool have_same_folder(const struct saved_device *first, const struct saved_device *second)
{
    return slice_equals(slice_between(first->run, own_label(first)),
                        slice_between(second->run, own_label(second)));
}

static bool are_saved_workers(const saved_summary *saved, const struct saved_device *first,
                              const struct experiment_result *result)
{
    /* The experiment is named after its first folder, whose label is that of its only worker. */
    if (!result->experiment->of_workers || strcmp(own_label(first), first->experiment) == 0)
        return false;
    bool has_several_workers_now = result->shown.count > result->job_count;
    ARRAY_EACH (row, *saved) {
        if (strcmp(row->experiment, first->experiment) != 0 || !have_same_folder(row, first))
            continue;
        if (is_labelled_like_a_worker(row, result))
            return true;
        if (has_several_workers_now && strcmp(row->run, first->run) != 0)
            return true;
    }
    return false;
}

static enum saved_form form_of(const saved_summary *saved, const struct saved_device *first,
                               const struct experiment_result *result)
{
    if (first->cycles != UNKNOWN)
        return names_worker(first) ? SAVED_AS_JOB : SAVED_AS_RUN;
    if (is_labelled_by_rank(first))
        return SAVED_AS_RANKS;
    return are_saved_workers(saved, first, result) ? SAVED_AS_WORKERS : SAVED_AS_RUN;
}

static bool is_of_job(const struct saved_device *row, const struct saved_device *first, enum saved_form form)
{
    if (strcmp(row->experiment, first->experiment) != 0)
        return false;
    switch (form) {
    case SAVED_AS_JOB:
        return names_worker(row) && strcmp(row->job, first->job) == 0;
    case SAVED_AS_RANKS:
        return have_same_folder(row, first) && is_labelled_by_rank(row);
    case SAVED_AS_WORKERS:
        return have_same_folder(row, first);
    case SAVED_AS_RUN:
        break;
    }
    return !names_worker(row) && strcmp(row->run, first->run) == 0;
}

/* The contender */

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
            summary->unreserved_failures += row->failures;
            return;
        }
        device.baseline = row->first_reserved;
        device.peak = row->peak_reserved;
    }
    snprintf(device.name, sizeof device.name, "%s", row->device);
    text_copy_fitting(device.product, sizeof device.product, row->product);
    *ARRAY_PUSH(summary->devices) = device;
}

static const char *worker_name(const struct saved_device *row, enum saved_form form)
{
    if (form == SAVED_AS_RUN)
        return NULL;
    return form == SAVED_AS_JOB ? row->worker : own_label(row);
}

/* The summary of the row's worker, which is added if it is new. Rows may have been put in any order. */
static struct summary *find_or_add_worker(struct contender *contender, struct names *seen,
                                          const struct saved_device *row, enum saved_form form)
{
    char *key = alloc_printf("%s\n%s", row->run, row->worker);
    uint32_t place = names_add(seen, slice_of(key));
    free(key);
    if (place < contender->owned.count) {
        if (!row->lacks_history)
            contender->workers.items[place].lacks_history = false;
        return contender->owned.items[place];
    }

    struct summary *summary = alloc_zeroed(1, sizeof *summary);
    *ARRAY_PUSH(contender->owned) = summary;
    *ARRAY_PUSH(contender->workers) = (struct contender_worker){
        .name = worker_name(row, form),
        .rank = row->rank,
        .world_size = row->world_size,
        .cycle_count = row->cycles,
        .lacks_history = row->lacks_history,
        .summary = summary,
        .compared = summary,
    };
    return summary;
}

/* Version 1.0 fell back on the workers' names where two processes had one rank. */
static bool repeats_a_rank(const struct contender *contender)
{
    ARRAY_EACH (worker, contender->workers)
        for (const struct contender_worker *earlier = contender->workers.items; earlier < worker; earlier++)
            if (worker->rank != UNKNOWN && worker->rank == earlier->rank)
                return true;
    return false;
}

static const char *label_of(const struct saved_device *first, enum saved_form form)
{
    if (form == SAVED_AS_RUN)
        return first->run;
    return form == SAVED_AS_JOB ? first->job : first->experiment;
}

struct saved_job_facts saved_reference_add(contender_list *contenders, const saved_summary *saved,
                                           const struct saved_device *first,
                                           const struct experiment_result *result, const char *device_choice,
                                           const struct limits *limits)
{
    enum saved_form form = form_of(saved, first, result);
    struct contender contender = {.label = label_of(first, form), .complete = true};
    struct saved_job_facts facts = {0};
    struct names seen = {0};
    ARRAY_EACH (row, *saved) {
        if (!is_of_job(row, first, form))
            continue;
        if (!row->complete)
            contender.complete = false;
        if (row->is_rerun)
            facts.has_reruns = true;
        struct summary *summary = find_or_add_worker(&contender, &seen, row, form);
        if (device_choice_includes(device_choice, row->device))
            add_device(summary, row, limits);
    }
    names_free(&seen);
    ARRAY_EACH (summary, contender.owned)
        summary_sort(*summary);

    if (form == SAVED_AS_WORKERS && contender.workers.count > 1) {
        facts.is_presumed = true;
        facts.has_reruns = is_labelled_by_process(first) && repeats_a_rank(&contender);
    }
    contender_settle(&contender, limits);
    *ARRAY_PUSH(*contenders) = contender;
    return facts;
}
