#include "gate/coverage.h"

#include "base/order.h"
#include "base/short_list.h"
#include "base/units.h"
#include "base/unknown.h"

#include <inttypes.h>
#include <string.h>

/* Ranks */

static bool all_have_ranks(const struct compared_job *compared)
{
    ARRAY_EACH (worker, compared->workers)
        if (worker->rank == UNKNOWN)
            return false;
    return true;
}

static bool any_has_rank(const struct compared_job *compared)
{
    ARRAY_EACH (worker, compared->workers)
        if (worker->rank != UNKNOWN)
            return true;
    return false;
}

static void advise_on_workers(const struct compared_job *compared, const char *noun, finding_list *findings)
{
    if (compared_job_is_job(compared))
        findings_advise(findings, "record every %s, or a reference of the same size", noun);
    else
        findings_advise(findings, "record every %s, or if the files are those of one job, give --ranks",
                        noun);
}

static bool check_ranks(const struct compared_job *compared, const struct compared_job *reference,
                        enum severity severity, finding_list *findings)
{
    struct short_list missing = {.most = 8};
    ARRAY_EACH (worker, reference->workers) {
        if (!compared_job_stands_for_rank(reference, worker) ||
            compared_job_find_rank(compared, worker->rank))
            continue;
        char *rank = alloc_printf("%" PRId64, worker->rank);
        short_list_add(&missing, rank);
        free(rank);
    }
    if (missing.count > 0) {
        findings_add(findings, severity, "%s lacks %s %s of %s", compared->label,
                     missing.count == 1 ? "rank" : "ranks", short_list_finish(&missing), reference->label);
        advise_on_workers(compared, "rank", findings);
    }
    short_list_free(&missing);
    return missing.count == 0;
}

/* Returns whether the compared job lacks no worker. */
static bool check_workers(const struct compared_job *compared, const struct compared_job *reference,
                          enum severity severity, finding_list *findings)
{
    if (!compared_job_is_job(reference))
        return true;
    if (any_has_rank(compared) && !check_ranks(compared, reference, severity, findings))
        return false;
    if (compared->workers.count >= reference->workers.count)
        return true;
    findings_add(findings, severity, "%s has %s, and %s has %zu", compared->label,
                 units_amount((int64_t)compared->workers.count, "worker").text, reference->label,
                 reference->workers.count);
    advise_on_workers(compared, "worker", findings);
    return false;
}

/* Cycles */

#define CYCLE_REMEDY "record as many, or give --cycle first here and for any saved summary"

/* A saved summary may hold any count, or none. */
static int64_t cycles_of(const struct compared_worker *worker)
{
    return MINIMUM(MAXIMUM(worker->cycle_count, 1), INT32_MAX);
}

/* Of the workers of that rank, or with UNKNOWN of all. A worker that was saved without a count has one. */
static int64_t count_cycles(const struct compared_job *compared, int64_t rank)
{
    int64_t count = 0;
    ARRAY_EACH (worker, compared->workers)
        if (rank == UNKNOWN || worker->rank == rank)
            count += cycles_of(worker);
    return count;
}

/* Returns whether the compared job has as many. */
static bool check_cycles_of_rank(const struct compared_job *compared, const struct compared_job *reference,
                                 int64_t rank, enum severity severity, finding_list *findings)
{
    int64_t count = count_cycles(compared, rank);
    int64_t expected = count_cycles(reference, rank);
    if (count >= expected)
        return true;
    struct short_text amount = units_amount(count, "cycle");
    if (rank != UNKNOWN)
        findings_add(findings, severity, "rank %" PRId64 " has %s in %s, and %" PRId64 " in %s", rank,
                     amount.text, compared->label, expected, reference->label);
    else
        findings_add(findings, severity, "%s has %s in all, and %s has %" PRId64, compared->label,
                     amount.text, reference->label, expected);
    findings_advise(findings, CYCLE_REMEDY);
    return false;
}

static int64_t fewest_cycles(const struct compared_job *compared)
{
    int64_t fewest = INT64_MAX;
    ARRAY_EACH (worker, compared->workers)
        fewest = MINIMUM(fewest, worker->cycle_count);
    return fewest;
}

/* Workers without ranks cannot be paired, since their names change with each launch. */
static void check_unpaired_cycles(const struct compared_job *compared, const struct compared_job *reference,
                                  enum severity severity, finding_list *findings)
{
    if (!check_cycles_of_rank(compared, reference, UNKNOWN, severity, findings))
        return;
    int64_t fewest = fewest_cycles(compared);
    if (compared->workers.count != reference->workers.count || fewest >= fewest_cycles(reference))
        return;
    findings_add(findings, severity, "a worker of %s has %s, and each of %s has more", compared->label,
                 units_amount(fewest, "cycle").text, reference->label);
    findings_advise(findings, CYCLE_REMEDY);
}

