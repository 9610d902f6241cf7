#include "gate/comparison.h"

#include "base/order.h"
#include "base/text_match.h"
#include "base/unknown.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Finding a job's workers and slots */

bool compared_job_has_named_workers(const struct compared_job *job)
{
    return job->workers.items[0].name != NULL;
}

const struct compared_worker *compared_job_find_rank(const struct compared_job *job, int64_t rank)
{
    ARRAY_EACH (worker, job->workers)
        if (worker->rank == rank)
            return worker;
    return NULL;
}

bool compared_job_is_first_of_rank(const struct compared_job *job, const struct compared_worker *worker)
{
    return worker->rank != UNKNOWN && compared_job_find_rank(job, worker->rank) == worker;
}

/* Returns the place of that slot among the job's, or their count if the job lacks it. */
static size_t place_of_slot(const struct compared_job *job, size_t slot)
{
    size_t place = 0;
    while (place < job->slots.count && job->slots.items[place].slot != slot)
        place++;
    return place;
}

const struct compared_slot *compared_job_find_slot(const struct compared_job *job, size_t slot)
{
    size_t place = place_of_slot(job, slot);
    return place < job->slots.count ? &job->slots.items[place] : NULL;
}

/* Making jobs */

static void fill_slots(struct compared_job *job, const struct compared_worker *worker,
                       const struct limits *limits)
{
    ARRAY_EACH (device, worker->summary->devices) {
        size_t number = summary_slot(worker->summary, device);
        size_t place = place_of_slot(job, number);
        if (place == job->slots.count)
            *ARRAY_PUSH(job->slots) = (struct compared_slot){.slot = number};
        struct compared_slot *slot = &job->slots.items[place];

        struct worker_device own = {.worker = worker, .device = device};
        if (slot->worker_count == 0 ||
            limits_subject(limits, device) > limits_subject(limits, slot->highest.device))
            slot->highest = own;
        if (slot->worker_count == 0 ||
            limits_next_subject(limits, device) > limits_next_subject(limits, slot->next_highest.device))
            slot->next_highest = own;
        if (device->failures > 0 && slot->failures == 0)
            slot->failing = own;
        slot->failures += device->failures;
        slot->worker_count++;
    }
}

static int compare_slots(const void *a, const void *b)
{
    const struct compared_slot *first = a;
    const struct compared_slot *second = b;
    if (first->slot >= FIRST_SLOT_OF_COUNTERS && second->slot >= FIRST_SLOT_OF_COUNTERS)
        return text_compare_natural(first->highest.device->name, second->highest.device->name);
    return ORDER(first->slot, second->slot);
}

void compared_job_finish(struct compared_job *job, const struct limits *limits)
{
    int64_t highest_peak = INT64_MIN;
    job->profile = job->workers.items[0].profile;
    ARRAY_EACH (worker, job->workers) {
        fill_slots(job, worker, limits);
        const struct device_summary *leader = summary_leader(worker->summary);
        if (leader && leader->peak > highest_peak) {
            highest_peak = leader->peak;
            job->profile = worker->profile;
        }
    }
    ARRAY_SORT(job->slots, compare_slots);
}

void compared_jobs_add_runs(compared_job_list *jobs, const struct experiment_result *result,
                            const struct limits *limits)
{
    size_t next = 0;
    while (next < result->shown.count) {
        const struct run *first = result->shown.items[next]->run;
        struct compared_job job = {.label = first->job, .folder = first->folder, .complete = true};
        if (result->failed_count > 0)
            ARRAY_EACH (run, result->all)
                if (run->run->folder == first->folder && run->state == RUN_FAILED)
                    job.lacks_files = true;

        for (; next < result->shown.count && result->shown.items[next]->run->folder == first->folder;
             next++) {
            const struct run_result *run = result->shown.items[next];
            *ARRAY_PUSH(job.workers) = (struct compared_worker){
                .name = run->worker,
                .rank = run->rank,
                .world_size = run->world_size,
                .cycle_count = run->cycle_count,
                .chosen_cycle = experiment_chosen_cycle(run->run),
                .recorded_steps = run->recorded_steps,
                .lacks = run->lacks,
                .uses_accelerator = run->uses_accelerator,
                .source = run_result_source(run),
                .summary = &run->summary,
                .profile = &run->profile,
                .run = run,
            };
            if (!run->complete)
                job.complete = false;
            if (findings_have(&run->findings, SEVERITY_ERROR))
                job.lacks_files = true;
        }
        compared_job_finish(&job, limits);
        *ARRAY_PUSH(*jobs) = job;
    }
}

