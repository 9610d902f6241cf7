#include "fit/predictor.h"

#include "base/unknown.h"
#include "fit/checkpoint.h"
#include "fit/next_step.h"

#include <stdlib.h>

struct predictor predictor_open(const struct recorded_device *run, const struct scaling *scaling,
                                uint32_t checkpoint)
{
    struct predictor predictor = {.run = run, .scaling = scaling, .checkpoint = checkpoint};
    const struct history *source = scaling ? &scaling->history : &run->history;
    if (checkpoint == NAME_NONE) {
        struct history_edit copy = history_edit_open(source);
        predictor.history = history_edit_close(&copy);
    } else {
        predictor.history = checkpoint_apply(source, run, checkpoint);
    }
    if (run->lone_step.is_present) {
        struct history first = predictor.history;
        predictor.history = next_step_add(&first, &run->lone_step);
        history_free(&first);
    }
    predictor.bytes = alloc_zeroed(predictor.history.blocks.count, sizeof *predictor.bytes);
    return predictor;
}

static void set_requests(const struct history *history, int64_t *bytes)
{
    for (size_t i = 0; i < history->blocks.count; i++)
        bytes[i] = history->blocks.items[i].requested;
}

static bool resize(struct predictor *predictor, int64_t size)
{
    if (predictor->scaling)
        return scaling_apply(predictor->scaling, &predictor->history, size, GUESS_LIKELY, predictor->bytes);
    set_requests(&predictor->history, predictor->bytes);
    return true;
}

struct history_peak predictor_resize(struct predictor *predictor, int64_t size)
{
    if (!resize(predictor, size))
        return (struct history_peak){.bytes = INT64_MAX, .phase = NAME_NONE};
    return history_find_peak(&predictor->history, predictor->bytes);
}

static struct allocator_outcome play(struct predictor *predictor, int64_t size, int64_t limit, bool expands)
{
    const struct allocator_start *start = &predictor->run->allocator;
    /* What a warm-up has left in the cache has the shapes of the recorded size. */
    bool is_recorded_size = !predictor->scaling || size == predictor->scaling->sizes.larger;
    struct allocator_options options = {
        .is_expandable = expands || start->is_expandable,
        .starts_as_recorded = start->has_layout && is_recorded_size && (!expands || start->is_expandable),
        .limit = limit,
    };
    resize(predictor, size);
    return allocator_play(&predictor->history, start, options, predictor->bytes);
}

static int64_t find_reserved(struct predictor *predictor, int64_t size, int64_t budget, bool expands,
                             bool *fits)
{
    struct allocator_outcome outcome = play(predictor, size, budget, expands);
    *fits = outcome.fits;
    if (!outcome.fits)
        outcome = play(predictor, size, NO_LIMIT, expands);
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

/* The largest size at which the blocks add up to no more than the budget. */
static int64_t find_largest_by_sum(struct predictor *predictor, int64_t budget)
{
    int64_t fits = 0;
    int64_t too_large = 1;
    while (too_large <= LARGEST_SIZE && predictor_resize(predictor, too_large).bytes <= budget) {
        fits = too_large;
        too_large *= 2;
    }
    while (too_large - fits > 1 && fits < LARGEST_SIZE) {
        int64_t middle = fits + (too_large - fits) / 2;
        if (predictor_resize(predictor, middle).bytes <= budget)
            fits = middle;
        else
            too_large = middle;
    }
    return fits;
}

int64_t predictor_find_largest(struct predictor *predictor, int64_t budget, bool expands)
{
    /* Adding up is far cheaper than the allocator, which can only need more. */
    int64_t most = find_largest_by_sum(predictor, budget);
    if (!predictor->run->is_cached)
        return most;

    /* A size may fit by luck above several that fail. The least error would undo that, so it counts only if
     * the next smaller ones fit too. */
    enum { STRIDES_TO_MOST = 128, FITS_IN_A_ROW = 4 };
    int64_t stride = MAXIMUM(most / STRIDES_TO_MOST, 1);
    int64_t fits = most;
    for (int64_t size = most; size > MAXIMUM(fits - FITS_IN_A_ROW * stride, 0); size -= stride)
        if (!play(predictor, size, budget, expands).fits)
            fits = MAXIMUM(size - stride, 0);
    int64_t too_large = MINIMUM(fits + stride, most + 1);
    while (too_large - fits > 1) {
        int64_t middle = fits + (too_large - fits) / 2;
        if (play(predictor, middle, budget, expands).fits)
            fits = middle;
        else
            too_large = middle;
    }
    return fits;
}

void predictor_close(struct predictor *predictor)
{
    history_free(&predictor->history);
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
        struct predictor predictor = predictor_open(run, scaling, module_class);
        int64_t bytes = predictor_resize(&predictor, size).bytes;
        predictor_close(&predictor);
        if (bytes < *peak) {
            *peak = bytes;
            best = module_class;
        }
    }
    return best;
}

static struct allocator_outcome play_as_recorded(const struct recorded_device *run,
                                                 struct allocator_options options)
{
    int64_t *bytes = alloc_zeroed(run->history.blocks.count, sizeof *bytes);
    set_requests(&run->history, bytes);
    struct allocator_outcome outcome = allocator_play(&run->history, &run->allocator, options, bytes);
    free(bytes);
    return outcome;
}

bool predictor_reproduces(const struct recorded_device *run, int64_t *reserved)
{
    enum { MOST_DIFFERENT_PART = 50 };
    struct allocator_options options = {.is_expandable = run->allocator.is_expandable,
                                        .starts_as_recorded = run->allocator.has_layout,
                                        .limit = NO_LIMIT};
    *reserved = play_as_recorded(run, options).peak_reserved;
    return run->peak_reserved <= 0 ||
           llabs(*reserved - run->peak_reserved) <= run->peak_reserved / MOST_DIFFERENT_PART;
}

bool predictor_fits_expanded(const struct recorded_device *run, int64_t limit)
{
    return play_as_recorded(run, (struct allocator_options){.is_expandable = true, .limit = limit}).fits;
}
