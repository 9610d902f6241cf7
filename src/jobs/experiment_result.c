#include "jobs/experiment_result.h"

#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"
#include "jobs/file_name.h"
#include "jobs/job.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Among many runs, only the first few show their notes, since ranks tend to have the same ones. */
enum { MOST_RUNS_WITH_NOTES = 3 };

struct experiment_result experiment_result_unread(const struct experiment *experiment)
{
    struct experiment_result result = {.experiment = experiment};
    ARRAY_RESERVE(result.all, experiment->runs.count);
    ARRAY_EACH (run, experiment->runs)
        *ARRAY_PUSH(result.all) = run_result_unread(experiment, run);
    return result;
}

/* Arranging the runs once they are read */

/* Names one of several processes of a run. */
static void name_process(struct run_result *result)
{
    const struct run *run = result->run;
    const struct process_facts *process = &result->process;
    if (!process->id)
        return;
    const char *path = run_result_source(result);
    if (run->files.count > 1 && process->origin.file_count == 1)
        path = run->files.items[process->origin.first_file].path;
    result->source = alloc_printf("%s, process %s", path, process->id);
    free(result->worker);
    if (run->worker)
        result->worker = alloc_printf("%s, process %s", run->worker, process->id);
    else
        result->worker = alloc_printf("process %s", process->id);
}

/* Gives each process a place of its own among the results. */
static void list_processes(struct experiment_result *result)
{
    run_result_list listed = {0};
    ARRAY_EACH (run, result->all) {
        size_t first = listed.count;
        *ARRAY_PUSH(listed) = *run;
        ARRAY_EACH (further, run->further)
            *ARRAY_PUSH(listed) = *further;
        for (size_t i = first; i < listed.count; i++) {
            struct run_result *process = &listed.items[i];
            memset(&process->further, 0, sizeof process->further);
            if (run->run->worker)
                process->worker = alloc_text(run->run->worker);
            if (run->further.count > 0)
                name_process(process);
        }
        free(run->further.items);
    }
    free(result->all.items);
    result->all = listed;
}

/* Returns the job whose first worker is at that place among all results. */
static struct job job_at(struct experiment_result *result, size_t first)
{
    struct job job = {.workers = &result->all.items[first]};
    while (first + job.count < result->all.count &&
           job.workers[job.count].run->folder == job.workers[0].run->folder)
        job.count++;
    return job;
}

/* The last cycles of two workers are not the same if one of them lacks a file. */
static void check_chosen_cycles(struct experiment_result *result, enum severity severity)
{
    const struct run *first = NULL;
    ARRAY_EACH (worker, result->all) {
        const struct run *run = worker->run;
        if (worker->state != RUN_DONE || !run->worker)
            continue;
        if (!first)
            first = run;
        if (run->files.items[0].number == first->files.items[0].number)
            continue;
        findings_add(&result->findings, severity,
                     "--cycle takes cycle %" PRId64 " of %s in %s, but cycle %" PRId64 " of %s in %s",
                     first->files.items[0].number, first->worker, first->job, run->files.items[0].number,
                     run->worker, run->job);
        findings_advise(&result->findings, "check that no file is missing, or give a cycle's number");
        return;
    }
}

static void choose_shown_runs(struct experiment_result *result, struct arrangement arrangement)
{
    placed_run_list places = {0};
    for (size_t i = 0; i < result->all.count; i++) {
        const struct run_result *run = &result->all.items[i];
        if (run->state != RUN_DONE)
            continue;
        struct placed_run place = {.run = run->run, .place = i, .rank = run->rank};
        bool is_one_of_several_processes = run->source != NULL;
        if (run->run->shares_label || is_one_of_several_processes)
            place.worker = run->worker;
        *ARRAY_PUSH(places) = place;
    }

    runs_arrange(result->experiment, arrangement.order, arrangement.labelled, &places);
    ARRAY_EACH (place, places) {
        struct run_result *run = &result->all.items[place->place];
        run->label = place->label;
        if (result->shown.count == 0 || ARRAY_LAST(result->shown)->run->folder != run->run->folder)
            result->job_count++;
        *ARRAY_PUSH(result->shown) = run;
    }
    free(places.items);
}

