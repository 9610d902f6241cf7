/* predictor.h - one device's run at any size, with or without checkpointing. Each size costs a few passes
 * over its history, and on a GPU a play through the allocator. Sizes of memory are bytes. */
#ifndef TRACEPEAK_FIT_PREDICTOR_H
#define TRACEPEAK_FIT_PREDICTOR_H

#include "fit/scaling.h"
#include "fit/warm_up.h"

/* The search for the largest size ends here. */
#define LARGEST_SIZE (INT64_C(1) << 40)

/* Callers may read all members. */
struct predictor {
    const struct recorded_device *run;
    const struct scaling *scaling; /* NULL for the run at its own size, whatever size is asked for */
    uint32_t checkpoint;           /* one of the run's classes, or NAME_NONE */
    struct history history;        /* with that checkpointing, and with a second step after a lone one */
    struct warm_up warm_up;        /* for that history, in the allocator */
    int64_t *bytes;                /* of each block, at the latest size */
    double margin;                 /* see struct calibration */
};

/* How the model of the allocator does on the run as it was recorded.
 *
 * A trace shows neither streams nor the pools of CUDA graphs, and each has a cache of its own. Predictions
 * therefore add the part by which the model falls short. If the allocator's start is unknown, there is no
 * margin. The shortfall may then be an old cache, which the allocator would give back if need be. */
struct calibration {
    int64_t reserved; /* the model's peak */
    bool is_near;     /* to what the run reserved; also if the run does not say */
    double margin;    /* to add, as a part of the model's peak */
};

struct prediction {
    struct history_peak peak;
    /* These are UNKNOWN without a caching allocator. The first is with the run's own settings. If the run
     * fits the budget, they are what it reserves under that limit. */
    int64_t reserved;
    int64_t reserved_expandable;
    bool fits;
};

/* It borrows the run and the scaling, whose larger run that must be. */
struct predictor predictor_open(const struct recorded_device *run, const struct scaling *scaling,
                                uint32_t checkpoint, double margin);

/* Leaves `bytes` as the program asks for them, and returns their peak, which is INT64_MAX if they cannot be
 * added up. */
struct history_peak predictor_resize(struct predictor *predictor, int64_t size);

/* Leaves `bytes` as the allocator gives them. `budget` may be NO_LIMIT. Returns false and fills `error` if
 * the runs do not support a prediction at that size. */
bool predictor_predict(struct predictor *predictor, int64_t size, int64_t budget,
                       struct prediction *prediction, struct error *error);

/* A size that fits the budget while the next does not, or 0. It needs a scaling. With `expands`, the
 * segments are expandable whatever the run's were. */
int64_t predictor_find_largest(struct predictor *predictor, int64_t budget, bool expands);

void predictor_close(struct predictor *predictor);

/* The repeated class whose checkpointing lowers the peak at that size the most, or NAME_NONE if there is no
 * repeated class. `peak` gets its peak. */
uint32_t predictor_choose_checkpoint(const struct recorded_device *run, const struct scaling *scaling,
                                     int64_t size, int64_t *peak);

struct calibration predictor_calibrate(const struct recorded_device *run);

/* Whether the run, just as it was recorded, stays within that limit with expandable segments. */
bool predictor_fits_expanded(const struct recorded_device *run, int64_t limit);

#endif
