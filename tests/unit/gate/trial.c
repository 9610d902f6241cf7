#include "unit/gate/trial.h"

#include "base/unknown.h"
#include "unit/suite.h"

int trial_start(void **state)
{
    struct trial *trial = alloc_zeroed(1, sizeof *trial);
    trial->experiments = (experiment_list){.items = &trial->staged.experiment, .count = 1};
    trial->gate = (struct gate){
        .limits = limits_none(),
        .experiments = &trial->experiments,
        .window = &trial->window,
        .saved = &trial->saved,
        .has_one_experiment = true,
    };
    trial->window = (struct window_request){.from = UNKNOWN, .to = UNKNOWN, .step = UNKNOWN};
    *state = trial;
    return 0;
}

int trial_end(void **state)
{
    struct trial *trial = *state;
    comparison_free(&trial->comparison);
    findings_free(&trial->findings);
    free(trial->saved.items);
    staged_free(&trial->staged);
    free(trial);
    return 0;
}

bool trial_judge(struct trial *trial)
{
    if (trial->staged.result.shown.count == 0)
        staged_arrange(&trial->staged);
    comparison_free(&trial->comparison);
    return gate_judge(&trial->gate, &trial->staged.result, &trial->comparison, &trial->findings);
}

enum gate_verdict trial_verdict(const struct trial *trial, size_t row)
{
    assert_true(row < trial->comparison.devices.count);
    return trial->comparison.devices.items[row].verdict;
}

struct saved_device *trial_save(struct trial *trial, char *experiment, char *run, char *device, int64_t peak)
{
    trial->gate.saved_path = "saved.json";
    struct saved_device *row = ARRAY_PUSH(trial->saved);
    *row = (struct saved_device){
        .experiment = experiment,
        .run = run,
        .device = device,
        .peak = peak,
        .complete = true,
        .peak_reserved = UNKNOWN,
        .first_reserved = UNKNOWN,
        .rank = UNKNOWN,
        .cycles = UNKNOWN,
        .world_size = UNKNOWN,
        .cycle = UNKNOWN,
        .window = "",
        .job = "",
        .worker = "",
        .product = "",
    };
    return row;
}

struct saved_device *trial_save_worker(struct trial *trial, char *job, char *worker, int64_t rank,
                                       int64_t peak)
{
    struct saved_device *row = trial_save(trial, "model", worker, "cuda:0", peak);
    row->job = job;
    row->worker = worker;
    row->rank = rank;
    row->cycles = 1;
    return row;
}
