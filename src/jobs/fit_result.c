#include "jobs/fit_result.h"

#include "base/short_list.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>

/* How far a third run's peak may lie from its prediction. */
#define MOST_ERROR 0.02

static const char *name_of(const struct swept_run *run)
{
    return run->result->label;
}

static bool refuse_runs(const struct swept_run *larger, struct error *error)
{
    error_prefix(error, "%s and %s do not support a prediction", name_of(larger - 1), name_of(larger));
    return false;
}

/* The request */

static bool check_request(const struct fit_result *fit, const struct fit_request *request,
                          struct error *error)
{
    const struct fitted_device *first = &fit->devices.items[0];
    const struct swept_run *low = sweep_find_low_levels(&fit->sweep);
    if (request->budget != UNKNOWN && low) {
        error_set(error, "%s: its levels lack %s, so --budget cannot be checked",
                  run_result_source(low->result),
                  low->result->lacks & LACK_WEIGHTS ? "the weights, which are older than the trace"
                                                    : "some memory");
        error_advise(error, "record it with `tracepeak record`, or use --predict");
        return false;
    }
    if (fit->sweep.run_count > 1 && request->predict.count == 0 && first->budget == NO_LIMIT) {
        error_set(error, "the runs do not say how much memory %s has", first->largest->summary->name);
        error_advise(error, "give --budget, as in --budget 80GiB, or a size for --predict");
        return false;
    }
    if (fit->sweep.run_count > 1)
        return sweep_require_whole(&fit->sweep, error);
    if (request->predict.count > 0 || (!request->checkpoint && !first->largest->recorded->is_cached)) {
        error_set(error, "%s is one run, which does not show how memory grows with the size",
                  first->largest->label);
        error_advise(error, "name a second with another batch or length, or try --checkpoint CLASS");
        return false;
    }
    return request->budget == UNKNOWN || sweep_require_whole(&fit->sweep, error);
}

static uint32_t find_class(const struct fitted_device *device, const char *name)
{
    return name ? names_find(&device->largest->recorded->classes, slice_of(name)) : NAME_NONE;
}

static bool check_class(const struct fit_result *fit, const char *name, struct error *error)
{
    ARRAY_EACH (device, fit->devices)
        if (!name || find_class(device, name) != NAME_NONE)
            return true;
    const struct swept_run *run = fit->devices.items[0].largest;
    const struct recorded_device *recorded = run->recorded;
    if (names_count(&recorded->classes) == 0) {
        error_set(error, "%s: it shows no module with a backward pass, which --checkpoint needs",
                  run_result_source(run->result));
        error_advise(error, "record the training with `tracepeak record`, or with with_stack=True");
        return false;
    }
    struct short_list classes = {.most = 20};
    for (uint32_t i = 0; i < names_count(&recorded->classes); i++)
        short_list_add_word(&classes, names_text(&recorded->classes, i));
    error_set(error, "%s: no module of the class %s has a backward pass in it",
              run_result_source(run->result), name);
    error_advise(error, "these have: %s", short_list_finish(&classes));
    short_list_free(&classes);
    return false;
}

/* What the runs support */

static bool scale_runs(const struct swept_run *larger, struct scaling *scaling, struct error *error)
{
    const struct swept_run *smaller = larger - 1;
    struct size_pair sizes = {.smaller = smaller->size, .larger = larger->size};
    return scaling_find(smaller->recorded, larger->recorded, sizes, scaling, error) ||
           refuse_runs(larger, error);
}

static bool predict_once(const struct recorded_device *run, const struct scaling *scaling, int64_t size,
                         int64_t *peak, struct error *error)
{
    struct predictor predictor = predictor_open(run, scaling, NAME_NONE);
    struct prediction prediction = {0};
    bool is_supported = predictor_predict(&predictor, size, NO_LIMIT, &prediction, error);
    predictor_close(&predictor);
    *peak = prediction.peak.bytes;
    return is_supported;
}