bool experiment_result_pairs_workers(const struct experiment_result *result)
{
    return result->job_count > 1 && result->shown.count > result->job_count;
}

static void pair_workers(struct experiment_result *result)
{
    struct job reference = job_at(result, 0);
    while (reference.workers[0].run->folder != result->shown.items[0]->run->folder)
        reference = job_at(result, (size_t)(reference.workers - result->all.items) + reference.count);

    for (size_t first = 0; first < result->all.count;) {
        struct job job = job_at(result, first);
        first += job.count;
        if (job.workers == reference.workers)
            continue;
        for (size_t i = 0; i < job.count; i++)
            if (job.workers[i].state == RUN_DONE)
                job.workers[i].reference = job_counterpart(reference, job, &job.workers[i]);
    }
}

static void check_minor_shared(struct experiment_result *result)
{
    bool has_shared = false;
    ARRAY_EACH (run, result->shown) {
        const struct device_summary *shared = summary_find_slot(&(*run)->summary, SLOT_OF_SHARED);
        if (!shared)
            continue;
        has_shared = true;
        result->shared_peak = MAXIMUM(result->shared_peak, shared->peak);
    }
    result->minor_shared = has_shared && result->shared_peak < MINOR_DEVICE_BYTES;
}

static void check_minor_cpu(struct experiment_result *result)
{
    bool has_accelerator = false;
    bool has_cpu = false;
    ARRAY_EACH (run, result->shown) {
        ARRAY_EACH (device, (*run)->summary.devices) {
            if (device_is_accelerator(device->key))
                has_accelerator = true;
            if (!device_is_cpu(device->key))
                continue;
            /* A CPU that ran out of memory matters, however low its level. */
            if (device->failures > 0)
                return;
            has_cpu = true;
            result->cpu_peak = MAXIMUM(result->cpu_peak, device->peak);
        }
    }
    result->minor_cpu = has_accelerator && has_cpu && result->cpu_peak < MINOR_DEVICE_BYTES;
}

void experiment_result_arrange(struct experiment_result *result, struct arrangement arrangement)
{
    list_processes(result);
    assert(result->all.items);
    for (size_t first = 0; first < result->all.count;) {
        struct job job = job_at(result, first);
        first += job.count;
        job_pass_over_idle(job);
        struct error error;
        if (!job_find_reruns(job, arrangement.ranks_declared, &error))
            continue;
        bool is_refused = arrangement.is_for_gate || job.workers[0].run->in_subfolders;
        findings_add_error(&result->findings, is_refused ? SEVERITY_ERROR : SEVERITY_WARNING, NULL, &error);
    }
    if (arrangement.cycle_chosen)
        check_chosen_cycles(result, arrangement.is_for_gate ? SEVERITY_ERROR : SEVERITY_WARNING);
    ARRAY_EACH (run, result->all)
        if (run->state == RUN_FAILED)
            result->failed_count++;
    if (findings_have(&result->findings, SEVERITY_ERROR))
        return;
    /* A comparison without one of its runs would mislead, but one bad rank must not hide hundreds. */
    const struct experiment *experiment = result->experiment;
    bool tolerates_failure =
        arrangement.order == RUNS_APART || experiment->of_workers || experiment->runs.count > MANY_RUNS;
    if (result->failed_count > 0 && !tolerates_failure)
        return;

    choose_shown_runs(result, arrangement);
    if (experiment_result_pairs_workers(result)) {
        pair_workers(result);
    } else {
        ARRAY_EACH (run, result->all)
            if (run->state == RUN_DONE && run != result->shown.items[0])
                run->reference = result->shown.items[0];
    }
    if (!arrangement.devices_chosen) {
        check_minor_cpu(result);
        check_minor_shared(result);
    }
}

