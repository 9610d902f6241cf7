#include "fit/predictor.h"

#include "base/unknown.h"
#include "fit/checkpoint.h"
#include "fit/next_step.h"

#include <math.h>
#include <stdlib.h>

/* `bytes` has one entry for each block of this history. */
static const struct history *longest_history(const struct predictor *predictor)
{
    return warm_up_is_empty(&predictor->warm_up) ? &predictor->history : &predictor->warm_up.history;
}

static struct history copy_history(const struct history *source)
{
    struct history_edit copy = history_edit_open(source);
    return history_edit_close(&copy);
}

enum use {
    FOR_SUMS,      /* it only adds the blocks up, and needs no warm-up */
    FOR_ALLOCATOR, /* it plays them through the allocator, after a warm-up */
    FOR_REPLAY,    /* it plays only the recorded steps through the allocator */
};

static struct predictor open_for(enum use use, const struct recorded_device *run,
                                 const struct scaling *scaling, uint32_t checkpoint)
{
    const struct history *source = scaling ? &scaling->history : &run->history;
    struct predictor predictor = {.run = run, .scaling = scaling, .checkpoint = checkpoint};
    predictor.history =
        checkpoint == NAME_NONE ? copy_history(source) : checkpoint_apply(source, run, checkpoint);
    if (run->lone_step.is_present && use != FOR_REPLAY) {
        struct history first = predictor.history;
        predictor.history = next_step_add(&first, &run->lone_step);
        history_free(&first);
    }
    if (use != FOR_SUMS)
        predictor.warm_up = warm_up_add(&predictor.history);
    predictor.bytes = alloc_zeroed(longest_history(&predictor)->blocks.count, sizeof *predictor.bytes);
    return predictor;
}

struct predictor predictor_open(const struct recorded_device *run, const struct scaling *scaling,
                                uint32_t checkpoint, double margin)
{
    struct predictor predictor =
        open_for(run->is_cached ? FOR_ALLOCATOR : FOR_SUMS, run, scaling, checkpoint);
    predictor.margin = margin;
    return predictor;
}

static bool resize(struct predictor *predictor, int64_t size)
{
    const struct history *history = longest_history(predictor);
    if (predictor->scaling)
        return scaling_apply(predictor->scaling, history, size, GUESS_LIKELY, predictor->bytes);
    for (size_t i = 0; i < history->blocks.count; i++)
        predictor->bytes[i] = history->blocks.items[i].requested;
    return true;
}

struct history_peak predictor_resize(struct predictor *predictor, int64_t size)
{
    if (!resize(predictor, size))
        return (struct history_peak){.bytes = INT64_MAX, .phase = NAME_NONE};
    return history_find_peak(&predictor->history, predictor->bytes);
}

static bool is_recorded_size(const struct predictor *predictor, int64_t size)
{
    return !predictor->scaling || size == predictor->scaling->sizes.larger;
}

static struct allocator_outcome play(struct predictor *predictor, int64_t size, int64_t limit, bool expands)
{
    const struct allocator_start *start = &predictor->run->allocator;
    /* What earlier steps have left in the cache has the shapes of the recorded size. */
    struct allocator_options options = {
        .is_expandable = expands || start->is_expandable,
        .starts_as_recorded =
            start->has_layout && is_recorded_size(predictor, size) && (!expands || start->is_expandable),
        .limit = limit == NO_LIMIT ? NO_LIMIT : llround((double)limit / (1 + predictor->margin)),
    };
    resize(predictor, size);
    struct allocator_outcome outcome;
    if (!warm_up_is_empty(&predictor->warm_up) && !options.starts_as_recorded)
        outcome = warm_up_play(&predictor->warm_up, start, options, predictor->bytes);
    else
        outcome = allocator_play(&predictor->history, start, options, predictor->bytes);
    outcome.peak_reserved += llround((double)outcome.peak_reserved * predictor->margin);
    return outcome;
}

/* What the run itself reserved counts for more than the model. */
static struct allocator_outcome play_or_recall(struct predictor *predictor, int64_t size, int64_t limit,
                                               bool expands)
{
    const struct recorded_device *run = predictor->run;
    /* A first step alone is predicted with the step after it, which was not recorded. */
    bool is_first_step = run->lone_step.is_present && warm_up_is_empty(&predictor->warm_up);
    bool is_as_recorded = is_recorded_size(predictor, size) && predictor->checkpoint == NAME_NONE &&
                          !is_first_step && (!expands || run->allocator.is_expandable);
    if (is_as_recorded && run->peak_reserved > 0 && run->peak_reserved <= limit) {
        /* This play rounds the blocks as the allocator does. Only a faulty trace reserves less than their
         * sum. */
        play(predictor, size, NO_LIMIT, expands);
        if (history_find_peak(&predictor->history, predictor->bytes).bytes <= run->peak_reserved)
            return (struct allocator_outcome){.fits = true, .peak_reserved = run->peak_reserved};
    }
    return play(predictor, size, limit, expands);
}