/* Predicts a run from the two before it, and keeps the worst such check. */
static bool check_by_third_run(const struct swept_run *third, struct fit_check *worst, struct error *error)
{
    const struct swept_run *second = third - 1;
    struct scaling scaling = {0};
    int64_t predicted = 0;
    bool is_supported = scale_runs(second, &scaling, error) &&
                        (predict_once(second->recorded, &scaling, third->size, &predicted, error) ||
                         refuse_runs(second, error));
    scaling_free(&scaling);
    int64_t peak = third->summary->peak;
    if (!is_supported ||
        (third->recorded->lone_step.is_present && !predict_once(third->recorded, NULL, 0, &peak, error)))
        return false;

    struct fit_check check = {.run = third, .error = unknown_ratio(predicted - peak, peak)};
    if (!worst->run || fabs(check.error) > fabs(worst->error))
        *worst = check;
    if (fabs(check.error) <= MOST_ERROR)
        return true;
    error_set(error, "they give %s for %s, whose peak is %s", units_bytes(predicted).text, name_of(third),
              units_bytes(peak).text);
    error_advise(error,
                 "the program changes with the size, so record two sizes near the one that you ask about");
    return refuse_runs(second, error);
}

static bool scale_devices(struct fit_result *fit, struct error *error)
{
    ARRAY_EACH (device, fit->devices) {
        if (fit->sweep.run_count > 1 && !scale_runs(device->largest, &device->scaling, error))
            return false;
        for (size_t i = 2; i < fit->sweep.run_count; i++)
            if (!check_by_third_run(&device->runs->items[i], &fit->check, error))
                return false;
    }
    return true;
}

static void check_allocator(const struct swept_run *run, finding_list *findings)
{
    int64_t replayed;
    if (!run->recorded->is_cached || predictor_reproduces(run->recorded, &replayed))
        return;
    findings_add(
        findings, SEVERITY_WARNING,
        "%s: the model of the allocator does not reproduce this run: it reserves %s on %s, and the run "
        "reserved %s",
        run_result_source(run->result), units_bytes(replayed).text, run->summary->name,
        units_bytes(run->recorded->peak_reserved).text);
    findings_advise(
        findings, "predictions of reserved memory may be as far off%s",
        run->recorded->allocator.has_layout
            ? ""
            : "; a whole memory snapshot also shows the streams, the settings and the earlier cache");
}

/* The predictions */

static const struct scaling *scaling_of(const struct fitted_device *device)
{
    return device->runs->count > 1 ? &device->scaling : NULL;
}

static void open_predictors(struct fit_result *fit, const char *module_class)
{
    ARRAY_EACH (device, fit->devices) {
        predictor_close(&device->predictor);
        device->predictor =
            predictor_open(device->largest->recorded, scaling_of(device), find_class(device, module_class));
    }
}

static bool is_fuller(const struct fit_row *row, const struct fit_row *other)
{
    if (row->prediction.fits != other->prediction.fits)
        return other->prediction.fits;
    return (double)row->prediction.peak.bytes / (double)row->device->budget >
           (double)other->prediction.peak.bytes / (double)other->device->budget;
}

static bool predict_fullest(struct fit_result *fit, int64_t size, struct fit_row *fullest,
                            struct error *error)
{
    ARRAY_EACH (device, fit->devices) {
        struct fit_row row = {.device = device, .size = size};
        if (!predictor_predict(&device->predictor, size, device->budget, &row.prediction, error))
            return refuse_runs(device->largest, error);
        if (device == fit->devices.items || is_fuller(&row, fullest))
            *fullest = row;
    }
    return true;
}

/* Returns false and fills `error` if the runs do not support the result. `row` gets that size, or 1. */
static bool find_largest(struct fit_result *fit, bool expands, int64_t *largest, struct fit_row *row,
                         struct error *error)
{
    int64_t size = LARGEST_SIZE;
    ARRAY_EACH (device, fit->devices) {
        int64_t of_device = predictor_find_largest(&device->predictor, device->budget, expands);
        size = MINIMUM(size, of_device);
    }
    if (!predict_fullest(fit, MAXIMUM(size, 1), row, error))
        return false;
    *largest = size;
    return true;
}

