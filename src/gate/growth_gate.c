#include "gate/growth_gate.h"

#include "base/units.h"
#include "gate/breaches.h"
#include "gate/unknowns.h"
#include "jobs/order.h"

/* Returns the faster of two rates: the growth in the recorded steps, and the growth with the steps between
 * cycles included. */
static int64_t fastest_growth(const struct step_history *history, const struct device_history *device)
{
    struct growth with_gaps = device->growth;
    with_gaps.net += device->between_cycles;
    with_gaps.steps += history->unseen_steps;
    return MAXIMUM(steps_growth_rate(&device->growth), steps_growth_rate(&with_gaps));
}

/* Appends the run's breaches to `breaches`, and its other findings to `found`. None names the experiment. */
static void judge_run(const struct gate *gate, const struct experiment_result *result,
                      const struct compared_job *job, const struct run_result *run, finding_list *breaches,
                      finding_list *found)
{
    if (run->lacks_devices) {
        findings_add(found, SEVERITY_ERROR, "%s has none of the chosen devices", run_result_source(run));
        findings_advise(found, "change --device");
    }
    int64_t limit = gate->limits.growth;
    const char *too_few = NULL;
    for (size_t i = 0; i < run->summary.devices.count; i++) {
        const struct device_summary *device = &run->summary.devices.items[i];
        const struct device_history *history = &run->history.devices.items[i];
        bool is_exempt = gate_exempts(gate, job, device->name);
        if (history->growth.verdict == GROWTH_TOO_FEW) {
            if (!is_exempt && !too_few && !experiment_result_is_minor(result, device))
                too_few = device->name;
            continue;
        }
        if (history->build_up.added > 0) {
            findings_add(found, SEVERITY_WARNING,
                         "%s, %s: memory that builds up and is then freed adds %s to the peak, and is not "
                         "counted as growth",
                         run->label, device->name, units_bytes(history->build_up.added).text);
            findings_advise(found, "limit the peak with compare --max-peak");
        }
        int64_t rate = fastest_growth(&run->history, history);
        const char *unit =
            history->tail.rate > MAXIMUM(rate, 0) ? "a forward pass after the last step" : "a step";
        rate = MAXIMUM(rate, history->tail.rate);
        if (rate <= limit)
            continue;
        findings_add(is_exempt ? found : breaches, is_exempt ? SEVERITY_WARNING : SEVERITY_EXCEEDED,
                     "%s, %s: %s grew by %s %s, which is %s over --max-growth %s", run->label, device->name,
                     run->summary.of_reserved ? "reserved memory" : "memory", units_bytes(rate).text, unit,
                     units_bytes(rate - limit).text, units_bytes(limit).text);
        if (is_exempt)
            findings_advise(found, "the limit applies to %s only if --device names it", device->name);
    }
    if (too_few) {
        findings_add(found, SEVERITY_ERROR, "%s has too few steps on %s", run_result_source(run), too_few);
        findings_advise(found, "record three or more in a row, or choose devices with --device");
    }
}

static void judge_job(const struct gate *gate, const struct experiment_result *result,
                      const struct compared_job *job, finding_list *findings)
{
    finding_list breaches = {0};
    finding_list found = {0};
    ARRAY_EACH (worker, job->workers)
        judge_run(gate, result, job, worker->run, &breaches, &found);
    breaches_find_last_failure(job, &gate->limits, &breaches);
    if (!findings_have(&found, SEVERITY_ERROR))
        unknowns_check_devices(job, gate->device_choice, &found);
    if (!job->lacks_files)
        unknowns_check_uneven_cycles(job, NULL, SEVERITY_ERROR, &found);
    unknowns_report(&found, runs_own_name(result->experiment), findings);

    unsigned needed = unknowns_needed(&gate->limits, gate->window);
    unknowns_check_lacks(job, needed, breaches.count > 0 ? SEVERITY_WARNING : SEVERITY_ERROR, &found);
    unknowns_report(&found, NULL, findings);
    struct buffer covers = {0};
    unknowns_narrow_verdict(job, NULL, needed, &covers, findings);
    buffer_free(&covers);
    unknowns_report(&breaches, runs_own_name(result->experiment), findings);
}

void growth_gate_judge(const struct gate *gate, const struct experiment_result *result,
                       finding_list *findings)
{
    finding_list found = {0};
    unknowns_check_runs(result, &found);
    unknowns_report(&found, runs_own_name(result->experiment), findings);

    compared_job_list jobs = {0};
    compared_jobs_add_runs(&jobs, result, &gate->limits);
    ARRAY_EACH (job, jobs)
        judge_job(gate, result, job, findings);
    compared_jobs_free(&jobs);
}
