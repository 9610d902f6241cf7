#include "gate/gate.h"

#include "analysis/device_choice.h"
#include "base/buffer.h"
#include "base/names.h"
#include "base/units.h"
#include "base/unknown.h"
#include "gate/breaches.h"
#include "gate/coverage.h"
#include "gate/saved_reference.h"
#include "runs/order.h"

#include <stdlib.h>
#include <string.h>

#define UNCHECKED ", so the limit cannot be checked"

/* The judging of one experiment. */
struct judge {
    const struct gate *gate;
    const struct limits *limits;
    const char *experiment;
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

/* What keeps the limits from being checked */

static enum severity severity_of_lack(const struct limits *limits)
{
    return limits_have_any(limits) ? SEVERITY_ERROR : SEVERITY_WARNING;
}

/* Tells the user of each, under the experiment's name, and empties the list. Returns whether any is an error,
 * and so an obstacle. */
static bool report(const struct judge *judge, finding_list *found)
{
    ARRAY_EACH (finding, *found) {
        bool is_obstacle = finding->severity == SEVERITY_ERROR;
        findings_add(judge->findings, finding->severity, "%s: %s%s", judge->experiment, finding->cause,
                     is_obstacle ? UNCHECKED : "");
        if (finding->remedy)
            findings_advise(judge->findings, "%s", finding->remedy);
        if (is_obstacle)
            findings_add_copy(&judge->comparison->obstacles, NULL, finding);
    }
    bool has_obstacles = findings_have(found, SEVERITY_ERROR);
    findings_free(found);
    return has_obstacles;
}

/* The user has been told of it already. */
static void list_unreadable(const struct judge *judge, const struct run_result *run)
{
    finding_list *obstacles = &judge->comparison->obstacles;
    if (run->state == RUN_FAILED)
        findings_add_error(obstacles, SEVERITY_ERROR, run_result_source(run), run->failure);
    ARRAY_EACH (finding, run->findings)
        if (finding->severity == SEVERITY_ERROR)
            findings_add_copy(obstacles, NULL, finding);
}

static void require_every_run(const struct judge *judge, const struct experiment_result *result)
{
    finding_list found = {0};
    ARRAY_EACH (run, result->all) {
        list_unreadable(judge, run);
        if (!experiment_result_lacks_job(result, run))
            continue;
        findings_add(&found, SEVERITY_ERROR, "the run in %s is missing", run->run->job);
        findings_advise(&found, "record it, or name the experiments to compare");
    }
    report(judge, &found);
}

/* The reference */

static void describe_saved_job(const struct gate *gate, const struct contender *saved, finding_list *found)
{
    if (!saved->complete) {
        findings_add(found, SEVERITY_WARNING, "%s was saved from an incomplete trace", gate->saved_path);
        findings_advise(found, "its true peak may be higher");
    }
    if (saved->has_reruns) {
        findings_add(found, severity_of_lack(&gate->limits), "%s was saved from more than one recording",
                     gate->saved_path);
        findings_advise(found, "keep each recording in a folder of its own, and save the reference again");
    }
}

/* Makes the saved experiment the first contender. Returns false if the file has none that can serve. */
static bool add_saved_reference(const struct judge *judge, const struct experiment_result *result)
{
    const struct gate *gate = judge->gate;
    finding_list found = {0};
    const struct saved_device *first =
        saved_reference_find(gate->saved, gate->experiments, result->experiment);
    if (!first) {
        findings_add(&found, severity_of_lack(judge->limits), "%s has no experiment %s", gate->saved_path,
                     judge->experiment);
        findings_advise(&found, "save the reference again");
        report(judge, &found);
        return false;
    }
    contender_list *contenders = &judge->comparison->contenders;
    saved_reference_add(contenders, gate->saved, first, gate->device_choice, judge->limits);
    describe_saved_job(gate, &contenders->items[0], &found);
    return !report(judge, &found);
}

/* Returns false if there should be a reference and is none, or if there is nothing but the reference. */
static bool gather_contenders(const struct judge *judge, const struct experiment_result *result)
{
    const struct gate *gate = judge->gate;
    struct comparison *comparison = judge->comparison;
    if (gate->saved_path && !add_saved_reference(judge, result))
        return false;
    contenders_add_runs(&comparison->contenders, result, judge->limits);
    bool is_lone_job = !gate->saved_path && !runs_have_several_operands(result->experiment);
    if (is_lone_job)
        return true;

    /* If the first operand's run is missing, the next must not take its place unseen. */
    const struct contender *first = &comparison->contenders.items[0];
    if (first->folder != 0 || comparison->contenders.count < 2)
        return false;
    comparison->reference = first;
    return true;
}

/* One contender */

static void warn_if_unlike(const struct contender *contender, const struct contender *reference,
                           finding_list *found)
{
    if (reference->profile && reference->profile->per_step != contender->profile->per_step) {
        findings_add(found, SEVERITY_WARNING,
                     "only one of %s and %s has steps, so a step is set against a whole run",
                     contender->label, reference->label);
        findings_advise(found, "their times do not compare");
    }
    const struct contender_slot *now = contender_find_slot(contender, 0);
    const struct contender_slot *before = contender_find_slot(reference, 0);
    if (!now || !before)
        return;
    const char *product = now->highest.device->product;
    const char *reference_product = before->highest.device->product;
    if (product[0] != '\0' && reference_product[0] != '\0' && strcmp(product, reference_product) != 0)
        findings_add(found, SEVERITY_NOTE, "%s ran on %s, and %s on %s", contender->label, product,
                     reference->label, reference_product);
}

/* Returns whether the contender has all that the limits are about. */
static bool check_contender(const struct judge *judge, const struct contender *contender)
{
    const struct contender *reference = judge->comparison->reference;
    bool limited = limits_have_any(judge->limits);
    finding_list found = {0};
    if (reference) {
        coverage_check(contender, reference, severity_of_lack(judge->limits), &found);
        warn_if_unlike(contender, reference, &found);
    }
    if (judge->limits->peak != UNKNOWN && !findings_have(&found, SEVERITY_ERROR))
        coverage_require_peak(contender, &found);
    if (limited && contender->slots.count == 0 && !findings_have(&found, SEVERITY_ERROR)) {
        findings_add(&found, SEVERITY_ERROR, "%s has none of the chosen devices", contender->label);
        findings_advise(&found, "change --device");
    }
    bool lacks_files = contender->lacks_files || (reference && reference->lacks_files);
    if (!lacks_files && !findings_have(&found, SEVERITY_ERROR))
        coverage_warn(contender, reference, &found);
    bool has_obstacles = report(judge, &found);
    return !has_obstacles && !lacks_files;
}

static struct device_comparison pair_with_reference(const struct judge *judge,
                                                    const struct contender *contender,
                                                    const struct contender_slot *slot)
{
    static const struct device_summary absent_shared = {.key = {.type = DEVICE_TYPE_SHARED}};
    const struct contender *reference = judge->comparison->reference;
    struct device_comparison row = {
        .contender = contender,
        .slot = slot,
        .reference_failures = UNKNOWN,
    };
    if (!reference)
        return row;
    const struct contender_slot *before = contender_find_slot(reference, slot->slot);
    if (before) {
        row.reference_device = before->highest.device;
        row.reference_failures = before->failures;
    } else if (slot->slot == SLOT_OF_SHARED) {
        row.reference_device = &absent_shared;
        row.reference_failures = 0;
    }
    return row;
}

/* Returns whether the limits can be checked without it. */
static bool check_counterpart(const struct judge *judge, const struct device_comparison *row)
{
    const struct contender *reference = judge->comparison->reference;
    if (!reference || row->reference_device || row->slot->slot == SLOT_OF_SHARED)
        return true;
    finding_list found = {0};
    enum severity severity = limits_have_increase(judge->limits) ? SEVERITY_ERROR : SEVERITY_WARNING;
    findings_add(&found, severity, "%s has no device to match %s of %s", reference->label,
                 row->slot->highest.device->name, row->contender->label);
    findings_advise(&found, "record it again, or choose devices with --device");
    return !report(judge, &found);
}

/* Its size depends on how far the loader's workers are ahead, so it could fail the same code. */
static void mention_shared(const struct judge *judge, const finding_list *breaches)
{
    ARRAY_EACH (breach, *breaches) {
        findings_add(judge->findings, SEVERITY_WARNING, "%s: %s", judge->experiment, breach->cause);
        findings_advise(judge->findings, "limits apply to shared only if --device names it");
    }
}

static enum gate_verdict judge_device(const struct judge *judge, const struct device_comparison *row,
                                      bool is_whole)
{
    bool can_be_checked = check_counterpart(judge, row) && is_whole;
    finding_list breaches = {0};
    breaches_find(row, judge->comparison->reference, judge->limits, &breaches);

    enum gate_verdict verdict = can_be_checked ? GATE_OK : GATE_UNCHECKED;
    bool is_exempt =
        row->slot->slot == SLOT_OF_SHARED && !device_choice_names_shared(judge->gate->device_choice);
    if (is_exempt || !limits_have_any(judge->limits)) {
        mention_shared(judge, &breaches);
        verdict = GATE_UNJUDGED;
    } else if (breaches.count > 0) {
        ARRAY_EACH (breach, breaches)
            findings_add_copy(&judge->comparison->breaches, judge->experiment, breach);
        verdict = GATE_FAILED;
    }
    findings_free(&breaches);
    return verdict;
}

static void judge_contender(const struct judge *judge, const struct contender *contender)
{
    struct comparison *comparison = judge->comparison;
    bool is_whole = check_contender(judge, contender);

    /* With --reserved the CPU has no row that could fail, so the others do. */
    finding_list of_cpu = {0};
    breaches_find_unreserved(contender, comparison->reference, judge->limits, &of_cpu);
    ARRAY_EACH (slot, contender->slots) {
        struct device_comparison row = pair_with_reference(judge, contender, slot);
        row.fails_for_failures = breaches_include_failures(&row, judge->limits);
        row.verdict = judge_device(judge, &row, is_whole);
        if (of_cpu.count > 0)
            row.verdict = GATE_FAILED;
        *ARRAY_PUSH(comparison->devices) = row;
    }
    ARRAY_EACH (breach, of_cpu)
        findings_add_copy(&comparison->breaches, judge->experiment, breach);
    findings_free(&of_cpu);
}

bool gate_judge(const struct gate *gate, const struct experiment_result *result,
                struct comparison *comparison, finding_list *findings)
{
    struct judge judge = {
        .gate = gate,
        .limits = &gate->limits,
        .experiment = result->experiment->name,
        .comparison = comparison,
        .findings = findings,
    };
    if (limits_have_any(&gate->limits))
        require_every_run(&judge, result);
    if (!gather_contenders(&judge, result))
        return false;

