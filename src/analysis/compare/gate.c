#include "analysis/compare/gate.h"

#include "analysis/device_choice.h"
#include "base/buffer.h"
#include "base/names.h"
#include "base/units.h"
#include "base/unknown.h"
#include "model/wants.h"
#include "runs/order.h"

#include <stdlib.h>
#include <string.h>

#define UNCHECKED ", so the limit cannot be checked"

/* The judging of one experiment. */
struct judge {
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

unsigned gate_wants(const struct gate *gate)
{
    unsigned wants = WANT_MEMORY | WANT_STEPS | WANT_GPU;
    if (gate->phase_pattern)
        wants |= WANT_HOST;
    return wants;
}

static bool has_gpu_memory_events(const struct trace *trace)
{
    ARRAY_EACH (device, trace->devices)
        if (!device_is_cpu(device->key) && device->events > 0)
            return true;
    return false;
}

bool gate_measure_run(const struct gate *gate, struct trace *trace, struct window window,
                      struct run_result *run, struct error *error)
{
    profile_measure(trace, window, &run->summary, gate->phase_pattern, &run->profile);
    if (gate->phase_pattern && run->profile.phases.count == 0) {
        findings_add(&run->findings, SEVERITY_WARNING, "no host span matches --span '%s'",
                     gate->phase_pattern);
        findings_advise(&run->findings, "`tracepeak time` lists the names");
    }
    bool lacks_gpu_memory = trace->has.gpu_work && !has_gpu_memory_events(trace);
    if (!lacks_gpu_memory || !device_choice_includes_gpus(gate->device_choice))
        return true;

