#include "jobs/job.h"

#include "base/short_list.h"
#include "base/unknown.h"
#include "jobs/file_name.h"

#include <string.h>

static size_t count_done(struct job job)
{
    size_t count = 0;
    for (size_t i = 0; i < job.count; i++)
        if (job.workers[i].state == RUN_DONE)
            count++;
    return count;
}

void job_pass_over_idle(struct job job)
{
    if (count_done(job) == 0)
        return;
    for (size_t i = 0; i < job.count; i++)
        if (job.workers[i].may_be_idle)
            job.workers[i].state = RUN_IDLE;
}

/* Reruns */

static bool have_different_ranks(const struct run_result *first, const struct run_result *second)
{
    return first->rank != UNKNOWN && second->rank != UNKNOWN && first->rank != second->rank;
}

/* In containers every launch gets the same process number, and only the machine's name differs. */
static bool are_on_different_hosts(const struct run_result *first, const struct run_result *second)
{
    if (first->process.host && second->process.host)
        return strcmp(first->process.host, second->process.host) != 0;
    return first->run != second->run && file_name_ends_in_process(first->run->worker, first->process.id) &&
           file_name_ends_in_process(second->run->worker, second->process.id);
}

/* Lightning writes a file for each stage of one process, under names of their own. */
static bool may_be_one_process(const struct run_result *first, const struct run_result *second)
{
    if (strcmp(first->process.id, second->process.id) != 0)
        return false;
    return !have_different_ranks(first, second) && !are_on_different_hosts(first, second);
}

/* Returns words for what shows that two workers are of different launches, or NULL if nothing does. */
static const char *sign_of_rerun(const struct run_result *first, const struct run_result *second,
                                 bool ranks_declared)
{
    bool share_files =
        first->run == second->run && first->process.origin.first_file == second->process.origin.first_file;
    if (share_files || may_be_one_process(first, second))
        return NULL;
    if (first->run == second->run && !(ranks_declared && have_different_ranks(first, second)))
        return "have the same worker's name";
    if (first->rank != second->rank)
        return NULL;
    if (first->rank != UNKNOWN)
        return "have the same rank";
    if (first->process.time.start > second->process.time.end ||
        second->process.time.start > first->process.time.end)
        return "have no rank and do not overlap in time";
    return NULL;
}

static void describe_reruns(struct job job, const char *sign, struct error *error)
{
    const struct run *run = job.workers[0].run;
    struct short_list files = {.most = 6};
    for (size_t i = 0; i < job.count; i++) {
        const struct run_result *worker = &job.workers[i];
        if (worker->is_rerun)
            short_list_add(&files, worker->run->files.items[worker->process.origin.first_file].path);
    }
    error_set(error, "%s holds more than one recording, since different processes %s: %s", run->job, sign,
              short_list_finish(&files));
    if (run->in_subfolders)
        error_advise(error, "its subfolders are not the cycles of one job, so name them in its place");
    else
        error_advise(error, "keep each recording in a folder of its own");
    short_list_free(&files);
}

static bool is_read_worker(const struct run_result *result)
{
    /* A log has no process. */
    return result->state == RUN_DONE && result->run->worker && result->process.id;
}

bool job_find_reruns(struct job job, bool ranks_declared, struct error *error)
{
    const char *first_sign = NULL;
    for (size_t later = 1; later < job.count; later++) {
        for (size_t earlier = 0; earlier < later; earlier++) {
            struct run_result *first = &job.workers[earlier];
            struct run_result *second = &job.workers[later];
            if (!is_read_worker(first) || !is_read_worker(second))
                continue;
            const char *sign = sign_of_rerun(first, second, ranks_declared);
            if (!sign)
                continue;
            first->is_rerun = true;
            second->is_rerun = true;
            if (!first_sign)
                first_sign = sign;
        }
    }
    if (!first_sign)
        return false;
    describe_reruns(job, first_sign, error);
    return true;
}

/* Counterparts */

static const struct run_result *find_by_rank_or_name(struct job other, const struct run_result *worker)
{
    const struct run_result *of_same_rank = NULL;
    for (size_t i = 0; i < other.count; i++) {
        const struct run_result *candidate = &other.workers[i];
        if (candidate->state != RUN_DONE || have_different_ranks(candidate, worker))
            continue;
        if (candidate->worker && worker->worker && strcmp(candidate->worker, worker->worker) == 0)
            return candidate;
        if (!of_same_rank && worker->rank != UNKNOWN && candidate->rank == worker->rank)
            of_same_rank = candidate;
    }
    return of_same_rank;
}

static const struct run_result *find_by_place(struct job other, struct job job,
                                              const struct run_result *worker)
{
    if (count_done(other) != count_done(job))
        return NULL;
    size_t place = count_done((struct job){.workers = job.workers, .count = (size_t)(worker - job.workers)});
    for (size_t i = 0; i < other.count; i++) {
        if (other.workers[i].state != RUN_DONE)
            continue;
        if (place == 0)
            return &other.workers[i];
        place--;
    }
    return NULL;
}

const struct run_result *job_counterpart(struct job other, struct job job, const struct run_result *worker)
{
    const struct run_result *found = find_by_rank_or_name(other, worker);
    if (found)
        return found;
    found = find_by_place(other, job, worker);
    /* Two lone runs are there to be compared, whatever their ranks. */
    if (found && count_done(job) > 1 && have_different_ranks(found, worker))
        return NULL;
    return found;
}
