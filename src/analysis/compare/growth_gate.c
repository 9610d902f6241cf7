#include "analysis/compare/growth_gate.h"

#include "analysis/device_choice.h"
#include "base/units.h"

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

static void judge_run(const struct run_result *run, int64_t limit, const char *device_choice,
                      finding_list *findings)
{
    const char *too_few = NULL;
    for (size_t i = 0; i < run->summary.devices.count; i++) {
        const struct device_summary *device = &run->summary.devices.items[i];
        const struct growth *growth = &run->history.devices.items[i].growth;
        bool is_exempt = device_is_shared(device->key) && !device_choice_names_shared(device_choice);
        if (growth->verdict == GROWTH_TOO_FEW) {
            if (!is_exempt && !too_few)
                too_few = device->name;
        } else if (steps_grow_by_more(growth, limit)) {
            report_growth(run, device, growth, limit, is_exempt ? SEVERITY_WARNING : SEVERITY_EXCEEDED,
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
    ARRAY_EACH (run, result->shown)
        judge_run(*run, limit, device_choice, findings);
}
