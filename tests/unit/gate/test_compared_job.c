#include "gate/compared_job.h"

#include "base/units.h"
#include "base/unknown.h"
#include "unit/gate/trial.h"
#include "unit/suite.h"

/* The trial's comparison owns them. */
static const compared_job_list *gather(struct trial *trial)
{
    if (trial->staged.result.shown.count == 0)
        staged_arrange(&trial->staged);
    compared_job_list *compared_jobs = &trial->comparison.compared_jobs;
    compared_jobs_free(compared_jobs);
    compared_jobs_add_runs(compared_jobs, &trial->staged.result, &trial->gate.limits);
    return compared_jobs;
}

static void each_operand_with_a_run_to_show_is_one_job(void **state)
{
    struct trial *trial = *state;
    staged_add_rank(&trial->staged, "first", 0, 0, GIB);
    staged_add_rank(&trial->staged, "first", 0, 1, GIB)->complete = false;
    staged_add_run(&trial->staged, "absent", 1)->state = RUN_UNREAD;
    staged_add_rank(&trial->staged, "third", 2, 0, GIB);
    staged_add_rank(&trial->staged, "third", 2, 1, GIB)->state = RUN_FAILED;
    const compared_job_list *compared_jobs = gather(trial);
    assert_int_equal(compared_jobs->count, 2);

    const struct compared_job *first = &compared_jobs->items[0];
    assert_int_equal(first->workers.count, 2);
    assert_false(first->complete);
    assert_false(first->lacks_files);
    const struct compared_job *third = &compared_jobs->items[1];
    assert_string_equal(third->label, "third");
    assert_int_equal(third->folder, 2);
    assert_int_equal(third->workers.count, 1);
    assert_true(third->complete);
    assert_true(third->lacks_files);
}

static void slots_hold_gpus_by_their_place_and_then_the_hosts_devices(void **state)
{
    struct trial *trial = *state;
    struct run_result *first = staged_add_rank(&trial->staged, "job", 0, 0, GIB);
    staged_add_device(first, "shared", GIB);
    struct run_result *second = staged_add_worker(&trial->staged, "job", 0, "rank1", 1);
    staged_add_device(second, "cuda:2", 2 * GIB);
    staged_add_device(second, "cuda:3", GIB);
    staged_add_device(second, "cpu", GIB);
    const struct compared_job *job = gather(trial)->items;

    static const char *const highest[] = {"cuda:2", "cuda:3", "cpu", "shared"};
    assert_int_equal(job->slots.count, COUNT_OF(highest));
    for (size_t i = 0; i < COUNT_OF(highest); i++)
        assert_string_equal(job->slots.items[i].highest.device->name, highest[i]);
    assert_int_equal(compared_job_find_slot(job, 0)->worker_count, 2);
    assert_int_equal(compared_job_find_slot(job, SLOT_OF_CPU)->worker_count, 1);
    assert_null(compared_job_find_slot(job, 2));
}

static void the_highest_worker_is_chosen_by_what_the_limits_apply_to(void **state)
{
    struct trial *trial = *state;
    staged_add_rank(&trial->staged, "job", 0, 0, 5 * GIB)->summary.devices.items[0].baseline = 4 * GIB;
    staged_add_rank(&trial->staged, "job", 0, 1, 2 * GIB);
    const struct compared_job *job = gather(trial)->items;
    assert_int_equal(job->slots.items[0].highest.worker->rank, 0);

    trial->gate.limits.relative = true;
    job = gather(trial)->items;
    assert_int_equal(job->slots.items[0].highest.worker->rank, 1);
}

struct phase_case {
    int64_t peak;
    int64_t rise;
    int64_t time;
};

/* The run must have one device. */
static void add_phase(struct run_result *run, const char *name, struct phase_case given)
{
    names_add(&run->profile.phase_names, slice_of(name));
    struct stretch phase = {.time = given.time};
    phase.peaks = alloc_zeroed(1, sizeof *phase.peaks);
    phase.rises = alloc_zeroed(1, sizeof *phase.rises);
    phase.peaks[0] = given.peak;
    phase.rises[0] = given.rise;
    *ARRAY_PUSH(run->profile.phases) = phase;
}

static void a_phase_has_the_most_memory_of_any_worker_and_the_time_of_the_highest(void **state)
{
    struct trial *trial = *state;
    struct run_result *low = staged_add_rank(&trial->staged, "job", 0, 0, GIB);
    struct run_result *high = staged_add_rank(&trial->staged, "job", 0, 1, 2 * GIB);
    add_phase(low, "train", (struct phase_case){.peak = 90, .rise = 1, .time = 10});
    add_phase(low, "save", (struct phase_case){.time = 30});
    add_phase(high, "load", (struct phase_case){0});
    add_phase(high, "train", (struct phase_case){.peak = 70, .rise = 5, .time = 20});
    const struct compared_job *job = gather(trial)->items;

    struct compared_measures train = compared_phase(job, 0, "train");
    assert_int_equal(train.peak, 90);
    assert_int_equal(train.rise, 5);
    assert_int_equal(train.time, 20);
    assert_int_equal(compared_phase(job, 0, "save").time, 30);
    assert_true(compared_phase(job, SLOT_OF_CPU, "train").peak == UNKNOWN);

    struct names phases = {0};
    compared_job_list_phases(job, &phases);
    assert_int_equal(names_count(&phases), 3);
    assert_string_equal(names_text(&phases, 2), "load");
    names_free(&phases);
}

UNIT_SUITE(compared_job)
{
    const struct CMUnitTest tests[] = {
        TRIAL(each_operand_with_a_run_to_show_is_one_job),
        TRIAL(slots_hold_gpus_by_their_place_and_then_the_hosts_devices),
        TRIAL(the_highest_worker_is_chosen_by_what_the_limits_apply_to),
        TRIAL(a_phase_has_the_most_memory_of_any_worker_and_the_time_of_the_highest),
    };
    return cmocka_run_group_tests_name("compared_job", tests, NULL, NULL);
}
