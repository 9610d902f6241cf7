#include "cli/group.h"

#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"

#include <inttypes.h>
#include <sys/stat.h>

struct group *groups_open(struct session *session, const struct method *method, bool counts_experiments)
{
    struct group *groups = alloc_zeroed(session->experiments.count, sizeof *groups), *group = groups;
    uint64_t bytes = 0;
    bool sizes_known = true;
    ARRAY_EACH (experiment, session->experiments) {
        *group = (struct group){.experiment = experiment,
                                .jobs = alloc_zeroed(experiment->runs.count, sizeof *group->jobs)};
        for (size_t i = 0; i < experiment->runs.count; i++) {
            const struct run *run = &experiment->runs.items[i];
            struct stat status;
            group->jobs[i] = (struct job){.experiment = experiment,
                                          .run = run,
                                          .facts.rank = UNKNOWN,
                                          .result = alloc_zeroed(method->result_size, 1)};
            if (run->path && stat(run->path, &status) == 0 && S_ISREG(status.st_mode))
                bytes += (uint64_t)status.st_size;
            else if (run->path)
                sizes_known = false;
        }
        group++;
    }
    session->progress = progress_start(session->args->quiet, sizes_known ? bytes : 0,
                                       counts_experiments ? session->experiments.count : 0);
    return groups;
}

struct pool {
    const struct session *session;
    const struct method *method;
    ARRAY(struct job *) jobs;
};

static void run_job(void *context, size_t index)
{
    struct pool *pool = context;
    struct job *job = pool->jobs.items[index];
    struct reading reading = {0};
    struct error *error = &job->facts.error;
    bool ok = pool->method->analyse(pool->session, job, &reading, error);
    /* A store that failed ends its sweeps early, which can look like another fault. */
    ok = trace_check(&reading.trace, error) && ok;
    job_close(&reading);
    job->facts.state = ok                                            ? JOB_DONE
                       : error->foreign && job->run->found_by_search ? JOB_PASSED_OVER
                                                                     : JOB_FAILED;
}

void groups_read(const struct session *session, const struct method *method, struct group *groups,
                 size_t count, size_t threads)
{
    struct pool pool = {.session = session, .method = method};
    for (struct group *group = groups; group < groups + count; group++)
        for (size_t i = 0; i < group->experiment->runs.count; i++)
            if (group->jobs[i].run->path)
                *ARRAY_PUSH(pool.jobs) = &group->jobs[i];
    /* With few runs, the last would be left alone on one core unless each can use two. */
    size_t each =
        threads < 2 || pool.jobs.count >= 4 * threads ? 1 : MAXIMUM(2, threads / MAXIMUM(pool.jobs.count, 1));
    ARRAY_EACH (job, pool.jobs)
        (*job)->threads = each;
    threads_for_each(pool.jobs.count, threads, run_job, &pool);
    free(pool.jobs.items);
}

static int compare_ranks(const void *a, const void *b)
{
    const struct job *first = *(struct job *const *)a, *second = *(struct job *const *)b;
    if (first->experiment->of_workers && first->run->folder != second->run->folder)
        return ORDER(first->run->folder, second->run->folder);
    if (first->facts.rank != second->facts.rank)
        return ORDER(first->facts.rank, second->facts.rank);
    int order = text_compare_natural(first->run->label, second->run->label);
    return order ? order : ORDER(first, second);
}

/* Whether every run of the sorted list has a rank, and no two of a folder the same. */
static bool has_distinct_ranks(struct job *const *runs, size_t count, bool by_folder)
{
    for (size_t i = 0; i < count; i++) {
        bool neighbours = i && (!by_folder || runs[i]->run->folder == runs[i - 1]->run->folder);
        if (runs[i]->facts.rank == UNKNOWN || (neighbours && runs[i]->facts.rank == runs[i - 1]->facts.rank))
            return false;
    }
    return true;
}

static int compare_places(const void *a, const void *b)
{
    return ORDER(*(struct job *const *)a, *(struct job *const *)b);
}

static void order_and_label(const struct session *session, const struct method *method, struct group *group)
{
    const struct experiment *experiment = group->experiment;
    bool labelled = session->args->input.labels.count, ranked = false;
    if (experiment->of_workers || (experiment->of_files && method->kinship == RUNS_BY_RANK && !labelled)) {
        ARRAY_SORT(group->runs, compare_ranks);
        ranked = has_distinct_ranks(group->runs.items, group->runs.count, experiment->of_workers);
        if (!ranked && (experiment->of_workers || group->runs.count <= MANY_RUNS))
            ARRAY_SORT(group->runs, compare_places);
    }
    bool prefixed = labelled || ARRAY_LAST(experiment->runs).folder > 0;
    ARRAY_EACH (place, group->runs) {
        struct job *job = *place;
        const char *folder = prefixed ? job->run->label : "", *slash = prefixed ? "/" : "";
        free(job->label);
        job->label = !job->run->worker ? alloc_text(job->run->label)
                     : ranked          ? alloc_printf("%s%srank %" PRId64, folder, slash, job->facts.rank)
                                       : alloc_printf("%s%s%s", folder, slash, job->run->worker);
    }
}

static void judge_cpu(const struct session *session, struct group *group)
{
    const char *chosen = session->args->input.devices;
    bool accelerator = false, cpu = false;
    group->cpu_peak = 0;
    ARRAY_EACH (job, group->runs) {
        ARRAY_EACH (device, (*job)->summary.devices) {
            accelerator |= device->key.type != 0;
            cpu |= !device->key.type;
            if (!device->key.type)
                group->cpu_peak = MAXIMUM(group->cpu_peak, device->failures ? MIB : device->peak);
        }
    }
    group->minor_cpu = accelerator && cpu && group->cpu_peak < MIB && !chosen;
}

