#include "gate/unknowns.h"

#include "base/order.h"
#include "base/short_list.h"
#include "base/units.h"
#include "base/unknown.h"
#include "model/device_choice.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LEVELS = FIGURE_PEAK | FIGURE_INCREASE | FIGURE_RISE };

/* This table says which figures each lack hides. */
static const struct {
    enum lack lack;
    unsigned hides;
} rules[] = {
    {.lack = LACK_HISTORY, .hides = LEVELS | FIGURE_GROWTH},
    {.lack = LACK_START, .hides = LEVELS},
    {.lack = LACK_END, .hides = LEVELS | FIGURE_GROWTH},
    {.lack = LACK_FINISH, .hides = LEVELS | FIGURE_GROWTH},
    {.lack = LACK_GPU_MEMORY, .hides = LEVELS | FIGURE_GROWTH},
    {.lack = LACK_GPU_TOTALS, .hides = FIGURE_PEAK | FIGURE_INCREASE},
    {.lack = LACK_CPU_TOTALS, .hides = FIGURE_PEAK},
    {.lack = LACK_WEIGHTS, .hides = FIGURE_PEAK},
    {.lack = LACK_STEP_TIMES, .hides = FIGURE_WINDOW | FIGURE_GROWTH},
    {.lack = LACK_UNIQUE_STEP, .hides = FIGURE_WINDOW},
};

unsigned unknowns_needed(const struct limits *limits, const struct window_request *window)
{
    unsigned needed = 0;
    if (limits->peak != UNKNOWN)
        needed |= limits->relative ? FIGURE_RISE : FIGURE_PEAK;
    if (limits_have_increase(limits))
        needed |= limits->relative ? FIGURE_RISE : FIGURE_INCREASE;
    if (limits->growth != UNKNOWN)
        needed |= FIGURE_GROWTH;
    if (needed && window_is_requested(window))
        needed |= FIGURE_WINDOW;
    return needed;
}

enum severity unknowns_severity(const struct limits *limits)
{
    return limits_have_any(limits) ? SEVERITY_ERROR : SEVERITY_WARNING;
}

bool unknowns_report(finding_list *found, const char *subject, finding_list *findings)
{
    ARRAY_EACH (finding, *found) {
        if (finding->severity == SEVERITY_ERROR) {
            char *cause = alloc_printf("%s, so the limit cannot be checked", finding->cause);
            free(finding->cause);
            finding->cause = cause;
        }
        findings_add_copy(findings, subject, finding);
    }
    bool has_errors = findings_have(found, SEVERITY_ERROR);
    findings_free(found);
    return has_errors;
}

/* What a run does not know */

/* Returns the lacks of all the job's workers. In a job on GPUs, a worker on the CPU alone loads data or
 * serves requests, so it has no weights to lack. */
static unsigned lacks_of(const struct compared_job *job)
{
    unsigned lacks = 0;
    bool uses_accelerator = false;
    ARRAY_EACH (worker, job->workers) {
        lacks |= worker->lacks;
        if (worker->uses_accelerator)
            uses_accelerator = true;
    }
    return uses_accelerator ? lacks & ~LACKS_OF_WEIGHTS : lacks;
}

/* Names the workers that have the lack: "a.json", or "a.json and 3 more". The caller frees the result. */
static char *name_workers_with(const struct compared_job *job, enum lack lack)
{
    const struct compared_worker *first = NULL;
    size_t others = 0;
    ARRAY_EACH (worker, job->workers) {
        if (!(worker->lacks & lack))
            continue;
        if (!first)
            first = worker;
        else if (worker->source != first->source)
            others++;
    }
    const char *source = first ? first->source : job->label;
    return others == 0 ? alloc_text(source) : alloc_printf("%s and %zu more", source, others);
}

bool unknowns_check_lacks(const struct compared_job *job, unsigned needed, enum severity severity,
                          finding_list *findings)
{
    unsigned lacks = lacks_of(job);
    bool any_hides = false;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        bool hides = rules[i].hides & needed;
        /* Where weights hide nothing, unknowns_narrow_verdict says what there is to say. */
        if (!(lacks & rules[i].lack) || (!hides && rules[i].lack == LACK_WEIGHTS))
            continue;
        char *subject = name_workers_with(job, rules[i].lack);
        lacks_describe(rules[i].lack, hides ? severity : SEVERITY_WARNING, subject, findings);
        free(subject);
        if (hides)
            any_hides = true;
    }
    return any_hides;
}

