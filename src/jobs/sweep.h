/* sweep.h - an experiment's runs as one program at several sizes: the size of each, and which of their
 * devices stand for one another. It refuses the runs that no prediction may rest on. */
#ifndef TRACEPEAK_JOBS_SWEEP_H
#define TRACEPEAK_JOBS_SWEEP_H

#include "jobs/experiment_result.h"

/* No batch or length comes near this. */
#define MOST_GIVEN_SIZE INT64_C(1000000000000)

typedef ARRAY(int64_t) size_list;

/* The WANT_ flags with which a trace must be read for sweep_read_run. */
unsigned sweep_wants(void);

/* Gives a result that has its summary its `recorded`: the accelerators, or without any the CPU. Returns false
 * and fills `error` if the run is of no use for a prediction. */
bool sweep_read_run(struct run_result *result, struct trace *trace, struct window window, size_t threads,
                    struct error *error);

/* Appends the number in which each label differs from the others. Returns false if there is no such one. */
bool sweep_sizes_of_labels(const char *const *labels, size_t count, size_list *sizes);

/* One device of one run. All is borrowed. */
struct swept_run {
    int64_t size;      /* UNKNOWN for a single run that was given none */
    const char *label; /* of its job */
    const struct run_result *result;
    const struct device_summary *summary;
    const struct recorded_device *recorded;
};

/* One device of one rank, at each size from the smallest to the largest. */
typedef ARRAY(struct swept_run) swept_device;

/* Empty when zeroed. */
struct sweep {
    ARRAY(swept_device) devices;
    size_t run_count;
    bool varies_batch; /* the labels say so, as batch2 and batch4 do */
};

/* Fills the empty `sweep`, which borrows the result and which the caller frees in either case. `given` has a
 * size for each operand, or is empty. Returns false and fills `error` if the runs are no sweep. */
bool sweep_arrange(const struct experiment_result *result, const size_list *given, struct sweep *sweep,
                   struct error *error);

/* What sentences and pictures call the size. */
static inline const char *sweep_word_for_size(const struct sweep *sweep)
{
    return sweep->varies_batch ? "batch size" : "size";
}

/* Returns the first run that is seen to lack a part of its events, or NULL. */
const struct swept_run *sweep_find_partial(const struct sweep *sweep);

/* Returns the first run whose levels are seen to leave out memory, or NULL. */
const struct swept_run *sweep_find_low_levels(const struct sweep *sweep);

void sweep_free(struct sweep *sweep);

#endif
