#include "gate/comparison.h"

#include "base/units.h"
#include "base/unknown.h"
#include "unit/gate/trial.h"
#include "unit/suite.h"

/* Jobs */

/* The trial's comparison owns them. */
static const compared_job_list *gather(struct trial *trial)
{
    if (trial->staged.result.shown.count == 0)
        staged_arrange(&trial->staged);
    compared_job_list *jobs = &trial->comparison.compared_jobs;
    compared_jobs_free(jobs);
    compared_jobs_add_runs(jobs, &trial->staged.result, &trial->gate.limits);
    return jobs;
}

static void each_operand_with_a_run_to_show_is_one_job(void **state)
{
    struct trial *trial = *state;
    staged_add_rank(&trial->staged, "first", 0, 0, GIB);
    staged_add_rank(&trial->staged, "first", 0, 1, GIB)->complete = false;
    staged_add_run(&trial->staged, "absent", 1)->state = RUN_UNREAD;
    staged_add_rank(&trial->staged, "third", 2, 0, GIB);
    staged_add_rank(&trial->staged, "third", 2, 1, GIB)->state = RUN_FAILED;
    const compared_job_list *jobs = gather(trial);
    assert_int_equal(jobs->count, 2);

    const struct compared_job *first = &jobs->items[0];
    assert_int_equal(first->workers.count, 2);
    assert_false(first->complete);
    assert_false(first->lacks_files);
    const struct compared_job *third = &jobs->items[1];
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
    struct profile_part phase = {.time = given.time};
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

/* The comparison */

static void expect_place(struct compared_worker worker, size_t worker_count, int64_t cycle,
                         const char *expected)
{
    struct compared_worker workers[] = {worker, {.name = "other", .rank = 7}};
    struct compared_job job = {.label = "new", .workers = {.items = workers, .count = worker_count}};
    struct device_summary device = {.name = "cuda:3"};
    struct buffer text = {0};
    comparison_write_place(&text, &job, (struct worker_device){.worker = workers, .device = &device}, cycle);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static void a_place_names_only_the_parts_of_which_there_are_several(void **state)
{
    (void)state;
    struct compared_worker ranked = {.name = "node_1", .rank = 0};
    struct compared_worker unranked = {.name = "node_1", .rank = UNKNOWN};
    expect_place(ranked, 1, UNKNOWN, "new, cuda:3");
    expect_place(ranked, 1, 2, "new, cycle 2, cuda:3");
    expect_place(ranked, 2, 2, "new, rank 0, cycle 2, cuda:3");
    expect_place(unranked, 2, UNKNOWN, "new, node_1, cuda:3");
}

/* Its median lies midway. */
static struct profile steps_between(int64_t shortest, int64_t longest)
{
    return (struct profile){
        .whole.time = (shortest + longest) / 2,
        .per_step = true,
        .shortest_step = shortest,
        .longest_step = longest,
    };
}

static bool is_unclear(struct profile first, struct profile second)
{
    struct compared_job one = {.profile = &first};
    struct compared_job other = {.profile = &second};
    bool unclear = comparison_speedup_is_unclear(&one, &other);
    assert_int_equal(comparison_speedup_is_unclear(&other, &one), unclear);
    return unclear;
}

static void a_speedup_is_unclear_if_the_step_times_overlap(void **state)
{
    (void)state;
    assert_false(is_unclear(steps_between(10, 20), steps_between(21, 31)));
    assert_true(is_unclear(steps_between(10, 20), steps_between(20, 30)));
    assert_true(is_unclear(steps_between(10, 40), steps_between(12, 14)));
}

static void no_speedup_is_unclear_without_steps_or_a_difference(void **state)
{
    (void)state;
    struct profile steps = steps_between(10, 20);
    struct profile whole_run = steps_between(12, 22);
    whole_run.per_step = false;
    assert_false(is_unclear(steps, whole_run));
    assert_false(is_unclear(steps, steps));

    struct compared_job saved = {0};
    assert_false(comparison_speedup_is_unclear(&(struct compared_job){.profile = &steps}, &saved));
}

static void one_incomplete_side_makes_the_comparison_incomplete(void **state)
{
    (void)state;
    struct compared_job sides[] = {{.complete = true}, {.complete = true}};
    struct comparison comparison = {.compared_jobs = {.items = sides, .count = COUNT_OF(sides)}};
    assert_true(comparison_is_complete(&comparison));
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        sides[i].complete = false;
        assert_false(comparison_is_complete(&comparison));
        sides[i].complete = true;
    }
}

UNIT_SUITE(comparison)
{
    const struct CMUnitTest tests[] = {
        TRIAL(each_operand_with_a_run_to_show_is_one_job),
        TRIAL(slots_hold_gpus_by_their_place_and_then_the_hosts_devices),
        TRIAL(the_highest_worker_is_chosen_by_what_the_limits_apply_to),
        TRIAL(a_phase_has_the_most_memory_of_any_worker_and_the_time_of_the_highest),
        cmocka_unit_test(a_place_names_only_the_parts_of_which_there_are_several),
        cmocka_unit_test(a_speedup_is_unclear_if_the_step_times_overlap),
        cmocka_unit_test(no_speedup_is_unclear_without_steps_or_a_difference),
        cmocka_unit_test(one_incomplete_side_makes_the_comparison_incomplete),
    };
    return cmocka_run_group_tests_name("comparison", tests, NULL, NULL);
}