    /* Only the CPU's memory would be judged, and it would pass whatever the GPU holds. */
    error_set(error, "it has GPU work but no GPU memory events, as with the cudaMallocAsync allocator");
    error_advise(error, "record with the native one, or give --device cpu");
    if (limits_have_any(&gate->limits))
        return false;
    findings_add_error(&run->findings, SEVERITY_WARNING, NULL, error);
    /* This is also the true reason why --device found nothing. */
    if (run->lacks_devices)
        run_result_set_failure(run, error);
    return true;
}

static void require_every_run(const struct judge *judge, const struct experiment_result *result)
{
    ARRAY_EACH (run, result->all) {
        /* One that failed has its own error. */
        if (run->state != RUN_UNREAD && run->state != RUN_PASSED_OVER)
            continue;
        findings_add(judge->findings, SEVERITY_ERROR, "%s: the run in %s is missing" UNCHECKED,
                     judge->experiment, run->run->label);
        findings_advise(judge->findings, "record it, or name the experiments to compare");
    }
}

/* Makes the saved experiment the first contender. Returns false if the file does not have it. */
static bool add_saved_reference(const struct judge *judge, const struct gate *gate)
{
    contender_list *contenders = &judge->comparison->contenders;
    bool added =
        contenders_add_saved(contenders, gate->saved, judge->experiment, gate->device_choice, judge->limits);
    if (added) {
        if (!contenders->items[0].complete) {
            findings_add(judge->findings, SEVERITY_WARNING, "%s was saved from an incomplete trace",
                         gate->saved_path);
            findings_advise(judge->findings, "its true peak may be higher");
        }
        return true;
    }
    if (limits_have_any(judge->limits)) {
        findings_add(judge->findings, SEVERITY_ERROR, "%s has no experiment %s" UNCHECKED, gate->saved_path,
                     judge->experiment);
        findings_advise(judge->findings, "save the reference again");
    } else {
        findings_add(judge->findings, SEVERITY_WARNING, "%s has no experiment %s", gate->saved_path,
                     judge->experiment);
    }
    return false;
}

/* Returns false if there should be a reference and is none, or if there is nothing but the reference. */
static bool gather_contenders(const struct judge *judge, const struct gate *gate,
                              const struct experiment_result *result)
{
    struct comparison *comparison = judge->comparison;
    if (gate->saved_path) {
        if (!add_saved_reference(judge, gate))
            return false;
    }
    contenders_add_runs(&comparison->contenders, result, judge->limits);
    bool is_lone_run = !gate->saved_path && !runs_have_several_operands(result->experiment);
    if (is_lone_run)
        return true;

    /* If the first operand's run is missing, the next must not take its place unseen. */
    const struct contender *first = &comparison->contenders.items[0];
    if (first->folder != 0 || comparison->contenders.count < 2)
        return false;
    comparison->reference = first;
    return true;
}

static void report_missing_device(const struct judge *judge, enum severity severity,
                                  const struct contender *lacking, const struct contender *having,
                                  const struct device_summary *device)
{
    char *cause = alloc_printf("%s: %s has no device to match %s of %s", judge->experiment, lacking->label,
                               device->name, having->label);
    if (severity == SEVERITY_ERROR) {
        findings_add(judge->findings, severity, "%s" UNCHECKED, cause);
        findings_advise(judge->findings, "record it again, or choose devices with --device");
    } else {
        findings_add(judge->findings, severity, "%s", cause);
    }
    free(cause);
}

/* A device that the run has lost would otherwise escape every limit. */
static void require_devices(const struct judge *judge, const struct contender *contender)
{
    const struct contender *reference = judge->comparison->reference;
    bool limited = limits_have_any(judge->limits);
    if (reference && reference->summary.devices.count > 0) {
        enum severity severity = limited ? SEVERITY_ERROR : SEVERITY_WARNING;
        ARRAY_EACH (device, reference->summary.devices)
            if (!summary_counterpart(&contender->summary, &reference->summary, device))
                report_missing_device(judge, severity, contender, reference, device);
    } else if (limited && contender->summary.devices.count == 0) {
        findings_add(judge->findings, SEVERITY_ERROR, "%s: %s has none of the chosen devices" UNCHECKED,
                     judge->experiment, contender->label);
        findings_advise(judge->findings, "change --device");
    }
}

static void warn_if_unlike(const struct judge *judge, const struct contender *contender)
{
    const struct contender *reference = judge->comparison->reference;
    if (!reference)
        return;
    if (reference->profile && reference->profile->per_step != contender->profile->per_step) {
        findings_add(judge->findings, SEVERITY_WARNING,
                     "only one of %s and %s has steps, so a step is set against a whole run",
                     contender->label, reference->label);
        findings_advise(judge->findings, "their times do not compare");
    }
    if (contender->worker_count != reference->worker_count)
        findings_add(judge->findings, SEVERITY_WARNING, "%s has %zu workers, and %s has %zu",
                     contender->label, contender->worker_count, reference->label, reference->worker_count);
}

static const char *subject_name(const struct limits *limits)
{
    return limits->relative ? "rise" : "peak";
}

/* Returns whether the device keeps to --max-peak. */
static bool judge_peak(const struct judge *judge, const struct device_comparison *row)
{
    const struct limits *limits = judge->limits;
    int64_t size = limits_subject(limits, row->device);
    if (!limits_exceed_peak(limits, size))
        return true;
    findings_add(&judge->comparison->breaches, SEVERITY_EXCEEDED,
                 "%s: %s, %s: the %s of %s is %s over --max-peak %s", judge->experiment,
                 row->contender->label, row->device->name, subject_name(limits), units_bytes(size).text,
                 units_bytes(size - limits->peak).text, units_bytes(limits->peak).text);
    return false;
}

static void report_increase(const struct judge *judge, const struct device_comparison *row, int64_t size,
                            int64_t before)
{
    const struct limits *limits = judge->limits;
    int64_t increase = size - before;
    struct buffer text = {0};
    buffer_printf(&text, "%s: %s, %s: the %s grew by %s", judge->experiment, row->contender->label,
                  row->device->name, subject_name(limits), units_bytes(increase).text);
    if (before > 0)
        buffer_printf(&text, " (%s)", units_percent(unknown_ratio(increase, before)).text);
    else
        buffer_add(&text, " (from nothing)");
    buffer_printf(&text, " from %s, which is %s over --max-increase ", judge->comparison->reference->label,
                  units_bytes(increase - limits_allowance(limits, before)).text);
    if (limits->increase.bytes == UNKNOWN)
        buffer_printf(&text, "%g%%", (double)limits->increase.millionths / MILLIONTHS_PER_PERCENT);
    else
        buffer_add(&text, units_bytes(limits->increase.bytes).text);
    findings_add(&judge->comparison->breaches, SEVERITY_EXCEEDED, "%s", buffer_text(&text));
    buffer_free(&text);
}

/* Returns whether the device is known to keep to --max-increase. */
static bool judge_increase(const struct judge *judge, const struct device_comparison *row)
{
    if (!limits_have_increase(judge->limits))
        return true;
    /* This is no breach, and judge_device has reported it as an error. */
    if (!row->reference_device)
        return false;
    int64_t size = limits_subject(judge->limits, row->device);
    int64_t before = limits_subject(judge->limits, row->reference_device);
    if (!limits_exceed_increase(judge->limits, size, before))
        return true;
    report_increase(judge, row, size, before);
    return false;
}

static enum gate_verdict judge_limits(const struct judge *judge, const struct device_comparison *row)
{
    if (!limits_have_any(judge->limits))
        return GATE_UNJUDGED;
    /* Both are judged in any case, so that the user hears of every breach at once. */
    bool keeps_peak = judge_peak(judge, row);
    bool keeps_increase = judge_increase(judge, row);
    return keeps_peak && keeps_increase ? GATE_OK : GATE_FAILED;
}

static void judge_device(const struct judge *judge, const struct contender *contender,
                         const struct device_summary *device)
{
    const struct contender *reference = judge->comparison->reference;
    struct device_comparison row = {.contender = contender, .device = device};
    if (reference)
        row.reference_device = summary_counterpart(&reference->summary, &contender->summary, device);
    if (reference && !row.reference_device) {
        /* --max-peak can be checked without the reference. */
        enum severity severity = limits_have_increase(judge->limits) ? SEVERITY_ERROR : SEVERITY_WARNING;
        report_missing_device(judge, severity, reference, contender, device);
    }
    row.verdict = judge_limits(judge, &row);
    *ARRAY_PUSH(judge->comparison->devices) = row;
}

bool gate_judge(const struct gate *gate, const struct experiment_result *result,
                struct comparison *comparison, finding_list *findings)
{
    struct judge judge = {
        .limits = &gate->limits,
        .experiment = result->experiment->name,
        .comparison = comparison,
        .findings = findings,
    };
    if (limits_have_any(&gate->limits))
        require_every_run(&judge, result);
    if (!gather_contenders(&judge, gate, result))
        return false;