void group_arrange(const struct session *session, const struct method *method, struct group *group)
{
    const struct experiment *experiment = group->experiment;
    group->runs.count = group->left_out = 0;
    for (struct job *job = group->jobs; job < group->jobs + experiment->runs.count; job++) {
        group->left_out += job->facts.state == JOB_FAILED;
        if (job->facts.state == JOB_DONE)
            *ARRAY_PUSH(group->runs) = job;
    }
    /* A comparison without one of its runs would mislead, but one bad rank must not hide hundreds. */
    if (group->left_out && method->kinship != RUNS_APART && !experiment->of_workers &&
        experiment->runs.count <= MANY_RUNS)
        group->runs.count = 0;
    order_and_label(session, method, group);
    judge_cpu(session, group);
}

static void report_notes(struct session *session, const struct group *group)
{
    enum { MOST_HINTED_RUNS = 3 };
    int64_t hinted = 0;
    ARRAY_EACH (job, group->runs) {
        bool hints = false, crowded = group->runs.count > MANY_RUNS && hinted >= MOST_HINTED_RUNS;
        ARRAY_EACH (note, (*job)->notes) {
            hints |= note->severity == SEVERITY_NOTE;
            if (note->severity == SEVERITY_WARNING || !crowded)
                session_note(session, job_source_name(*job), note);
        }
        if ((*job)->facts.unselected)
            session_say(session, SEVERITY_WARNING, "%s: %s", job_source_name(*job),
                        joined_text((*job)->facts.error.cause, (*job)->facts.error.remedy).text);
        hinted += hints;
        session->incomplete |= !(*job)->facts.complete;
    }
    if (group->runs.count > MANY_RUNS && hinted > MOST_HINTED_RUNS)
        session_say(session, SEVERITY_NOTE, "notes on %s are not shown; read a run alone to see its own",
                    units_amount(hinted - MOST_HINTED_RUNS, "more run").text);
}

/* Returns whether there is anything to present. */
static bool report(struct session *session, const struct group *group)
{
    bool devices = false;
    for (const struct job *job = group->jobs; job < group->jobs + group->experiment->runs.count; job++) {
        enum job_state state = job->facts.state;
        devices |= state == JOB_DONE && !job->facts.unselected;
        if (state == JOB_FAILED)
            session_fail(session, "%s: %s", job_source_name(job),
                         joined_text(job->facts.error.cause, job->facts.error.remedy).text);
        if (state == JOB_PASSED_OVER)
            session_say(session, SEVERITY_NOTE, "passed over %s: %.*s", job->run->path,
                        (int)strlen(job->facts.error.cause), job->facts.error.cause);
        if ((state == JOB_MISSING || state == JOB_PASSED_OVER) && group->runs.count)
            session_say(session, SEVERITY_WARNING, "the folder %s has no trace of the experiment %s",
                        job->run->label, group->experiment->name);
    }
    if (group->runs.count && !devices) {
        session_fail(
            session, "%s: %s", job_source_name(group->runs.items[0]),
            joined_text(group->runs.items[0]->facts.error.cause, group->runs.items[0]->facts.error.remedy)
                .text);
        return false;
    }
    report_notes(session, group);
    return group->runs.count;
}

static void free_group(const struct method *method, struct group *group)
{
    for (struct job *job = group->jobs; job < group->jobs + group->experiment->runs.count; job++) {
        if (method->release)
            method->release(job);
        free(job->result);
        free(job->label);
        free(job->summary.devices.items);
        findings_free(&job->notes);
    }
    free(group->jobs);
    free(group->runs.items);
}

void groups_present(struct session *session, const struct method *method, struct group *groups)
{
    bool any = false;
    progress_stop(session->progress);
    for (struct group *group = groups; group < groups + session->experiments.count; group++) {
        group_arrange(session, method, group);
        if (report(session, group)) {
            method->present(session, group);
            any = true;
        }
        free_group(method, group);
    }
    free(groups);
    if (!any && !session->errors.count)
        session_fail(session, "no file in %s is a trace; name a folder with the profiler's .json files",
                     session->args->operands.items[0]);
}

void group_run_all(struct session *session, const struct method *method)
{
    struct group *groups = groups_open(session, method, false);
    groups_read(session, method, groups, session->experiments.count, session->jobs);
    groups_present(session, method, groups);
}

bool group_hides(const struct session *session, const struct group *group,
                 const struct device_summary *device)
{
    return group->minor_cpu && !device->key.type && session->page.style != PAGE_HIDDEN;
}

void group_note_minor_cpu(struct session *session, const struct group *group)
{
    session->page.in_lines = false;
    if (group->minor_cpu)
        page_line(&session->page, "cpu: never above %s; --device cpu shows it",
                  units_bytes(group->cpu_peak).text);
}

void group_heading(struct session *session, const struct job *job, const char *device)
{
    /* An experiment of files is only named after the first of them. */
    bool same = job->experiment->of_files || strcmp(job->experiment->name, job->label) == 0;
    page_heading(&session->page, "%s%s%s%s%s%s", same ? "" : job->experiment->name, same ? "" : ": ",
                 job->label, device ? ", " : "", device ? device : "",
                 job->facts.complete ? "" : " (incomplete trace)");
}

char *group_caveat(const struct group *group)
{
    struct buffer text = {0};
    ARRAY_EACH (job, group->runs)
        if (!(*job)->facts.complete)
            buffer_printf(
                &text, "%s%s",
                text.length ? ", " : "Incomplete, so the true figures may be higher: ", (*job)->label);
    if (group->left_out)
        buffer_printf(&text, "%s%s could not be read.", text.length ? ". " : "",
                      units_amount((int64_t)group->left_out, "run").text);
    return text.length ? buffer_text(&text) : NULL;
}
