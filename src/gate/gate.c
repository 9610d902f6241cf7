#include "gate/gate.h"

#include "base/buffer.h"
#include "base/names.h"
#include "base/text_match.h"
#include "base/units.h"
#include "base/unknown.h"
#include "gate/breaches.h"
#include "gate/saved_reference.h"
#include "gate/unknowns.h"
#include "jobs/file_name.h"
#include "jobs/order.h"
#include "model/device_choice.h"
#include "model/forward_passes.h"
#include "model/wants.h"

#include <stdlib.h>
#include <string.h>

/* What is needed while one experiment is judged. */
struct judge {
    const struct gate *gate;
    const struct limits *limits;
    unsigned needed;         /* the figures that the limits depend on */
    const char *subject;     /* what goes before its findings; may be NULL */
    bool is_reference_known; /* the reference lacks nothing that the limits depend on */
    struct comparison *comparison;
    finding_list *findings;
};

bool gate_check_operands(const struct gate *gate, const struct experiment *experiment, struct error *error)
{
    if (gate->saved_path || runs_have_several_operands(experiment))
        return true;
    if (gate->limits.peak != UNKNOWN && !limits_have_increase(&gate->limits))
        return true;
    error_set(error, "there is only one run to compare");
    error_advise(error, "give another, a saved summary with --reference, or only --max-peak");
    return false;
}

/* Passes each finding on to the user, under the experiment's name, and empties the list. Returns whether any
 * is an error. */
static bool report(const struct judge *judge, finding_list *found)
{
    bool has_errors = unknowns_report(found, judge->subject, judge->findings);
    if (has_errors)
        judge->comparison->is_unchecked = true;
    return has_errors;
}

/* The reference */

static const struct saved_device *find_saved(const struct gate *gate, const struct experiment *experiment)
{
    bool one_run = gate->has_one_experiment && !runs_have_several_operands(experiment);
    return saved_reference_find(gate->saved, gate->experiments, experiment, one_run);
}

/* Makes the saved experiment the first job, and adds the runs after it. Returns false if the file has no
 * experiment that can serve. */
static bool add_saved_reference(const struct judge *judge, const struct experiment_result *result)
{
    const struct gate *gate = judge->gate;
    finding_list found = {0};
    const struct saved_device *first = find_saved(gate, result->experiment);
    if (!first) {
        findings_add(&found, unknowns_severity(judge->limits), "%s has no experiment %s", gate->saved_path,
                     result->experiment->name);
        findings_advise(&found, "save the reference again, or compare one run at a time");
        report(judge, &found);
        return false;
    }
    compared_job_list *jobs = &judge->comparison->compared_jobs;
    saved_reference_add(jobs, gate->saved, gate->saved_path, first, gate->device_choice, judge->limits);
    compared_jobs_add_runs(jobs, result, judge->limits);

    if (!jobs->items[0].complete) {
        findings_add(&found, SEVERITY_WARNING, "%s was saved from an incomplete trace", gate->saved_path);
        findings_advise(&found, "its true peak may be higher");
    }
    if (jobs->items[0].has_reruns) {
        findings_add(&found, unknowns_severity(judge->limits), "%s was saved from more than one recording",
                     gate->saved_path);
        findings_advise(&found, "keep each recording in a folder of its own, and save the reference again");
    }
    saved_reference_check_scope(&jobs->items[0], first->window, &jobs->items[1], gate->window, gate->cycle,
                                unknowns_severity(judge->limits), &found);
    return !report(judge, &found);
}

/* Fills the comparison's jobs and sets its reference. Returns false if there should be a reference and is
 * none, or if there is nothing but the reference. */
static bool gather_jobs(const struct judge *judge, const struct experiment_result *result)
{
    const struct gate *gate = judge->gate;
    struct comparison *comparison = judge->comparison;
    if (gate->saved_path && !add_saved_reference(judge, result))
        return false;
    if (!gate->saved_path)
        compared_jobs_add_runs(&comparison->compared_jobs, result, judge->limits);
    bool is_lone_job = !gate->saved_path && !runs_have_several_operands(result->experiment);
    if (is_lone_job)
        return true;

    /* If the first operand's run is missing, the next must not take its place unseen. */
    const struct compared_job *first = &comparison->compared_jobs.items[0];
    if (first->folder != 0 || comparison->compared_jobs.count < 2)
        return false;
    comparison->reference = first;
    return true;
}