    ARRAY_EACH (contender, comparison->contenders) {
        if (contender == comparison->reference)
            continue;
        require_devices(&judge, contender);
        warn_if_unlike(&judge, contender);
        ARRAY_EACH (device, contender->summary.devices)
            judge_device(&judge, contender, device);
    }
    ARRAY_EACH (breach, comparison->breaches)
        findings_add_copy(findings, NULL, breach);
    return true;
}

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

void gate_check_all_were_run(const struct gate *gate, const experiment_list *experiments,
                             finding_list *findings)
{
    if (!gate->saved_path)
        return;
    /* A user who names an experiment or its files means only that one. */
    if (!experiments->items[0].runs.items[0].found_by_search)
        return;
    /* A file of one experiment serves under any name. */
    const saved_summary *saved = gate->saved;
    if (strcmp(saved->items[0].experiment, ARRAY_LAST(*saved).experiment) == 0)
        return;

    struct names seen = {0};
    ARRAY_EACH (experiment, *experiments)
        names_add(&seen, slice_of(experiment->name));
    ARRAY_EACH (row, *saved) {
        if (names_find(&seen, slice_of(row->experiment)) != NAME_NONE)
            continue;
        names_add(&seen, slice_of(row->experiment));
        report_not_run(gate, row->experiment, findings);
    }
    names_free(&seen);
}

bool comparison_is_complete(const struct comparison *comparison)
{
    ARRAY_EACH (contender, comparison->contenders)
        if (!contender->complete)
            return false;
    return true;
}

void comparison_free(struct comparison *comparison)
{
    contenders_free(&comparison->contenders);
    free(comparison->devices.items);
    findings_free(&comparison->breaches);
    *comparison = (struct comparison){0};
}
