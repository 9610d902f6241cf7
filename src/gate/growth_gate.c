#include "gate/growth_gate.h"

#include "analysis/device_choice.h"
#include "base/units.h"
#include "gate/coverage.h"

static void report_growth(const struct run_result *run, const struct device_summary *device,
                          const struct growth *growth, int64_t limit, enum severity severity,
                          finding_list *findings)
{
    /* Rounded up, so that it never reads as the limit itself. */
    int64_t each_step = (growth->net + growth->steps - 1) / growth->steps;
    findings_add(findings, severity, "%s: %s, %s: %s grew by %s a step, which is %s over --max-growth %s",
                 run->experiment->name, run->label, device->name,
                 run->summary.of_reserved ? "reserved memory" : "it", units_bytes(each_step).text,
                 units_bytes(each_step - limit).text, units_bytes(limit).text);
}

/* The faster of the growth in the recorded steps, and that which takes in the steps between cycles too. */
static struct growth fastest_growth(const struct step_history *history, const struct device_history *device)
{
    struct growth with_gaps = device->growth;
    with_gaps.net += device->between_cycles;
    with_gaps.steps += history->unseen_steps;
    bool is_faster =
        (__int128)with_gaps.net * device->growth.steps > (__int128)device->growth.net * with_gaps.steps;
    return device->between_cycles > 0 && is_faster ? with_gaps : device->growth;
}

static void judge_run(const struct experiment_result *result, const struct run_result *run, int64_t limit,
                      const char *device_choice, finding_list *findings)
{
    if (run->lacks_devices) {
        findings_add(findings, SEVERITY_ERROR,
                     "%s has none of the chosen devices, so --max-growth cannot be checked",
                     run_result_source(run));
        findings_advise(findings, "change --device");
    }
    const char *too_few = NULL;
    for (size_t i = 0; i < run->summary.devices.count; i++) {
        const struct device_summary *device = &run->summary.devices.items[i];
        const struct device_history *history = &run->history.devices.items[i];
        bool is_exempt = device_is_shared(device->key) && !device_choice_names_shared(device_choice);
        if (history->growth.verdict == GROWTH_TOO_FEW) {
            if (!is_exempt && !too_few && !experiment_result_is_minor(result, device))
                too_few = device->name;
            continue;
        }
        struct growth growth = fastest_growth(&run->history, history);
        if (steps_grow_by_more(&growth, limit)) {
            report_growth(run, device, &growth, limit, is_exempt ? SEVERITY_WARNING : SEVERITY_EXCEEDED,
                          findings);
            if (is_exempt)
                findings_advise(findings, "the limit applies to shared only if --device names it");
        }
    }
    if (too_few) {
        findings_add(findings, SEVERITY_ERROR, "%s: %s has too few steps for --max-growth to be checked",
                     run_result_source(run), too_few);
        findings_advise(findings, "record three or more in a row, or choose devices with --device");
    }
}

static void warn_of_partial_jobs(const struct experiment_result *result, finding_list *findings)
{
    struct limits none = limits_none();
    contender_list jobs = {0};
    contenders_add_runs(&jobs, result, &none);
    ARRAY_EACH (job, jobs)
        coverage_warn(job, NULL, findings);
    contenders_free(&jobs);
}

void growth_gate_judge(const struct experiment_result *result, int64_t limit, const char *device_choice,
                       finding_list *findings)
{
    ARRAY_EACH (run, result->all) {
        if (!experiment_result_lacks_job(result, run))
            continue;
        findings_add(findings, SEVERITY_ERROR,
                     "%s: the run in %s is missing, so --max-growth cannot be checked",
                     result->experiment->name, run->run->job);
        findings_advise(findings, "record it, or name the experiment to check");
    }
    warn_of_partial_jobs(result, findings);
    ARRAY_EACH (run, result->shown)
        judge_run(result, *run, limit, device_choice, findings);
}