/* Whether the two are different ranks of one job, as a glob of its files gives them. The headers show that,
 * or else the files' names. */
static bool are_ranks_of_one_job(const struct compared_job *first, const struct compared_job *second)
{
    if (first->workers.items[0].rank == UNKNOWN || second->workers.items[0].rank == UNKNOWN) {
        const char *name = file_name_in_path(first->label);
        const char *other = file_name_in_path(second->label);
        return file_name_has_rank(name) && file_name_has_rank(other) && strcmp(name, other) != 0;
    }
    ARRAY_EACH (worker, second->workers)
        if (compared_job_find_rank(first, worker->rank))
            return false;
    return true;
}

/* Whether --max-peak applies to the first run too. That run is spared only as the reference of
 * --max-increase, since a change may be meant to get below its peak. */
static bool is_reference_limited(const struct judge *judge)
{
    const struct comparison *comparison = judge->comparison;
    if (judge->limits->peak == UNKNOWN || judge->gate->saved_path)
        return false;
    if (!limits_have_increase(judge->limits))
        return true;
    ARRAY_EACH (job, comparison->compared_jobs)
        if (job != comparison->reference && are_ranks_of_one_job(comparison->reference, job))
            return true;
    return false;
}

/* One job */

/* Warns if only one of the two has steps, and notes if they ran on different hardware. */
static void warn_if_unlike(const struct compared_job *job, const struct compared_job *reference,
                           finding_list *found)
{
    if (reference->profile && reference->profile->per_step != job->profile->per_step) {
        findings_add(found, SEVERITY_WARNING,
                     "only one of %s and %s has steps, so a step is compared with a whole run", job->label,
                     reference->label);
        findings_advise(found, "their times do not compare");
    }
    const struct compared_slot *now = compared_job_find_slot(job, 0);
    const struct compared_slot *before = compared_job_find_slot(reference, 0);
    if (!now || !before)
        return;
    const char *product = now->highest.device->product;
    const char *reference_product = before->highest.device->product;
    if (product[0] != '\0' && reference_product[0] != '\0' && strcmp(product, reference_product) != 0)
        findings_add(found, SEVERITY_NOTE, "%s ran on %s, and %s on %s", job->label, product,
                     reference->label, reference_product);
}

/* Returns whether the job has every file, rank, cycle and device that the limits are about. */
static bool check_coverage(const struct judge *judge, const struct compared_job *job,
                           const struct compared_job *reference)
{
    enum severity severity = unknowns_severity(judge->limits);
    bool lacks_files = job->lacks_files || (reference && reference->lacks_files);
    finding_list found = {0};
    if (reference)
        unknowns_check_coverage(job, reference, severity, &found);
    if (reference && limits_have_increase(judge->limits) && !(judge->needed & FIGURE_WINDOW))
        unknowns_check_exported_window(job, reference, &found);
    /* One message is enough for what is missing. */
    if (judge->needed && found.count == 0)
        unknowns_check_devices(job, judge->gate->device_choice, &found);
    if (!lacks_files && found.count == 0)
        unknowns_check_uneven_cycles(job, reference, severity, &found);
    if (reference && !lacks_files && found.count == 0)
        unknowns_warn_of_smaller_reference(job, reference, &found);
    if (reference)
        warn_if_unlike(job, reference, &found);
    if (lacks_files && judge->needed)
        judge->comparison->is_unchecked = true;
    return !report(judge, &found) && !lacks_files;
}

/* Returns whether the job knows the figures that are `needed`. Where it is over a limit as it stands, what it
 * does not know could only add to that, and the verdict is certain. */
static bool check_lacks(const struct judge *judge, const struct compared_job *job, unsigned needed,
                        bool is_over)
{
    /* Without a limit, the runs that were read have given their own warnings. */
    if (!judge->needed && job->workers.items[0].run)
        return true;
    finding_list found = {0};
    bool hides = unknowns_check_lacks(job, needed, is_over ? SEVERITY_WARNING : SEVERITY_ERROR, &found);
    if (unknowns_report(&found, NULL, judge->findings))
        judge->comparison->is_unchecked = true;
    return !hides;
}

