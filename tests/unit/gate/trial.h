/* trial.h - a staged experiment with a gate to judge it, and a synthetic saved summary. */
#ifndef TRACEPEAK_TESTS_UNIT_GATE_TRIAL_H
#define TRACEPEAK_TESTS_UNIT_GATE_TRIAL_H

#include "gate/gate.h"
#include "unit/jobs/staged.h"

#define PERCENT ((int64_t)MILLIONTHS_PER_PERCENT)

struct trial {
    struct staged staged;
    experiment_list experiments;  /* the staged one alone */
    struct gate gate;             /* it starts without limits */
    struct window_request window; /* the gate's, at first the whole run */
    saved_summary saved;          /* its texts are literals */
    struct comparison comparison;
    finding_list findings;
};

/* In place of cmocka_unit_test, for a test whose state is a new trial. */
#define TRIAL(test) cmocka_unit_test_setup_teardown(test, trial_start, trial_end)
int trial_start(void **state);
int trial_end(void **state);

/* Returns what gate_judge does. It may be called again after the limits or the devices have changed. */
bool trial_judge(struct trial *trial);

/* That of a row of the comparison, which must be there. */
enum gate_verdict trial_verdict(const struct trial *trial, size_t row);

/* Each appends a row to saved.json, which is then the reference. The row is valid until the next is added.
 * The first writes it as version 1.0 did. The second writes one cycle of cuda:0 of a worker of "model". */
struct saved_device *trial_save(struct trial *trial, char *experiment, char *run, char *device, int64_t peak);
struct saved_device *trial_save_worker(struct trial *trial, char *job, char *worker, int64_t rank,
                                       int64_t peak);

#endif