static int64_t find_reserved(struct predictor *predictor, int64_t size, int64_t budget, bool expands,
                             bool *fits)
{
    struct allocator_outcome outcome = play_or_recall(predictor, size, budget, expands);
    *fits = outcome.fits;
    if (!outcome.fits)
        outcome = play_or_recall(predictor, size, NO_LIMIT, expands);
    return outcome.peak_reserved;
}

bool predictor_predict(struct predictor *predictor, int64_t size, int64_t budget,
                       struct prediction *prediction, struct error *error)
{
    if (predictor->scaling && !scaling_supports(predictor->scaling, &predictor->history, size, error))
        return false;
    *prediction = (struct prediction){.reserved = UNKNOWN, .reserved_expandable = UNKNOWN};
    if (!predictor->run->is_cached) {
        prediction->peak = predictor_resize(predictor, size);
        prediction->fits = prediction->peak.bytes <= budget;
        return true;
    }
    prediction->reserved_expandable = find_reserved(predictor, size, budget, true, &prediction->fits);
    prediction->reserved = find_reserved(predictor, size, budget, false, &prediction->fits);
    prediction->peak = history_find_peak(&predictor->history, predictor->bytes);
    return true;
}

struct search {
    struct predictor *predictor;
    int64_t budget;
    bool uses_allocator; /* otherwise the blocks are only added up */
    bool expands;
};

static bool size_fits(const struct search *search, int64_t size)
{
    if (search->uses_allocator)
        return play_or_recall(search->predictor, size, search->budget, search->expands).fits;
    return predictor_resize(search->predictor, size).bytes <= search->budget;
}

/* Returns a size between the two that fits, while the next does not. */
static int64_t bisect(const struct search *search, int64_t fits, int64_t too_large)
{
    while (too_large - fits > 1) {
        int64_t middle = fits + (too_large - fits) / 2;
        if (size_fits(search, middle))
            fits = middle;
        else
            too_large = middle;
    }
    return fits;
}

int64_t predictor_find_largest(struct predictor *predictor, int64_t budget, bool expands)
{
    /* Adding up is far cheaper than the allocator, which can only need more. */
    struct search search = {.predictor = predictor, .budget = budget, .expands = expands};
    int64_t too_large = 1;
    while (too_large <= LARGEST_SIZE && size_fits(&search, too_large))
        too_large *= 2;
    int64_t most = bisect(&search, too_large / 2, MINIMUM(too_large, LARGEST_SIZE + 1));
    if (!predictor->run->is_cached)
        return most;

    /* A size may fit by luck above several that fail. The least error would undo that, so it counts only if
     * the next smaller ones fit too. */
    enum { STRIDES_TO_MOST = 128, FITS_IN_A_ROW = 4 };
    search.uses_allocator = true;
    int64_t stride = MAXIMUM(most / STRIDES_TO_MOST, 1);
    int64_t fits = most;
    for (int64_t size = most; size > MAXIMUM(fits - FITS_IN_A_ROW * stride, 0); size -= stride)
        if (!size_fits(&search, size))
            fits = MAXIMUM(size - stride, 0);
    return bisect(&search, fits, MINIMUM(fits + stride, most + 1));
}

void predictor_close(struct predictor *predictor)
{
    history_free(&predictor->history);
    warm_up_free(&predictor->warm_up);
    free(predictor->bytes);
    *predictor = (struct predictor){0};
}

uint32_t predictor_choose_checkpoint(const struct recorded_device *run, const struct scaling *scaling,
                                     int64_t size, int64_t *peak)
{
    /* Classes are numbered from the outside in, so of equals the one with the fewest calls to wrap wins. */
    uint32_t best = NAME_NONE;
    *peak = INT64_MAX;
    for (uint32_t module_class = 0; module_class < names_count(&run->classes); module_class++) {
        if (!checkpoint_is_repeated(&run->calls, module_class))
            continue;
        struct predictor predictor = open_for(FOR_SUMS, run, scaling, module_class);
        int64_t bytes = predictor_resize(&predictor, size).bytes;
        predictor_close(&predictor);
        if (bytes < *peak) {
            *peak = bytes;
            best = module_class;
        }
    }
    return best;
}

static struct allocator_outcome play_as_recorded(const struct recorded_device *run, int64_t limit,
                                                 bool expands)
{
    struct predictor predictor = open_for(FOR_REPLAY, run, NULL, NAME_NONE);
    struct allocator_outcome outcome = play(&predictor, UNKNOWN, limit, expands);
    predictor_close(&predictor);
    return outcome;
}

struct calibration predictor_calibrate(const struct recorded_device *run)
{
    const double most_error = 0.02;
    if (!run->is_cached || run->peak_reserved <= 0)
        return (struct calibration){.is_near = true};
    struct calibration calibration = {.reserved = play_as_recorded(run, NO_LIMIT, false).peak_reserved};
    double shortfall = (double)run->peak_reserved / (double)MAXIMUM(calibration.reserved, 1) - 1;
    calibration.is_near = fabs(shortfall) <= most_error;
    if (shortfall > most_error && run->allocator.is_known)
        calibration.margin = shortfall;
    return calibration;
}

bool predictor_fits_expanded(const struct recorded_device *run, int64_t limit)
{
    return play_as_recorded(run, limit, true).fits;
}
