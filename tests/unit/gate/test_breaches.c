#include "gate/breaches.h"

#include "base/units.h"
#include "base/unknown.h"
#include "unit/gate/trial.h"
#include "unit/suite.h"

/* Of the comparison's first row. */
static void expect_breaches(struct trial *trial, const char *expected)
{
    assert_true(trial_judge(trial));
    finding_list breaches = {0};
    breaches_find(&trial->comparison.devices.items[0], &trial->gate.limits, &breaches);
    staged_expect_findings(&breaches, expected);
}

static struct device_summary *add_gpu(struct trial *trial, const char *job, size_t folder, int64_t rank)
{
    return staged_add_rank(&trial->staged, job, folder, rank, GIB)->summary.devices.items;
}

static void without_a_limit_nothing_is_a_breach(void **state)
{
    struct trial *trial = *state;
    add_gpu(trial, "old", 0, 0);
    struct device_summary *now = add_gpu(trial, "new", 1, 0);
    now->peak = 9 * GIB;
    now->failures = 1;
    expect_breaches(trial, "");
    assert_false(trial->comparison.devices.items[0].fails_for_failures);
}

static void failures_are_counted_over_all_workers_and_set_against_the_references(void **state)
{
    struct trial *trial = *state;
    add_gpu(trial, "old", 0, 0)->failures = 2;
    add_gpu(trial, "old", 0, 1);
    add_gpu(trial, "old", 0, 2);
    add_gpu(trial, "new", 1, 0);
    struct device_summary *first = add_gpu(trial, "new", 1, 1);
    struct device_summary *second = add_gpu(trial, "new", 1, 2);
    first->failures = 1;
    first->failure_cycle = 3;
    second->failures = 1;
    trial->gate.limits.increase.bytes = 0;
    expect_breaches(trial, "");

    second->failures = 2;
    expect_breaches(trial, "exceeded: new, rank 1, cycle 3, cuda:0: it ran out of memory (3 failed requests, "
                           "against 2 in \"old\"), so its peak is not all that it needs\n");
}

static void without_a_reference_one_failure_is_too_many(void **state)
{
    struct trial *trial = *state;
    add_gpu(trial, "job", 0, 0)->failures = 1;
    trial->gate.limits.peak = GIB;
    expect_breaches(trial, "exceeded: job, cuda:0: it ran out of memory (1 failed request), so its peak is "
                           "not all that it needs\n");
    trial->gate.limits.allows_failures = true;
    expect_breaches(trial, "");
}

static void each_breach_names_the_rank_and_cycle_that_caused_it(void **state)
{
    struct trial *trial = *state;
    add_gpu(trial, "old", 0, 0);
    add_gpu(trial, "old", 0, 1);
    add_gpu(trial, "new", 1, 0)->failures = 1;
    struct device_summary *highest = add_gpu(trial, "new", 1, 1);
    highest->peak = 4 * GIB;
    highest->peak_cycle = 2;
    trial->gate.limits.peak = 3 * GIB;
    trial->gate.limits.increase.millionths = 100 * PERCENT;
    expect_breaches(
        trial,
        "exceeded: new, rank 0, cuda:0: it ran out of memory (1 failed request, against 0 in \"old\"), so "
        "its peak is not all that it needs\n"
        "exceeded: new, rank 1, cycle 2, cuda:0: the peak of 4.00 GiB is 1.00 GiB over --max-peak 3.00 GiB\n"
        "exceeded: new, rank 1, cycle 2, cuda:0: the peak grew by 3.00 GiB (300.0%) against \"old\". That is "
        "2.00 GiB more than --max-increase 100% allows\n");
}

static void a_failed_row_names_the_rank_that_failed_and_not_the_highest(void **state)
{
    struct trial *trial = *state;
    add_gpu(trial, "job", 0, 0)->peak = 2 * GIB;
    add_gpu(trial, "job", 0, 1)->failures = 1;
    trial->gate.limits.peak = 3 * GIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial->comparison.devices.items[0].blamed.worker->rank, 1);
}

static void running_out_of_memory_where_no_row_shows_it_fails_all_the_same(void **state)
{
    struct trial *trial = *state;
    staged_add_peak(&trial->staged, "only", 0, GIB)->summary.other_failures = 1;
    trial->gate.limits.peak = 2 * GIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_FAILED);
}

static void a_run_that_died_fails_though_the_reference_ran_out_as_often(void **state)
{
    struct trial *trial = *state;
    add_gpu(trial, "old", 0, 0)->failures = 1;
    add_gpu(trial, "new", 1, 0)->failures = 1;
    trial->gate.limits.increase.bytes = 0;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_OK);
    trial->staged.result.all.items[1].summary.ends_in_failure = true;
    assert_true(trial_judge(trial));
    staged_expect_findings(&trial->findings,
                           "exceeded: model: new: it ran out of memory, and allocated nothing more\n");
}

static void a_breach_says_what_the_limit_applies_to(void **state)
{
    struct trial *trial = *state;
    add_gpu(trial, "job", 0, 0)->baseline = 512 * MIB;
    trial->gate.limits.peak = 256 * MIB;
    trial->gate.limits.relative = true;
    expect_breaches(trial,
                    "exceeded: job, cuda:0: the rise of 512.0 MiB is 256.0 MiB over --max-peak 256.0 MiB\n");
    trial->gate.limits.reserved = true;
    expect_breaches(
        trial,
        "exceeded: job, cuda:0: the reserved rise of 512.0 MiB is 256.0 MiB over --max-peak 256.0 MiB\n");
}

UNIT_SUITE(breaches)
{
    const struct CMUnitTest tests[] = {
        TRIAL(without_a_limit_nothing_is_a_breach),
        TRIAL(failures_are_counted_over_all_workers_and_set_against_the_references),
        TRIAL(without_a_reference_one_failure_is_too_many),
        TRIAL(each_breach_names_the_rank_and_cycle_that_caused_it),
        TRIAL(a_failed_row_names_the_rank_that_failed_and_not_the_highest),
        TRIAL(running_out_of_memory_where_no_row_shows_it_fails_all_the_same),
        TRIAL(a_run_that_died_fails_though_the_reference_ran_out_as_often),
        TRIAL(a_breach_says_what_the_limit_applies_to),
    };
    return cmocka_run_group_tests_name("breaches", tests, NULL, NULL);
}
