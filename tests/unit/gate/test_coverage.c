#include "gate/coverage.h"

#include "base/units.h"
#include "base/unknown.h"
#include "unit/gate/trial.h"
#include "unit/suite.h"

static struct run_result *add_old(struct trial *trial, int64_t rank)
{
    return staged_add_rank(&trial->staged, "old", 0, rank, GIB);
}

static struct run_result *add_new(struct trial *trial, int64_t rank)
{
    return staged_add_rank(&trial->staged, "new", 1, rank, GIB);
}

static struct run_result *add_unranked(struct trial *trial, const char *job, size_t folder, const char *name)
{
    struct run_result *worker = staged_add_worker(&trial->staged, job, folder, name, UNKNOWN);
    staged_add_device(worker, "cuda:0", GIB);
    return worker;
}

/* What the last job lacks of the first comes as errors, and then the warnings. */
static void expect_coverage(struct trial *trial, const char *expected)
{
    assert_true(trial_judge(trial));
    const struct compared_job *last = &ARRAY_LAST(trial->comparison.compared_jobs);
    finding_list found = {0};
    coverage_check(last, trial->comparison.reference, SEVERITY_ERROR, &found);
    coverage_check_alone(last, trial->comparison.reference, SEVERITY_ERROR, &found);
    ARRAY_EACH (finding, found)
        assert_non_null(finding->remedy);
    coverage_warn_of_smaller_reference(last, trial->comparison.reference, &found);
    staged_expect_findings(&found, expected);
}

static void the_same_ranks_in_another_order_lack_nothing(void **state)
{
    struct trial *trial = *state;
    add_old(trial, 0)->world_size = 2;
    add_old(trial, 1)->world_size = 2;
    add_new(trial, 1)->world_size = 2;
    add_new(trial, 0)->world_size = 2;
    expect_coverage(trial, "");
}

static void another_rank_does_not_make_up_for_a_missing_one(void **state)
{
    struct trial *trial = *state;
    add_old(trial, 0);
    add_old(trial, 1);
    add_new(trial, 0);
    add_new(trial, 2);
    expect_coverage(trial, "error: new lacks rank 1 of old\n");
}

static void only_the_first_of_many_missing_ranks_are_listed(void **state)
{
    struct trial *trial = *state;
    for (int64_t rank = 0; rank < 11; rank++)
        add_old(trial, rank);
    add_new(trial, 2);
    expect_coverage(trial, "error: new lacks ranks 0, 1, 3, 4, 5, 6, 7, 8 and 2 more of old\n");
}

static void workers_without_ranks_are_counted(void **state)
{
    struct trial *trial = *state;
    add_unranked(trial, "old", 0, "node_1");
    add_unranked(trial, "old", 0, "node_2");
    add_unranked(trial, "new", 1, "node_3");
    expect_coverage(trial, "error: new has 1 worker, and old has 2\n");
}

static void a_missing_stage_of_a_rank_is_a_missing_worker(void **state)
{
    struct trial *trial = *state;
    trial_save_worker(trial, "old", "fit", 0, GIB);
    trial_save_worker(trial, "old", "test", 0, GIB);
    staged_add_rank(&trial->staged, "new", 0, 0, GIB);
    expect_coverage(trial, "error: new has 1 worker, and old has 2\n");
}

static void lone_files_are_compared_whatever_their_ranks(void **state)
{
    struct trial *trial = *state;
    staged_add_peak(&trial->staged, "old", 0, GIB)->rank = 0;
    staged_add_peak(&trial->staged, "new", 1, GIB)->rank = 1;
    expect_coverage(trial, "");
}

static void a_cycle_of_one_rank_does_not_make_up_for_that_of_another(void **state)
{
    struct trial *trial = *state;
    add_old(trial, 0)->cycle_count = 3;
    add_old(trial, 1)->cycle_count = 3;
    add_new(trial, 0)->cycle_count = 4;
    add_new(trial, 1)->cycle_count = 2;
    expect_coverage(trial, "error: rank 1 has 2 cycles in new, and 3 in old\n"
                           "error: the workers of new have from 2 to 4 cycles\n");
}