static bool predict_all(struct fit_result *fit, const struct fit_request *request, struct error *error)
{
    struct fitted_device *first = &fit->devices.items[0];
    fit->answer.device = first;
    if (fit->sweep.run_count == 1) {
        bool is_predicted = predict_fullest(fit, first->largest->size, &fit->answer, error);
        *ARRAY_PUSH(fit->rows) = fit->answer;
        return is_predicted;
    }
    ARRAY_EACH (size, request->predict) {
        struct fit_row row = {0};
        if (!predict_fullest(fit, *size, &row, error))
            return false;
        *ARRAY_PUSH(fit->rows) = row;
        if (row.size > fit->answer.size)
            fit->answer = row;
    }
    if (first->budget == NO_LIMIT)
        return true;

    struct fit_row row = {0};
    /* Where only sizes were asked about, the capacity's answer is an extra that may be left out. */
    if (!find_largest(fit, false, &fit->largest, &row, error))
        return request->budget == UNKNOWN && request->predict.count > 0;
    fit->answer = row;
    if (request->predict.count == 0 && fit->largest > 0)
        *ARRAY_PUSH(fit->rows) = row;
    struct error unsupported;
    if (first->largest->recorded->is_cached)
        find_largest(fit, true, &fit->largest_expandable, &row, &unsupported);
    return true;
}

/* It leaves the predictors as they were, without checkpointing. */
static void find_advice(struct fit_result *fit)
{
    const struct fitted_device *device = fit->answer.device;
    const struct recorded_device *recorded = device->largest->recorded;
    /* At the size that fits, several classes may all hide their peaks under the optimizer's. */
    int64_t size = fit->largest == UNKNOWN ? fit->answer.size : 2 * fit->answer.size;
    int64_t unused;
    uint32_t best = predictor_choose_checkpoint(recorded, scaling_of(device), size, &unused);
    if (best == NAME_NONE)
        return;

    struct fit_advice advice = {.module_class = names_text(&recorded->classes, best), .largest = UNKNOWN};
    open_predictors(fit, advice.module_class);
    struct fit_row row = {0};
    struct error unsupported;
    if (fit->largest != UNKNOWN && find_largest(fit, false, &advice.largest, &row, &unsupported)) {
        if (advice.largest > fit->largest)
            fit->advice = advice;
    } else if (predict_fullest(fit, fit->answer.size, &row, &unsupported)) {
        advice.peak = row.prediction.peak.bytes;
        if (advice.peak < fit->answer.prediction.peak.bytes)
            fit->advice = advice;
    }
    open_predictors(fit, NULL);
}

bool fit_result_find(const struct experiment_result *result, const struct fit_request *request,
                     struct fit_result *fit, finding_list *findings, struct error *error)
{
    *fit = (struct fit_result){.largest = UNKNOWN, .largest_expandable = UNKNOWN};
    if (!sweep_arrange(result, &request->sizes, &fit->sweep, error))
        return false;
    struct error unused;
    bool can_use_capacity = !sweep_find_low_levels(&fit->sweep) && sweep_require_whole(&fit->sweep, &unused);
    ARRAY_EACH (runs, fit->sweep.devices) {
        const struct swept_run *largest = &ARRAY_LAST(*runs);
        int64_t budget = request->budget;
        if (budget == UNKNOWN)
            budget =
                can_use_capacity && largest->summary->capacity > 0 ? largest->summary->capacity : NO_LIMIT;
        *ARRAY_PUSH(fit->devices) =
            (struct fitted_device){.runs = runs, .largest = largest, .budget = budget};
        if (largest->result->lacks & LACKS_OF_WEIGHTS)
            fit->lacks_weights = true;
    }
    if (!check_request(fit, request, error) || !check_class(fit, request->checkpoint, error) ||
        !scale_devices(fit, error))
        return false;

    open_predictors(fit, request->checkpoint);
    if (!predict_all(fit, request, error))
        return false;
    check_allocator(fit->answer.device->largest, findings);
    if (!request->checkpoint)
        find_advice(fit);
    return true;
}

void fit_result_free(struct fit_result *fit)
{
    ARRAY_EACH (device, fit->devices) {
        predictor_close(&device->predictor);
        scaling_free(&device->scaling);
    }
    free(fit->devices.items);
    free(fit->rows.items);
    sweep_free(&fit->sweep);
}