void compared_jobs_free(compared_job_list *jobs)
{
    ARRAY_EACH (job, *jobs) {
        ARRAY_EACH (summary, job->owned) {
            summary_free(*summary);
            free(*summary);
        }
        free(job->owned.items);
        free(job->workers.items);
        free(job->slots.items);
    }
    free(jobs->items);
    *jobs = (compared_job_list){0};
}

/* What a row shows of a job */

static const struct compared_measures no_measures = {
    .peak = UNKNOWN,
    .rise = UNKNOWN,
    .time = UNKNOWN,
    .gpu_busy = UNKNOWN,
};

struct compared_measures compared_job_whole(const struct compared_job *job,
                                            const struct device_summary *device)
{
    struct compared_measures measures = no_measures;
    if (job && job->profile) {
        measures.time = job->profile->whole.time;
        measures.gpu_busy = job->profile->whole.gpu_busy;
    }
    if (device) {
        measures.peak = device->peak;
        measures.rise = summary_rise(device);
    }
    return measures;
}

struct compared_measures compared_phase(const struct compared_job *job, size_t slot, const char *phase)
{
    struct compared_measures measures = no_measures;
    if (!job || !job->profile)
        return measures;
    ARRAY_EACH (worker, job->workers) {
        const struct profile_part *part = profile_find_phase(worker->profile, phase);
        if (!part)
            continue;
        /* The times are those of the same worker as the whole run's, if it has the phase. */
        if (measures.time == UNKNOWN || worker->profile == job->profile) {
            measures.time = part->time;
            measures.gpu_busy = part->gpu_busy;
        }
        const struct device_summary *device = summary_find_slot(worker->summary, slot);
        if (!device)
            continue;
        /* UNKNOWN is below every size. */
        size_t place = (size_t)(device - worker->summary->devices.items);
        measures.peak = MAXIMUM(measures.peak, part->peaks[place]);
        measures.rise = MAXIMUM(measures.rise, part->rises[place]);
    }
    return measures;
}

void compared_job_list_phases(const struct compared_job *job, struct names *phases)
{
    ARRAY_EACH (worker, job->workers)
        for (uint32_t i = 0; i < names_count(&worker->profile->phase_names); i++)
            names_add(phases, names_slice(&worker->profile->phase_names, i));
}

/* The comparison */

bool comparison_is_complete(const struct comparison *comparison)
{
    ARRAY_EACH (job, comparison->compared_jobs)
        if (!job->complete)
            return false;
    return true;
}

void comparison_write_place(struct buffer *out, const struct compared_job *job, struct worker_device place,
                            int64_t cycle)
{
    buffer_add(out, job->label);
    if (job->workers.count > 1 && place.worker->rank != UNKNOWN)
        buffer_printf(out, ", rank %" PRId64, place.worker->rank);
    else if (job->workers.count > 1 && place.worker->name)
        buffer_printf(out, ", %s", place.worker->name);
    if (cycle != UNKNOWN)
        buffer_printf(out, ", cycle %" PRId64, cycle);
    if (place.device)
        buffer_printf(out, ", %s", place.device->name);
}

bool comparison_speedup_is_unclear(const struct compared_job *job, const struct compared_job *reference)
{
    const struct profile *now = job->profile;
    const struct profile *before = reference->profile;
    if (!before || before->whole.time == UNKNOWN || now->whole.time == UNKNOWN)
        return false;
    if (!before->per_step || !now->per_step || now->whole.time == before->whole.time)
        return false;
    return now->shortest_step <= before->longest_step && before->shortest_step <= now->longest_step;
}

void comparison_free(struct comparison *comparison)
{
    compared_jobs_free(&comparison->compared_jobs);
    ARRAY_EACH (row, comparison->devices)
        free(row->covers);
    free(comparison->devices.items);
    findings_free(&comparison->breaches);
    *comparison = (struct comparison){0};
}