void unknowns_narrow_verdict(const struct compared_job *job, const struct compared_job *reference,
                             unsigned needed, struct buffer *covers, finding_list *findings)
{
    static const char on_cpu[] = "on the CPU, the verdict covers only what was allocated while recording";
    unsigned lacks = lacks_of(job);
    if (reference && (needed & FIGURE_INCREASE))
        lacks |= lacks_of(reference);
    if ((needed & (FIGURE_PEAK | FIGURE_INCREASE)) && (lacks & (LACKS_OF_WEIGHTS | LACK_CPU_TOTALS))) {
        buffer_add(covers, "what was allocated while recording");
        if (!findings_include(findings, on_cpu)) {
            findings_add(findings, SEVERITY_WARNING, on_cpu);
            findings_advise(findings, "`tracepeak record` covers the weights too");
        }
    }
    if (lacks_of(job) & LACK_REST) {
        buffer_printf(covers, "%sa window", covers->length > 0 ? ", " : "");
        findings_add(findings, SEVERITY_WARNING,
                     "%s is the export of a window, and the verdict covers only that", job->label);
    }

    int64_t world_size = UNKNOWN;
    int64_t recorded = 0;
    ARRAY_EACH (worker, job->workers) {
        world_size = MAXIMUM(world_size, worker->world_size);
        if (compared_job_is_first_of_rank(job, worker))
            recorded++;
    }
    /* A file that stands by itself is meant to be judged by itself. */
    if (compared_job_has_named_workers(job) && recorded > 0 && recorded < world_size) {
        buffer_printf(covers, "%s%" PRId64 " of %" PRId64 " ranks", covers->length > 0 ? ", " : "", recorded,
                      world_size);
        findings_add(findings, SEVERITY_WARNING, "%s has %" PRId64 " of its job's %" PRId64 " ranks",
                     job->label, recorded, world_size);
        findings_advise(findings, "the others are not judged, and may peak higher");
    }
}

/* Missing runs and chosen devices */

void unknowns_check_runs(const struct experiment_result *result, finding_list *findings)
{
    ARRAY_EACH (run, result->all) {
        if (!experiment_result_lacks_job(result, run))
            continue;
        findings_add(findings, SEVERITY_ERROR, "the run in %s is missing", run->run->job);
        findings_advise(findings, "record it, or name the experiments to check");
    }
}

void unknowns_check_devices(const struct compared_job *job, const char *choice, finding_list *findings)
{
    struct names devices = {0};
    ARRAY_EACH (worker, job->workers)
        ARRAY_EACH (device, worker->summary->devices)
            names_add(&devices, slice_of(device->name));
    struct slice absent;
    if (names_count(&devices) == 0) {
        findings_add(findings, SEVERITY_ERROR, "%s has none of the chosen devices", job->label);
        findings_advise(findings, "change --device");
    } else if (device_choice_find_absent(choice, &devices, &absent)) {
        findings_add(findings, SEVERITY_ERROR, "%s has no device %.*s", job->label, (int)absent.length,
                     absent.data);
        findings_advise(findings, "change --device");
    }
    names_free(&devices);
}

/* Workers that the reference has */

static void advise_on_workers(const struct compared_job *job, const char *noun, finding_list *findings)
{
    if (compared_job_has_named_workers(job))
        findings_advise(findings, "record every %s, or a reference of the same size", noun);
    else
        findings_advise(findings, "record every %s, or if the files are those of one job, give --ranks",
                        noun);
}

/* Returns whether the job has every rank of the reference. */
static bool check_ranks(const struct compared_job *job, const struct compared_job *reference,
                        enum severity severity, finding_list *findings)
{
    struct short_list missing = {.most = 8};
    ARRAY_EACH (worker, reference->workers) {
        if (!compared_job_is_first_of_rank(reference, worker) || compared_job_find_rank(job, worker->rank))
            continue;
        char *rank = alloc_printf("%" PRId64, worker->rank);
        short_list_add(&missing, rank);
        free(rank);
    }
    if (missing.count > 0) {
        findings_add(findings, severity, "%s lacks %s %s of %s", job->label,
                     missing.count == 1 ? "rank" : "ranks", short_list_finish(&missing), reference->label);
        advise_on_workers(job, "rank", findings);
    }
    short_list_free(&missing);
    return missing.count == 0;
}