static void check_cycles(const struct compared_job *compared, const struct compared_job *reference,
                         enum severity severity, finding_list *findings)
{
    if (!compared_job_is_job(reference) || !all_have_ranks(reference) || !all_have_ranks(compared)) {
        check_unpaired_cycles(compared, reference, severity, findings);
        return;
    }
    ARRAY_EACH (worker, reference->workers) {
        if (!compared_job_stands_for_rank(reference, worker))
            continue;
        if (!check_cycles_of_rank(compared, reference, worker->rank, severity, findings))
            return;
    }
}

/* Devices */

static void check_device(const struct compared_job *compared, const struct compared_job *reference,
                         const struct compared_slot *expected, bool has_every_worker, enum severity severity,
                         finding_list *findings)
{
    const char *name = expected->highest.device->name;
    const struct compared_slot *found = compared_job_find_slot(compared, expected->slot);
    if (!found)
        findings_add(findings, severity, "%s has no device to match %s of %s", compared->label, name,
                     reference->label);
    else if (has_every_worker && found->worker_count < expected->worker_count)
        findings_add(findings, severity, "%s has a device to match %s in %s, and %s in %zu", compared->label,
                     name, units_amount((int64_t)found->worker_count, "worker").text, reference->label,
                     expected->worker_count);
    else
        return;
    findings_advise(findings, "record it again, or choose devices with --device");
}

void coverage_check(const struct compared_job *compared, const struct compared_job *reference,
                    enum severity severity, finding_list *findings)
{
    /* With a worker, its cycles and its devices are missing too, and one message is enough. */
    bool has_every_worker = check_workers(compared, reference, severity, findings);
    if (has_every_worker)
        check_cycles(compared, reference, severity, findings);
    ARRAY_EACH (slot, reference->slots) {
        /* Where it is absent, it is 0. */
        if (slot->slot != SLOT_OF_SHARED)
            check_device(compared, reference, slot, has_every_worker, severity, findings);
    }
}

void coverage_check_extent(const struct compared_job *compared, const struct compared_job *reference,
                           finding_list *findings)
{
    if (!(reference->workers.items[0].lacks & LACK_REST))
        lacks_describe(compared->workers.items[0].lacks & LACK_REST, SEVERITY_ERROR, compared->label,
                       findings);
}

/* The job by itself */

/* Workers of one process are stages of its work, each with as many cycles as that takes. */
static bool are_stages(const struct compared_worker *first, const struct compared_worker *second)
{
    if (first->rank != UNKNOWN || second->rank != UNKNOWN)
        return first->rank == second->rank;
    return first->run && first->run->process.id &&
           strcmp(first->run->process.id, second->run->process.id) == 0;
}

static int64_t count_cycles_of_process(const struct compared_job *compared,
                                       const struct compared_worker *worker)
{
    int64_t count = 0;
    ARRAY_EACH (other, compared->workers)
        if (other == worker || are_stages(worker, other))
            count += cycles_of(other);
    return count;
}

struct cycle_range {
    int64_t fewest;
    int64_t most;
    const struct compared_worker *shortest;
};

static struct cycle_range range_of_cycles(const struct compared_job *compared)
{
    struct cycle_range range = {.fewest = INT64_MAX, .shortest = compared->workers.items};
    ARRAY_EACH (worker, compared->workers) {
        int64_t count = count_cycles_of_process(compared, worker);
        if (count < range.fewest) {
            range.fewest = count;
            range.shortest = worker;
        }
        range.most = MAXIMUM(range.most, count);
    }
    return range;
}

void coverage_check_alone(const struct compared_job *compared, const struct compared_job *reference,
                          enum severity severity, finding_list *findings)
{
    struct cycle_range range = range_of_cycles(compared);
    if (range.fewest == range.most)
        return;
    /* Workers may follow different schedules, and a reference that is just as uneven vouches for that. */
    struct cycle_range before = reference ? range_of_cycles(reference) : (struct cycle_range){0};
    if (before.fewest == range.fewest && before.most == range.most)
        return;
    findings_add(findings, severity, "the workers of %s have from %" PRId64 " to %" PRId64 " cycles",
                 compared->label, range.fewest, range.most);
    findings_advise(findings,
                    "check that no file of %s is missing, or choose a cycle that all have with --cycle",
                    range.shortest->source);
}

void coverage_warn_of_smaller_reference(const struct compared_job *compared,
                                        const struct compared_job *reference, finding_list *findings)
{
    int64_t cycles = count_cycles(compared, UNKNOWN);
    int64_t reference_cycles = count_cycles(reference, UNKNOWN);
    if (compared->workers.count > reference->workers.count)
        findings_add(findings, SEVERITY_WARNING, "%s has %zu workers, and %s has %zu", compared->label,
                     compared->workers.count, reference->label, reference->workers.count);
    else if (cycles > reference_cycles)
        findings_add(findings, SEVERITY_WARNING, "%s has %" PRId64 " cycles in all, and %s has %" PRId64,
                     compared->label, cycles, reference->label, reference_cycles);
}
