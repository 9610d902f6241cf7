/* fit_result.h - all that `fit` answers for one experiment. Each device of each rank is predicted from its
 * two largest runs, and at each size the fullest stands for the job. Sizes of memory are bytes. */
#ifndef TRACEPEAK_JOBS_FIT_RESULT_H
#define TRACEPEAK_JOBS_FIT_RESULT_H

#include "fit/predictor.h"
#include "jobs/sweep.h"

/* By default, a predicted size may take this much of a GPU's room. On an H100, the size that was predicted to
 * fill all of it was up to 1.2% too large. */
enum { PERCENT_OF_ROOM = 98 };

/* What the user asks. It borrows the name. */
struct fit_request {
    size_list sizes; /* of the runs; empty if their labels are to give them */
    size_list predict;
    int64_t budget;         /* UNKNOWN for what PyTorch can use of each device */
    const char *checkpoint; /* a class of modules, or NULL */
};

struct fitted_device {
    const swept_device *runs;
    const struct swept_run *largest;
    int64_t budget; /* NO_LIMIT if there is none */
    struct scaling scaling;
    struct calibration calibration;
    struct predictor predictor;
};

struct fit_row {
    struct fitted_device *device; /* the fullest at that size */
    int64_t size;                 /* UNKNOWN for a single run that was given none */
    struct prediction prediction;
};

/* How near two runs come to a third. It is zeroed without one. */
struct fit_check {
    const struct swept_run *smaller;
    const struct swept_run *larger;
    const struct swept_run *third;
    double distance; /* as a part of its peak */
};

/* What checkpointing the best repeated class would bring. */
struct fit_advice {
    const char *module_class; /* NULL if nothing is known to help */
    int64_t largest;          /* the size that would fit; UNKNOWN if the gain is told as a peak */
    int64_t peak;             /* at the size of the answer */
};

/* It borrows the experiment's result, and must not move. */
struct fit_result {
    struct sweep sweep;
    ARRAY(struct fitted_device) devices;
    bool lacks_weights;

    /* The largest size that fits the budget, or 0. Each is UNKNOWN without a budget or with one run, and the
     * second also without a caching allocator. */
    int64_t largest;
    int64_t largest_expandable;
    /* The answer is for that size, or for 1 if none fits. Without one, it is for the largest of the rows. */
    struct fit_row answer;
    ARRAY(struct fit_row) rows;
    struct fit_check check;
    struct fit_advice advice;
};

/* Overwrites `fit`, which the caller frees in either case, and adds warnings. Returns false and fills `error`
 * if the runs do not support what is asked. */
bool fit_result_find(const struct experiment_result *result, const struct fit_request *request,
                     struct fit_result *fit, finding_list *findings, struct error *error);

/* What the default budget leaves for the CUDA context, on a GPU of which only the capacity is known. */
int64_t fit_guess_context(int64_t capacity);

void fit_result_free(struct fit_result *fit);

#endif