static void cycles_without_ranks_are_counted_together(void **state)
{
    struct trial *trial = *state;
    add_unranked(trial, "old", 0, "node_1")->cycle_count = 2;
    add_unranked(trial, "old", 0, "node_2")->cycle_count = 2;
    add_unranked(trial, "new", 1, "node_3");
    add_unranked(trial, "new", 1, "node_4");
    expect_coverage(trial, "error: new has 2 cycles in all, and old has 4\n");
}

static void more_cycles_than_the_reference_has_are_a_warning(void **state)
{
    struct trial *trial = *state;
    add_old(trial, 0)->cycle_count = 2;
    add_new(trial, 0)->cycle_count = 3;
    expect_coverage(trial, "warning: new has 3 cycles in all, and old has 2\n");
}

static void more_workers_than_the_reference_has_are_a_warning(void **state)
{
    struct trial *trial = *state;
    add_old(trial, 0);
    add_new(trial, 0);
    add_new(trial, 1);
    expect_coverage(trial, "warning: new has 2 workers, and old has 1\n");
}

static void a_device_must_be_there_in_as_many_workers(void **state)
{
    struct trial *trial = *state;
    staged_add_device(add_old(trial, 0), "cpu", GIB);
    staged_add_device(add_old(trial, 1), "cpu", GIB);
    struct run_result *first = add_new(trial, 0);
    add_new(trial, 1);
    staged_add_device(first, "cpu", GIB);
    expect_coverage(trial, "error: new has a device to match cpu in 1 worker, and old in 2\n");
}

static void a_device_that_only_one_rank_had_is_required(void **state)
{
    struct trial *trial = *state;
    add_old(trial, 0);
    staged_add_device(add_old(trial, 1), "cuda:1", GIB);
    add_new(trial, 0);
    add_new(trial, 1);
    expect_coverage(trial, "error: new has no device to match cuda:1 of old\n");
}

static void shared_may_be_absent(void **state)
{
    struct trial *trial = *state;
    staged_add_device(add_old(trial, 0), "shared", GIB);
    add_new(trial, 0);
    expect_coverage(trial, "");
}

static void unequal_cycles_pass_only_if_the_reference_has_the_same(void **state)
{
    struct trial *trial = *state;
    add_old(trial, 0)->cycle_count = 3;
    add_old(trial, 1)->cycle_count = 2;
    add_new(trial, 0)->cycle_count = 3;
    add_new(trial, 1)->cycle_count = 2;
    expect_coverage(trial, "");

    finding_list found = {0};
    coverage_check_alone(&ARRAY_LAST(trial->comparison.compared_jobs), NULL, SEVERITY_ERROR, &found);
    staged_expect_findings(&found, "error: the workers of new have from 2 to 3 cycles\n");
}

UNIT_SUITE(coverage)
{
    const struct CMUnitTest tests[] = {
        TRIAL(the_same_ranks_in_another_order_lack_nothing),
        TRIAL(another_rank_does_not_make_up_for_a_missing_one),
        TRIAL(only_the_first_of_many_missing_ranks_are_listed),
        TRIAL(workers_without_ranks_are_counted),
        TRIAL(a_missing_stage_of_a_rank_is_a_missing_worker),
        TRIAL(lone_files_are_compared_whatever_their_ranks),
        TRIAL(a_cycle_of_one_rank_does_not_make_up_for_that_of_another),
        TRIAL(cycles_without_ranks_are_counted_together),
        TRIAL(more_cycles_than_the_reference_has_are_a_warning),
        TRIAL(more_workers_than_the_reference_has_are_a_warning),
        TRIAL(a_device_must_be_there_in_as_many_workers),
        TRIAL(a_device_that_only_one_rank_had_is_required),
        TRIAL(shared_may_be_absent),
        TRIAL(unequal_cycles_pass_only_if_the_reference_has_the_same),
    };
    return cmocka_run_group_tests_name("coverage", tests, NULL, NULL);
}