static struct device_comparison pair_with_reference(const struct compared_job *job,
                                                    const struct compared_job *reference,
                                                    const struct compared_slot *slot)
{
    static const struct device_summary absent_shared = {.key = {.type = DEVICE_TYPE_SHARED}};
    struct device_comparison row = {
        .job = job,
        .reference = reference,
        .slot = slot,
        .reference_failures = UNKNOWN,
    };
    if (!reference)
        return row;
    const struct compared_slot *before = compared_job_find_slot(reference, slot->slot);
    if (before) {
        row.reference_device = before->highest.device;
        row.reference_failures = before->failures;
    } else if (slot->slot == SLOT_OF_SHARED) {
        row.reference_device = &absent_shared;
        row.reference_failures = 0;
    }
    return row;
}

bool gate_exempts(const struct gate *gate, const struct compared_job *job, const char *device_name)
{
    bool is_only_pinned = job->slots.count == 1 && job->slots.items[0].slot == SLOT_OF_PINNED;
    return device_choice_exempts(gate->device_choice, device_name) && !is_only_pinned;
}

/* Takes a row that is within the limits. */
static void note_ignored_increase(const struct judge *judge, struct device_comparison *row)
{
    const struct limits *limits = judge->limits;
    if (!row->reference_device || !limits_have_increase(limits))
        return;
    int64_t before = limits_subject(limits, row->reference_device);
    int64_t increase = limits_subject(limits, row->slot->highest.device) - before;
    if (increase <= limits_allowance(limits, before) || increase >= limits->ignore_below)
        return;
    row->is_increase_ignored = true;
    finding_list found = {0};
    findings_add(&found, SEVERITY_NOTE,
                 "%s, %s: an increase of %s is over --max-increase, but under --ignore-below %s",
                 row->job->label, row->slot->highest.device->name, units_bytes(increase).text,
                 units_bytes(limits->ignore_below).text);
    findings_advise(&found, "to fail it, give --ignore-below 0");
    report(judge, &found);
}

static enum gate_verdict judge_device(const struct judge *judge, struct device_comparison *row,
                                      finding_list *breaches)
{
    finding_list found = {0};
    bool can_be_checked = true;
    const char *name = row->slot->highest.device->name;
    bool is_exempt = gate_exempts(judge->gate, row->job, name);
    if (row->reference && !row->reference_device && !is_exempt) {
        enum severity severity = limits_have_increase(judge->limits) ? SEVERITY_ERROR : SEVERITY_WARNING;
        findings_add(&found, severity, "%s has no device to match %s of %s", row->reference->label, name,
                     row->job->label);
        findings_advise(&found, "record it again, or choose devices with --device");
        can_be_checked = !report(judge, &found);
    }
    breaches_find(row, judge->limits, &found);

    bool is_over = found.count > 0;
    ARRAY_EACH (breach, found) {
        if (is_exempt) {
            struct finding warning = {.severity = SEVERITY_WARNING, .cause = breach->cause};
            findings_add_copy(judge->findings, judge->subject, &warning);
            findings_advise(judge->findings, "limits apply to %s only if --device names it", name);
        } else {
            findings_add_copy(breaches, NULL, breach);
        }
    }
    findings_free(&found);
    if (is_exempt || !judge->needed)
        return GATE_UNJUDGED;
    if (is_over)
        return GATE_FAILED;
    note_ignored_increase(judge, row);
    if (row->depends_on_next_step) {
        findings_add(
            &found, SEVERITY_ERROR,
            row->reference->workers.items[0].run
                ? "%s has only the first step, and its next step may peak as high as %s does"
                : "%s has only the first step, and its summary cannot show whether the higher peak of "
                  "%s is a real increase",
            row->reference->label, row->job->label);
        findings_advise(&found, "record two steps or more of it");
        can_be_checked = !report(judge, &found);
    }
    return can_be_checked ? GATE_OK : GATE_UNCHECKED;
}