/* What the user is told */

bool experiment_result_lacks_job(const struct experiment_result *result, const struct run_result *run)
{
    /* Only the folder's first run speaks for it. */
    if (run != result->all.items && run[-1].run->folder == run->run->folder)
        return false;
    const struct run_result *end = result->all.items + result->all.count;
    for (const struct run_result *other = run; other < end && other->run->folder == run->run->folder; other++)
        if (other->state != RUN_UNREAD && other->state != RUN_PASSED_OVER)
            return false;
    return true;
}

static void report_absent_runs(const struct experiment_result *result, finding_list *findings)
{
    ARRAY_EACH (run, result->all) {
        if (run->state == RUN_DONE)
            continue;
        if (run->state == RUN_FAILED) {
            findings_add_error(findings, SEVERITY_ERROR, run_result_source(run), run->failure);
            continue;
        }
        if (run->state == RUN_IDLE) {
            findings_add(findings, SEVERITY_NOTE,
                         "passed over %s: it has no memory events, no rank and no GPU work",
                         run_result_source(run));
            continue;
        }
        if (run->state == RUN_PASSED_OVER)
            findings_add(findings, SEVERITY_NOTE, "passed over %s: %s", run->run->path, run->failure->cause);
        if (result->shown.count > 0 && experiment_result_lacks_job(result, run))
            findings_add(findings, SEVERITY_WARNING, "the folder %s has no trace of the experiment %s",
                         run->run->label, result->experiment->name);
    }
}

static bool has_devices(const struct experiment_result *result)
{
    ARRAY_EACH (run, result->shown)
        if (!(*run)->lacks_devices)
            return true;
    return false;
}

/* A note that several runs share is given once, for all of them. */
static void report_note(const struct experiment_result *result, const struct run_result *first,
                        const struct finding *note, finding_list *findings)
{
    int64_t others = -1;
    ARRAY_EACH (run, result->shown)
        if (findings_include(&(*run)->findings, note->cause))
            others++;
    char *subject = others == 0 ? alloc_text(run_result_source(first))
                                : alloc_printf("%s and %s", run_result_source(first),
                                               units_amount(others, "other run").text);
    findings_add_copy(findings, subject, note);
    free(subject);
}

static void report_shown_runs(const struct experiment_result *result, finding_list *findings)
{
    bool many = result->shown.count > MANY_RUNS;
    int64_t runs_with_notes = 0;
    finding_list given = {0};
    ARRAY_EACH (place, result->shown) {
        const struct run_result *run = *place;
        bool has_new_note = false;
        ARRAY_EACH (finding, run->findings) {
            if (finding->severity != SEVERITY_NOTE) {
                findings_add_copy(findings, run_result_source(run), finding);
            } else if (!findings_include(&given, finding->cause)) {
                has_new_note = true;
                if (many && runs_with_notes >= MOST_RUNS_WITH_NOTES)
                    continue;
                report_note(result, run, finding, findings);
                findings_add_copy(&given, NULL, finding);
            }
        }
        if (run->lacks_devices)
            findings_add_error(findings, SEVERITY_WARNING, run_result_source(run), run->failure);
        if (has_new_note)
            runs_with_notes++;
    }
    findings_free(&given);
    if (many && runs_with_notes > MOST_RUNS_WITH_NOTES) {
        findings_add(findings, SEVERITY_NOTE, "notes on %s are not shown",
                     units_amount(runs_with_notes - MOST_RUNS_WITH_NOTES, "more run").text);
        findings_advise(findings, "read a run alone to see its own");
    }
}

bool experiment_result_report(const struct experiment_result *result, finding_list *findings)
{
    report_absent_runs(result, findings);
    ARRAY_EACH (finding, result->findings)
        findings_add_copy(findings, NULL, finding);
    if (result->shown.count == 0)
        return false;
    if (!has_devices(result)) {
        const struct run_result *first = result->shown.items[0];
        findings_add_error(findings, SEVERITY_ERROR, run_result_source(first), first->failure);
        return false;
    }
    report_shown_runs(result, findings);
    return true;
}

