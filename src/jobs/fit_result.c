#include "jobs/fit_result.h"

#include "base/short_list.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>

/* How far a third run's peak may lie from its prediction. */
#define MOST_ERROR 0.02

#define MOST_BUDGET (64 * KIB * GIB)

static const char *name_of(const struct swept_run *run)
{
    return run->result->label;
}

static bool refuse_runs(const struct swept_run *smaller, const struct swept_run *larger, struct error *error)
{
    error_prefix(error, "%s and %s do not support a prediction", name_of(smaller), name_of(larger));
    return false;
}

/* The request */

int64_t fit_guess_context(int64_t capacity)
{
    /* The context took 0.75 GiB on an H100. A small GPU has fewer multiprocessors, and so a smaller one. */
    return MINIMUM(GIB, capacity / 8);
}

/* A single run is known to have fitted this device, so nothing is kept in reserve for it. */
static int64_t default_budget(const struct device_summary *device, size_t run_count)
{
    if (device->room == UNKNOWN && device->capacity <= 0)
        return NO_LIMIT;
    if (run_count == 1)
        return device->room == UNKNOWN ? device->capacity : device->room;
    int64_t room =
        device->room == UNKNOWN ? device->capacity - fit_guess_context(device->capacity) : device->room;
    return room / 100 * PERCENT_OF_ROOM;
}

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
    if (request->budget > MOST_BUDGET) {
        error_set(error, "--budget is above %s, which is the limit", units_bytes(MOST_BUDGET).text);
        error_advise(error, "give the memory of one device");
        return false;
    }
    if (fit->sweep.run_count == 2 && request->predict.count == 0 && first->budget == NO_LIMIT) {
        error_set(error, "the runs do not say how much memory their device (%s) has",
                  first->largest->summary->name);
        error_advise(error, "give --budget, as in --budget 80GiB, or a size for --predict");
        return false;
    }
    const struct swept_run *partial = sweep_find_partial(&fit->sweep);
    if (partial && (fit->sweep.run_count > 1 || request->budget != UNKNOWN)) {
        error_set(error, "%s: it lacks a part of its events, so it does not support a prediction",
                  run_result_source(partial->result));
        error_advise(error, "record it again");
        return false;
    }
    if (fit->sweep.run_count > 1)
        return true;
    bool has_question =
        request->checkpoint || request->budget != UNKNOWN || first->largest->recorded->is_cached;
    if (request->predict.count > 0 || !has_question) {
        error_set(error, "%s is one run, which does not show how memory grows with the size",
                  first->largest->label);
        error_advise(error, "name a second with another batch or length, or %s",
                     request->predict.count > 0 ? "leave out --predict" : "give --budget or --checkpoint");
        return false;
    }
    return true;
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
        error_advise(error,
                     "record the training with `tracepeak record` or with_stack=True, and turn compiled "
                     "autograd off");
        return false;
    }
    struct short_list classes = {.most = 20};
    for (uint32_t i = 0; i < names_count(&recorded->classes); i++)
        short_list_add_word(&classes, names_text(&recorded->classes, i));
    error_set(error, "%s: it trains no module of the class %s", run_result_source(run->result), name);
    error_advise(error, "choose one of %s%s", short_list_finish(&classes),
                 names_find(&recorded->classes, slice_of("OptimizedModule")) == NAME_NONE
                     ? ""
                     : "; torch.compile hides the modules inside it, so record without that");
    short_list_free(&classes);
    return false;
}

/* What the runs support */

/* Returns UNKNOWN and fills `error` if the runs do not support that size. */
static int64_t predict_peak(const struct recorded_device *run, const struct scaling *scaling, int64_t size,
                            struct error *error)
{
    struct predictor predictor = predictor_open(run, scaling, NAME_NONE, 0);
    struct prediction prediction = {0};
    bool is_supported = predictor_predict(&predictor, size, NO_LIMIT, &prediction, error);
    predictor_close(&predictor);
    return is_supported ? prediction.peak.bytes : UNKNOWN;
}

/* Sets how far the scaling is from a run's peak, as a part of that. Returns false and fills `error` if too
 * far. */
