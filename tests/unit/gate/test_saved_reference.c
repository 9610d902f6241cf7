#include "gate/saved_reference.h"

#include "base/units.h"
#include "base/unknown.h"
#include "unit/gate/trial.h"
#include "unit/suite.h"

#include <inttypes.h>

/* Finding the experiment */

static const struct saved_device *find(const struct trial *trial)
{
    return saved_reference_find(&trial->saved, &trial->experiments, &trial->staged.experiment, false);
}

static void a_job_and_a_file_of_one_name_each_find_their_own_kind(void **state)
{
    struct trial *trial = *state;
    trial_save(trial, "model", "old", "cuda:0", GIB)->cycles = 1;
    trial_save_worker(trial, "old", "a", 0, GIB);
    staged_add_peak(&trial->staged, "new", 0, GIB);
    assert_ptr_equal(find(trial), &trial->saved.items[0]);
    trial->staged.experiment.of_workers = true;
    assert_ptr_equal(find(trial), &trial->saved.items[1]);
}

static void only_a_job_matches_a_saved_job_of_another_name(void **state)
{
    struct trial *trial = *state;
    trial_save(trial, "other", "old", "cuda:0", GIB)->cycles = 1;
    trial_save_worker(trial, "old", "a", 0, GIB)->experiment = "old";
    staged_add_peak(&trial->staged, "new", 0, GIB);
    assert_null(find(trial));
    trial->staged.experiment.of_workers = true;
    assert_ptr_equal(find(trial), &trial->saved.items[1]);

    struct experiment both[] = {trial->staged.experiment, {.name = "old"}};
    experiment_list all = {.items = both, .count = COUNT_OF(both)};
    assert_null(saved_reference_find(&trial->saved, &all, &both[0], false));
}

/* The job */

/* `expected` has a line for each worker: its name or "-", and each device with its peak. */
static void expect_job(struct trial *trial, const char *expected)
{
    compared_job_list *jobs = &trial->comparison.compared_jobs;
    compared_jobs_free(jobs);
    saved_reference_add(jobs, &trial->saved, "saved.json", trial->saved.items, trial->gate.device_choice,
                        &trial->gate.limits);
    struct buffer actual = {0};
    ARRAY_EACH (worker, jobs->items[0].workers) {
        buffer_add(&actual, worker->name ? worker->name : "-");
        ARRAY_EACH (device, worker->summary->devices)
            buffer_printf(&actual, " %s=%" PRId64, device->name, device->peak);
        buffer_add(&actual, "\n");
    }
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
}

static void a_job_is_the_rows_that_name_it_in_any_order(void **state)
{
    struct trial *trial = *state;
    trial_save_worker(trial, "old", "a", 0, 1)->device = "shared";
    trial_save_worker(trial, "older", "a", 0, 9)->complete = false;
    trial_save_worker(trial, "old", "b", 1, 2);
    trial_save_worker(trial, "old", "a", 0, 3)->device = "cpu";
    trial_save_worker(trial, "old", "a", 0, 4);
    trial_save_worker(trial, "old", "c", 2, 9)->experiment = "other";
    expect_job(trial, "a cuda:0=4 cpu=3 shared=1\nb cuda:0=2\n");
    assert_false(trial->comparison.compared_jobs.items[0].has_reruns);
    assert_string_equal(trial->comparison.compared_jobs.items[0].label, "old");
    assert_true(trial->comparison.compared_jobs.items[0].complete);

    trial->gate.device_choice = "gpu";
    trial->saved.items[2].complete = false;
    expect_job(trial, "a cuda:0=4\nb cuda:0=2\n");
    assert_false(trial->comparison.compared_jobs.items[0].complete);
}

static void a_row_without_a_worker_is_one_file_whatever_its_label(void **state)
{
    struct trial *trial = *state;
    trial_save(trial, "model", "rank 0", "cuda:0", 1)->cycles = 1;
    trial_save(trial, "model", "rank 1", "cuda:0", 9)->cycles = 1;
    expect_job(trial, "- cuda:0=1\n");
}

static void reserved_memory_leaves_out_the_devices_that_have_none(void **state)
{
    struct trial *trial = *state;
    struct saved_device *gpu = trial_save_worker(trial, "old", "a", 0, 1);
    gpu->first_reserved = 20;
    gpu->peak_reserved = 50;
    trial_save_worker(trial, "old", "a", 0, 2)->device = "cpu";
    trial->gate.limits.reserved = true;
    expect_job(trial, "a cuda:0=50\n");
    assert_int_equal(trial->comparison.compared_jobs.items[0].slots.items[0].highest.device->baseline, 20);
}

UNIT_SUITE(saved_reference)
{
    const struct CMUnitTest tests[] = {
        TRIAL(a_job_and_a_file_of_one_name_each_find_their_own_kind),
        TRIAL(only_a_job_matches_a_saved_job_of_another_name),
        TRIAL(a_job_is_the_rows_that_name_it_in_any_order),
        TRIAL(a_row_without_a_worker_is_one_file_whatever_its_label),
        TRIAL(reserved_memory_leaves_out_the_devices_that_have_none),
    };
    return cmocka_run_group_tests_name("saved_reference", tests, NULL, NULL);
}