    ARRAY_EACH (contender, comparison->contenders)
        if (contender != comparison->reference)
            judge_contender(&judge, contender);
    ARRAY_EACH (breach, comparison->breaches)
        findings_add_copy(findings, NULL, breach);
    return true;
}

/* All experiments */

static void report_not_run(const struct gate *gate, const char *experiment, finding_list *findings)
{
    if (limits_have_any(&gate->limits)) {
        findings_add(findings, SEVERITY_ERROR, "the experiment %s of %s has no run" UNCHECKED, experiment,
                     gate->saved_path);
        findings_advise(findings, "record it, or save the reference again");
    } else {
        findings_add(findings, SEVERITY_WARNING, "the experiment %s of %s has no run", experiment,
                     gate->saved_path);
    }
}

void gate_check_all_were_run(const struct gate *gate, const struct names *traceless, struct names *not_run,
                             finding_list *findings)
{
    /* A user who names an experiment or its files means only that one. */
    if (!gate->saved_path || !gate->experiments->items[0].found_by_search)
        return;
    if (saved_reference_has_one_experiment(gate->saved))
        return;

    struct names seen = {0};
    ARRAY_EACH (experiment, *gate->experiments) {
        const char *name = experiment->name;
        if (names_find(traceless, slice_of(name)) != NAME_NONE)
            continue;
        const struct saved_device *job = NULL;
        if (experiment->of_workers)
            job = saved_reference_find(gate->saved, gate->experiments, experiment);
        names_add(&seen, slice_of(job ? job->experiment : name));
    }
    ARRAY_EACH (row, *gate->saved) {
        if (names_find(&seen, slice_of(row->experiment)) != NAME_NONE)
            continue;
        names_add(&seen, slice_of(row->experiment));
        names_add(not_run, slice_of(row->experiment));
        report_not_run(gate, row->experiment, findings);
    }
    names_free(&seen);
}