/* Returns what the verdict is confined to, which the caller frees, or NULL if it is about the whole job. */
static char *describe_what_is_covered(const struct judge *judge, const struct compared_job *job,
                                      const struct compared_job *reference)
{
    struct buffer covers = {0};
    unknowns_narrow_verdict(job, reference, judge->needed, &covers, judge->findings);
    bool is_first_step = false;
    ARRAY_EACH (slot, job->slots)
        if (slot->next_highest.device->next_step_adds > 0)
            is_first_step = true;
    if (is_first_step && reference && !compared_worker_shows_later_steps(&reference->workers.items[0]) &&
        limits_have_increase(judge->limits)) {
        buffer_printf(&covers, "%sa first step", covers.length > 0 ? ", " : "");
        findings_add(judge->findings, SEVERITY_WARNING,
                     "%s has only the first step, so --max-increase does not cover the optimizer's state",
                     job->label);
        findings_advise(judge->findings, "record two steps or more, or keep a small export as the reference");
    }
    return covers.length > 0 ? buffer_text(&covers) : NULL;
}

static void judge_job(const struct judge *judge, const struct compared_job *job,
                      const struct compared_job *reference)
{
    struct comparison *comparison = judge->comparison;
    bool has_everything = check_coverage(judge, job, reference);

    size_t first_row = comparison->devices.count;
    finding_list breaches = {0};
    bool fails_for_failures = false;
    ARRAY_EACH (slot, job->slots) {
        struct device_comparison row = pair_with_reference(job, reference, slot);
        row.verdict = judge_device(judge, &row, &breaches);
        if (row.fails_for_failures)
            fails_for_failures = true;
        *ARRAY_PUSH(comparison->devices) = row;
    }
    /* A failed request that no row fails for makes them all fail. */
    const struct compared_worker *failing =
        breaches_find_other_failures(job, reference, judge->limits, &breaches);
    if (!failing && !fails_for_failures)
        failing = breaches_find_last_failure(job, judge->limits, &breaches);

    bool is_known = check_lacks(judge, job, judge->needed, breaches.count > 0);
    bool is_complete = job->complete && (!reference || reference->complete);
    bool can_pass = has_everything && is_known && is_complete && judge->is_reference_known;
    char *covers = has_everything && is_known ? describe_what_is_covered(judge, job, reference) : NULL;
    for (size_t i = first_row; i < comparison->devices.count; i++) {
        struct device_comparison *row = &comparison->devices.items[i];
        if (row->verdict == GATE_UNJUDGED)
            continue;
        if (failing && row->verdict != GATE_FAILED) {
            row->verdict = GATE_FAILED;
            row->blamed.worker = failing;
            row->blamed_cycle = UNKNOWN;
        }
        if (row->verdict == GATE_OK && !can_pass) {
            row->verdict = GATE_UNCHECKED;
            ARRAY_EACH (worker, job->workers) {
                if (!worker->run->complete) {
                    row->blamed.worker = worker;
                    row->blamed_cycle = UNKNOWN;
                    break;
                }
            }
        }
        if (covers)
            row->covers = alloc_text(covers);
    }
    free(covers);
    ARRAY_EACH (breach, breaches)
        findings_add_copy(&comparison->breaches, judge->subject, breach);
    findings_free(&breaches);
}

/* One experiment */

bool gate_judge(const struct gate *gate, const struct experiment_result *result,
                struct comparison *comparison, finding_list *findings)
{
    struct judge judge = {
        .gate = gate,
        .limits = &gate->limits,
        .needed = unknowns_needed(&gate->limits, gate->window),
        .subject = runs_own_name(result->experiment),
        .is_reference_known = true,
        .comparison = comparison,
        .findings = findings,
    };
    if (judge.needed) {
        finding_list found = {0};
        unknowns_check_runs(result, &found);
        report(&judge, &found);
        if (result->failed_count > 0)
            comparison->is_unchecked = true;
    }
    if (!gather_jobs(&judge, result))
        return false;