/* Returns whether the job lacks no worker. */
static bool check_workers(const struct compared_job *job, const struct compared_job *reference,
                          enum severity severity, finding_list *findings)
{
    if (!compared_job_has_named_workers(reference))
        return true;
    bool has_ranks = false;
    ARRAY_EACH (worker, job->workers)
        if (worker->rank != UNKNOWN)
            has_ranks = true;
    if (has_ranks && !check_ranks(job, reference, severity, findings))
        return false;
    if (job->workers.count >= reference->workers.count)
        return true;
    findings_add(findings, severity, "%s has %s, and %s has %zu", job->label,
                 units_amount((int64_t)job->workers.count, "worker").text, reference->label,
                 reference->workers.count);
    advise_on_workers(job, "worker", findings);
    return false;
}

/* Cycles that the reference has */

#define CYCLE_REMEDY "record as many, or give --cycle first here and for any saved summary"

/* A saved summary may hold any count, or none. A worker that was saved without a count has one cycle. */
static int64_t cycles_of(const struct compared_worker *worker)
{
    return MINIMUM(MAXIMUM(worker->cycle_count, 1), INT32_MAX);
}

/* Counts the cycles of the workers of that rank, or of all workers if the rank is UNKNOWN. */
static int64_t count_cycles(const struct compared_job *job, int64_t rank)
{
    int64_t count = 0;
    ARRAY_EACH (worker, job->workers)
        if (rank == UNKNOWN || worker->rank == rank)
            count += cycles_of(worker);
    return count;
}

/* Returns whether the job has as many cycles of that rank as the reference. */
static bool check_cycles_of_rank(const struct compared_job *job, const struct compared_job *reference,
                                 int64_t rank, enum severity severity, finding_list *findings)
{
    int64_t count = count_cycles(job, rank);
    int64_t expected = count_cycles(reference, rank);
    if (count >= expected)
        return true;
    struct short_text amount = units_amount(count, "cycle");
    if (rank != UNKNOWN)
        findings_add(findings, severity, "rank %" PRId64 " has %s in %s, and %" PRId64 " in %s", rank,
                     amount.text, job->label, expected, reference->label);
    else
        findings_add(findings, severity, "%s has %s in all, and %s has %" PRId64, job->label, amount.text,
                     reference->label, expected);
    findings_advise(findings, CYCLE_REMEDY);
    return false;
}

static int64_t fewest_cycles(const struct compared_job *job)
{
    int64_t fewest = INT64_MAX;
    ARRAY_EACH (worker, job->workers)
        fewest = MINIMUM(fewest, worker->cycle_count);
    return fewest;
}

/* Workers without ranks cannot be paired, since their names change with each launch. */
static void check_unpaired_cycles(const struct compared_job *job, const struct compared_job *reference,
                                  enum severity severity, finding_list *findings)
{
    if (!check_cycles_of_rank(job, reference, UNKNOWN, severity, findings))
        return;
    int64_t fewest = fewest_cycles(job);
    if (job->workers.count != reference->workers.count || fewest >= fewest_cycles(reference))
        return;
    findings_add(findings, severity, "a worker of %s has %s, and each of %s has more", job->label,
                 units_amount(fewest, "cycle").text, reference->label);
    findings_advise(findings, CYCLE_REMEDY);
}

static bool all_have_ranks(const struct compared_job *job)
{
    ARRAY_EACH (worker, job->workers)
        if (worker->rank == UNKNOWN)
            return false;
    return true;
}

static void check_cycles(const struct compared_job *job, const struct compared_job *reference,
                         enum severity severity, finding_list *findings)
{
    if (!compared_job_has_named_workers(reference) || !all_have_ranks(reference) || !all_have_ranks(job)) {
        check_unpaired_cycles(job, reference, severity, findings);
        return;
    }
    ARRAY_EACH (worker, reference->workers) {
        if (!compared_job_is_first_of_rank(reference, worker))
            continue;
        if (!check_cycles_of_rank(job, reference, worker->rank, severity, findings))
            return;
    }
}