void experiment_result_suggest_ranks(struct rank_hint *hint, const struct experiment_result *result,
                                     finding_list *findings)
{
    const struct experiment *experiment = result->experiment;
    if (hint->given || !experiment->found_by_search || experiment->of_workers)
        return;
    const struct run_result *run = result->shown.items[0];
    bool has_other_rank = hint->has_rank && run->rank != UNKNOWN && run->rank != hint->rank;
    if (run->rank != UNKNOWN) {
        hint->has_rank = true;
        hint->rank = run->rank;
    }
    if (file_name_has_rank(experiment->name))
        hint->named_like_ranks++;
    if (!has_other_rank && hint->named_like_ranks < 2)
        return;

    findings_add(findings, SEVERITY_NOTE,
                 "the files in %s look like ranks, but each is taken as an experiment", run->run->job);
    findings_advise(findings, "--ranks makes them one job");
    hint->given = true;
}

/* Questions about an arranged result */

bool experiment_result_has_traces(const struct experiment_result *result)
{
    ARRAY_EACH (run, result->all)
        if (run->state == RUN_DONE || run->state == RUN_FAILED)
            return true;
    return false;
}

bool experiment_result_is_complete(const struct experiment_result *result)
{
    ARRAY_EACH (run, result->shown)
        if (!(*run)->complete)
            return false;
    return true;
}

bool experiment_result_has_cycles(const struct experiment_result *result)
{
    ARRAY_EACH (run, result->shown)
        if ((*run)->cycle_count > 1)
            return true;
    return false;
}

bool experiment_result_has_counters(const struct experiment_result *result)
{
    ARRAY_EACH (run, result->shown)
        if ((*run)->has_counters)
            return true;
    return false;
}

bool experiment_result_is_minor(const struct experiment_result *result, const struct device_summary *device)
{
    if (device_is_shared(device->key))
        return result->minor_shared;
    return result->minor_cpu && device_is_cpu(device->key);
}

void experiment_result_list_hosts(const struct experiment_result *result, struct names *hosts)
{
    ARRAY_EACH (run, result->all) {
        if (run->process.host)
            names_add(hosts, slice_of(run->process.host));
        ARRAY_EACH (file, run->run->files) {
            struct slice host = file_name_host(file_name_in_path(file->path), run->process.id);
            if (host.length > 0)
                names_add(hosts, host);
        }
    }
}

void experiment_result_free(struct experiment_result *result)
{
    ARRAY_EACH (run, result->all)
        run_result_free(run);
    free(result->all.items);
    free(result->shown.items);
    findings_free(&result->findings);
    *result = (struct experiment_result){0};
}

/* Older memory */

static bool lacks_weights(const struct run_result *run)
{
    const struct device_summary *leader = summary_leader(&run->summary);
    if (!leader || !device_is_cpu(leader->key) || run->uses_accelerator || run->is_from_record)
        return false;
    if ((run->lacks & LACK_WEIGHTS) || run->explanation.weights == WEIGHTS_ABSENT)
        return true;
    /* The levels alone show it if next to nothing is left at some time in the middle of the run. */
    enum { NEGLIGIBLE_PART = 100 };
    bool is_judged = run->explanation.device_count > 0;
    return !is_judged && leader->lowest_midway < MINIMUM(MIB, leader->peak / NEGLIGIBLE_PART);
}

void older_memory_note(const struct experiment_result *result, bool *is_told, finding_list *findings)
{
    ARRAY_EACH (run, result->shown) {
        if (*is_told || !lacks_weights(*run))
            continue;
        findings_add(findings, SEVERITY_NOTE,
                     "a CPU's figures and ratios leave out what was allocated before profiling, usually the "
                     "weights and optimizer state");
        findings_advise(findings, "`tracepeak record` counts them");
        *is_told = true;
    }
}
