#include "analysis/results/experiment_result.h"

#include "base/order.h"
#include "base/units.h"

#include <stdlib.h>

/* Among many runs, the notes of this many are enough: ranks tend to have the same. */
enum { MOST_RUNS_WITH_NOTES = 3 };

struct experiment_result experiment_result_unread(const struct experiment *experiment)
{
    struct experiment_result result = {.experiment = experiment};
    ARRAY_RESERVE(result.all, experiment->runs.count);
    ARRAY_EACH (run, experiment->runs)
        *ARRAY_PUSH(result.all) = run_result_unread(experiment, run);
    return result;
}

/* A comparison without one of its runs would mislead, but one bad rank must not hide hundreds. */
static bool shows_runs_despite_failure(const struct experiment *experiment, enum run_order order)
{
    return order == RUNS_APART || experiment->of_workers || experiment->runs.count > MANY_RUNS;
}

static void show_runs(struct experiment_result *result, struct arrangement arrangement)
{
    const struct experiment *experiment = result->experiment;
    placed_run_list places = {0};
    ARRAY_EACH (run, result->all)
        if (run->state == RUN_DONE)
            *ARRAY_PUSH(places) = (struct placed_run){.run = run->run, .rank = run->rank};

    runs_arrange(experiment, arrangement.order, arrangement.labelled, &places);
    ARRAY_EACH (place, places) {
        struct run_result *run = &result->all.items[place->run - experiment->runs.items];
        run->label = place->label;
        *ARRAY_PUSH(result->shown) = run;
    }
    free(places.items);
}

static void judge_cpu(struct experiment_result *result)
{
    bool has_accelerator = false;
    bool has_cpu = false;
    ARRAY_EACH (run, result->shown) {
        ARRAY_EACH (device, (*run)->summary.devices) {
            if (!device_is_cpu(device->key)) {
                has_accelerator = true;
                continue;
            }
            /* A CPU that ran out of memory matters, however low its level. */
            if (device->failures > 0)
                return;
            has_cpu = true;
            result->cpu_peak = MAXIMUM(result->cpu_peak, device->peak);
        }
    }
    result->minor_cpu = has_accelerator && has_cpu && result->cpu_peak < MIB;
}

void experiment_result_arrange(struct experiment_result *result, struct arrangement arrangement)
{
    ARRAY_EACH (run, result->all)
        if (run->state == RUN_FAILED)
            result->failed_count++;
    if (result->failed_count > 0 && !shows_runs_despite_failure(result->experiment, arrangement.order))
        return;
    show_runs(result, arrangement);
    if (!arrangement.devices_chosen)
        judge_cpu(result);
}

static void report_absent_runs(const struct experiment_result *result, finding_list *findings)
{
    ARRAY_EACH (run, result->all) {
        if (run->state == RUN_DONE)
            continue;
        if (run->state == RUN_FAILED) {
            findings_add_error(findings, SEVERITY_ERROR, run_result_source(run), run->failure);
            continue;
        }
        if (run->state == RUN_PASSED_OVER)
            findings_add(findings, SEVERITY_NOTE, "passed over %s: %s", run->run->path, run->failure->cause);
        if (result->shown.count > 0)
            findings_add(findings, SEVERITY_WARNING, "the folder %s has no trace of the experiment %s",
                         run->run->label, result->experiment->name);
    }
}

static bool has_devices(const struct experiment_result *result)
{
    ARRAY_EACH (run, result->shown)
        if (!(*run)->lacks_devices)
            return true;
    return false;
}

static void report_shown_runs(const struct experiment_result *result, finding_list *findings)
{
    bool many = result->shown.count > MANY_RUNS;
    int64_t runs_with_notes = 0;
    ARRAY_EACH (place, result->shown) {
        const struct run_result *run = *place;
        bool shows_notes = !many || runs_with_notes < MOST_RUNS_WITH_NOTES;
        ARRAY_EACH (finding, run->findings)
            if (finding->severity != SEVERITY_NOTE || shows_notes)
                findings_add_copy(findings, run_result_source(run), finding);
        if (run->lacks_devices)
            findings_add_error(findings, SEVERITY_WARNING, run_result_source(run), run->failure);
        if (findings_have(&run->findings, SEVERITY_NOTE))
            runs_with_notes++;
    }
    if (many && runs_with_notes > MOST_RUNS_WITH_NOTES) {
        findings_add(findings, SEVERITY_NOTE, "notes on %s are not shown",
                     units_amount(runs_with_notes - MOST_RUNS_WITH_NOTES, "more run").text);
        findings_advise(findings, "read a run alone to see its own");
    }
}

bool experiment_result_report(const struct experiment_result *result, finding_list *findings)
{
    report_absent_runs(result, findings);
    if (result->shown.count == 0)
        return false;
    if (!has_devices(result)) {
        const struct run_result *first = result->shown.items[0];
        findings_add_error(findings, SEVERITY_ERROR, run_result_source(first), first->failure);
        return false;
    }
    report_shown_runs(result, findings);
    return true;
}

bool experiment_result_is_complete(const struct experiment_result *result)
{
    ARRAY_EACH (run, result->shown)
        if (!(*run)->complete)
            return false;
    return true;
}

bool experiment_result_is_minor(const struct experiment_result *result, const struct device_summary *device)
{
    return result->minor_cpu && device_is_cpu(device->key);
}

void experiment_result_free(struct experiment_result *result)
{
    ARRAY_EACH (run, result->all)
        run_result_free(run);
    free(result->all.items);
    free(result->shown.items);
    *result = (struct experiment_result){0};
}