/* The job against its reference */

void unknowns_check_coverage(const struct compared_job *job, const struct compared_job *reference,
                             enum severity severity, finding_list *findings)
{
    /* If a worker is missing, so are its cycles and its devices, and one message is enough. */
    bool has_every_worker = check_workers(job, reference, severity, findings);
    if (has_every_worker)
        check_cycles(job, reference, severity, findings);

    ARRAY_EACH (expected, reference->slots) {
        /* A run without the device `shared` has no shared memory, so nothing is missing. `pinned` is missed
         * only if --device names it, which unknowns_check_devices sees to. */
        if (expected->slot == SLOT_OF_SHARED || expected->slot == SLOT_OF_PINNED)
            continue;
        const char *name = expected->highest.device->name;
        const struct compared_slot *found = compared_job_find_slot(job, expected->slot);
        if (!found)
            findings_add(findings, severity, "%s has no device to match %s of %s", job->label, name,
                         reference->label);
        else if (has_every_worker && found->worker_count < expected->worker_count)
            findings_add(findings, severity, "%s has a device to match %s in %s, and %s in %zu", job->label,
                         name, units_amount((int64_t)found->worker_count, "worker").text, reference->label,
                         expected->worker_count);
        else
            continue;
        findings_advise(findings, "record it again, or choose devices with --device");
    }
}

void unknowns_check_exported_window(const struct compared_job *job, const struct compared_job *reference,
                                    finding_list *findings)
{
    if (!(reference->workers.items[0].lacks & LACK_REST))
        lacks_describe(job->workers.items[0].lacks & LACK_REST, SEVERITY_ERROR, job->label, findings);
}

void unknowns_warn_of_smaller_reference(const struct compared_job *job, const struct compared_job *reference,
                                        finding_list *findings)
{
    int64_t cycles = count_cycles(job, UNKNOWN);
    int64_t reference_cycles = count_cycles(reference, UNKNOWN);
    if (job->workers.count > reference->workers.count)
        findings_add(findings, SEVERITY_WARNING, "%s has %zu workers, and %s has %zu", job->label,
                     job->workers.count, reference->label, reference->workers.count);
    else if (cycles > reference_cycles)
        findings_add(findings, SEVERITY_WARNING, "%s has %" PRId64 " cycles in all, and %s has %" PRId64,
                     job->label, cycles, reference->label, reference_cycles);
}

/* Workers with unequal numbers of cycles */

static bool are_of_one_process(const struct compared_worker *first, const struct compared_worker *second)
{
    if (first->rank != UNKNOWN || second->rank != UNKNOWN)
        return first->rank == second->rank;
    return first->run && first->run->process.id &&
           strcmp(first->run->process.id, second->run->process.id) == 0;
}

struct cycle_range {
    int64_t fewest;
    int64_t most;
    const struct compared_worker *shortest;
};

static struct cycle_range range_of_cycles(const struct compared_job *job)
{
    struct cycle_range range = {.fewest = INT64_MAX, .shortest = job->workers.items};
    ARRAY_EACH (worker, job->workers) {
        /* Workers of one process are stages of its work, each with as many cycles as that takes. */
        int64_t count = 0;
        ARRAY_EACH (other, job->workers)
            if (other == worker || are_of_one_process(worker, other))
                count += cycles_of(other);
        if (count < range.fewest) {
            range.fewest = count;
            range.shortest = worker;
        }
        range.most = MAXIMUM(range.most, count);
    }
    return range;
}

void unknowns_check_uneven_cycles(const struct compared_job *job, const struct compared_job *reference,
                                  enum severity severity, finding_list *findings)
{
    struct cycle_range range = range_of_cycles(job);
    if (range.fewest == range.most)
        return;
    /* Workers may follow different schedules, and a reference that is just as uneven vouches for that. */
    struct cycle_range before = reference ? range_of_cycles(reference) : (struct cycle_range){0};
    if (before.fewest == range.fewest && before.most == range.most)
        return;
    findings_add(findings, severity, "the workers of %s have from %" PRId64 " to %" PRId64 " cycles",
                 job->label, range.fewest, range.most);
    findings_advise(findings,
                    "check that no file of %s is missing, or choose a cycle that all have with --cycle",
                    range.shortest->source);
}