static bool check_against(const struct swept_run *run, const struct swept_run *larger,
                          const struct scaling *scaling, double *distance, struct error *error)
{
    int64_t predicted = predict_peak(larger->recorded, scaling, run->size, error);
    if (predicted == UNKNOWN)
        return false;
    int64_t peak = run->summary->peak;
    if (run->recorded->lone_step.is_present)
        peak = predict_peak(run->recorded, NULL, run->size, error);
    *distance = fabs(unknown_ratio(predicted - peak, peak));
    if (*distance <= MOST_ERROR)
        return true;
    error_set(error, "they give %s for %s, whose peak is %s", units_bytes(predicted).text, name_of(run),
              units_bytes(peak).text);
    error_advise(error, "record the same steps in each run, at two sizes near the one that you ask about");
    return false;
}

static bool scale_runs(const struct swept_run *smaller, const struct swept_run *larger,
                       struct scaling *scaling, struct error *error)
{
    struct size_pair sizes = {.smaller = smaller->size, .larger = larger->size};
    if (!scaling_find(smaller->recorded, larger->recorded, sizes, scaling, error))
        return false;
    /* The scaling has not seen the steps that only the smaller run has. */
    double unused;
    return smaller->recorded->step_count <= larger->recorded->step_count ||
           check_against(smaller, larger, scaling, &unused, error);
}

/* Each two neighbours must predict the next run, and the last two make the device's scaling. */
static bool scale_device(struct fitted_device *device, struct fit_check *worst, struct error *error)
{
    for (size_t i = 1; i < device->runs->count; i++) {
        struct fit_check check = {.smaller = &device->runs->items[i - 1], .larger = &device->runs->items[i]};
        scaling_free(&device->scaling);
        if (!scale_runs(check.smaller, check.larger, &device->scaling, error))
            return refuse_runs(check.smaller, check.larger, error);
        if (check.larger == device->largest)
            break;
        check.third = &device->runs->items[i + 1];
        if (!check_against(check.third, check.larger, &device->scaling, &check.distance, error))
            return refuse_runs(check.smaller, check.larger, error);
        if (check.distance >= worst->distance)
            *worst = check;
    }
    return true;
}

static void check_allocator(const struct fitted_device *device, finding_list *findings)
{
    const struct swept_run *run = device->largest;
    if (device->calibration.is_near)
        return;
    findings_add(
        findings, SEVERITY_WARNING,
        "%s: the model of the allocator does not reproduce this run: it reserves %s on %s, and the run "
        "reserved %s",
        run_result_source(run->result), units_bytes(device->calibration.reserved).text, run->summary->name,
        units_bytes(run->recorded->peak_reserved).text);
    const char *remedy =
        run->recorded->allocator.has_layout
            ? ""
            : "; a memory snapshot also shows the streams, the settings and the earlier cache";
    if (device->calibration.margin > 0)
        findings_advise(findings, "predictions of reserved memory are raised by %.0f%% to match%s",
                        100 * device->calibration.margin, remedy);
    else
        findings_advise(findings, "predictions of reserved memory may be as far off%s", remedy);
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
        device->predictor = predictor_open(device->largest->recorded, scaling_of(device),
                                           find_class(device, module_class), device->calibration.margin);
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
            return refuse_runs(&device->runs->items[device->runs->count - 2], device->largest, error);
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
    const struct fitted_device *first = &fit->devices.items[0];
    /* Three runs with neither a budget nor a size to predict still give their check. */
    if (fit->sweep.run_count == 1 || (request->predict.count == 0 && first->budget == NO_LIMIT)) {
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
    bool can_use_capacity = !sweep_find_low_levels(&fit->sweep) && !sweep_find_partial(&fit->sweep);
    ARRAY_EACH (runs, fit->sweep.devices) {
        const struct swept_run *largest = &ARRAY_LAST(*runs);
        int64_t budget = request->budget;
        if (budget == UNKNOWN)
            budget = can_use_capacity ? default_budget(largest->summary, runs->count) : NO_LIMIT;
        *ARRAY_PUSH(fit->devices) =
            (struct fitted_device){.runs = runs, .largest = largest, .budget = budget};
        if (largest->result->lacks & LACKS_OF_WEIGHTS)
            fit->lacks_weights = true;
    }
    if (!check_request(fit, request, error) || !check_class(fit, request->checkpoint, error))
        return false;
    ARRAY_EACH (device, fit->devices) {
        if (!scale_device(device, &fit->check, error))
            return false;
        device->calibration = predictor_calibrate(device->largest->recorded);
    }

    open_predictors(fit, request->checkpoint);
    if (!predict_all(fit, request, error))
        return false;
    ARRAY_EACH (device, fit->devices)
        if (device == fit->answer.device)
            check_allocator(device, findings);
    if (!request->checkpoint && fit->answer.device)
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