    const struct compared_job *reference = comparison->reference;
    if (reference && is_reference_limited(&judge)) {
        judge_job(&judge, reference, NULL);
    } else if (reference) {
        struct limits increase = gate->limits;
        increase.peak = UNKNOWN;
        judge.is_reference_known =
            check_lacks(&judge, reference, unknowns_needed(&increase, gate->window), false);
    }
    ARRAY_EACH (job, comparison->compared_jobs)
        if (job != reference)
            judge_job(&judge, job, reference);
    ARRAY_EACH (breach, comparison->breaches)
        findings_add_copy(findings, NULL, breach);
    return true;
}

/* All experiments */

void gate_check_all_were_run(const struct gate *gate, const struct names *traceless, struct names *not_run,
                             finding_list *findings)
{
    /* A user who names an experiment or its files means only that one. */
    if (!gate->saved_path || !gate->experiments->items[0].found_by_search)
        return;

    struct names seen = {0};
    ARRAY_EACH (experiment, *gate->experiments) {
        if (names_find(traceless, slice_of(experiment->name)) != NAME_NONE)
            continue;
        const struct saved_device *counterpart = find_saved(gate, experiment);
        if (counterpart)
            names_add(&seen, slice_of(counterpart->experiment));
    }
    finding_list found = {0};
    ARRAY_EACH (row, *gate->saved) {
        if (names_find(&seen, slice_of(row->experiment)) != NAME_NONE)
            continue;
        names_add(&seen, slice_of(row->experiment));
        names_add(not_run, slice_of(row->experiment));
        findings_add(&found, unknowns_severity(&gate->limits), "the experiment %s of %s has no run",
                     row->experiment, gate->saved_path);
        findings_advise(&found, "record it, or save the reference again");
    }
    unknowns_report(&found, NULL, findings);
    names_free(&seen);
}

/* Measuring a run */

unsigned gate_run_wants(const struct gate *gate)
{
    unsigned wants = WANT_MEMORY | WANT_BLOCKS | WANT_LOOP | WANT_GPU | WANT_LAUNCHES;
    /* The forward passes show that a model ran, whose weights a peak must have, and how long the next step
     * holds an output. */
    if (limits_have_any(&gate->limits))
        wants |= FORWARD_PASS_WANTS;
    if (gate->phase_pattern)
        wants |= WANT_HOST;
    return wants;
}

static void warn_about_run(const struct gate *gate, const struct trace *trace, struct run_result *run)
{
    finding_list *findings = &run->findings;
    if (gate->phase_pattern && run->profile.phases.count == 0) {
        findings_add(findings, SEVERITY_WARNING, "no host span matches --span '%s'", gate->phase_pattern);
        findings_advise(findings, "%s%s", window_advice_on_names(trace),
                        text_advice_on_brackets(gate->phase_pattern));
    }
    struct launch_counts launches = run->profile.launches;
    if (launches.without_work > 0) {
        findings_add(findings, SEVERITY_WARNING, "no kernel was recorded for %s of its %s launches",
                     units_count(launches.without_work).text, units_count(launches.all).text);
        findings_advise(
            findings, "its times may be too short; call torch.cuda.synchronize() before the last step ends");
    }
    if (trace->has.unassigned_gpu_work) {
        findings_add(findings, SEVERITY_WARNING,
                     "its GPU work cannot be told from that of the file's other processes");
        findings_advise(findings, "its time is that of the host alone");
    }
    if (run->summary.other_failures > 0 && !limits_forbid_failures(&gate->limits))
        findings_add(findings, SEVERITY_WARNING,
                     "it ran out of memory outside the window, or on a device that is not compared");
}

bool gate_run_measure(const struct gate *gate, struct trace *trace, const struct block_log *log,
                      struct window window, struct run_result *run, struct error *error)
{
    /* A part of a step asks about no other step. */
    bool asks_about_next_step = limits_have_any(&gate->limits) && !window_cuts_memory(trace, window);
    if (!run_result_look_at_blocks(run, trace, log, asks_about_next_step, error))
        return false;
    if (gate->limits.reserved && !run_result_keep_reserved(run, trace, error))
        return false;
    if (!profile_measure(trace, window, &run->summary, gate->phase_pattern, &run->profile, error))
        return false;
    warn_about_run(gate, trace, run);
    return true;
}
