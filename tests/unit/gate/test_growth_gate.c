#include "gate/growth_gate.h"

#include "base/units.h"
#include "base/unknown.h"
#include "unit/gate/trial.h"
#include "unit/suite.h"

static const struct growth too_few = {.median = UNKNOWN, .net = UNKNOWN, .verdict = GROWTH_TOO_FEW};

/* The verdict must not matter: a leak of one step in four is still a leak. */
static struct growth over_four_steps(int64_t net)
{
    return (struct growth){.steps = 4, .net = net, .verdict = GROWTH_STEADY};
}

static void add_device(struct run_result *run, const char *name, struct growth growth)
{
    staged_add_device(run, name, GIB);
    *ARRAY_PUSH(run->history.devices) = (struct device_history){.growth = growth};
}

static void expect_verdict(struct trial *trial, int64_t limit, const char *device_choice,
                           const char *expected)
{
    if (trial->staged.result.shown.count == 0)
        staged_arrange(&trial->staged);
    trial->gate.limits.growth = limit;
    trial->gate.device_choice = device_choice;
    growth_gate_judge(&trial->gate, &trial->staged.result, &trial->findings);
    staged_expect_findings(&trial->findings, expected);
}

static void the_limit_holds_to_a_fraction_of_a_byte(void **state)
{
    struct trial *trial = *state;
    add_device(staged_add_run(&trial->staged, "at", 0), "cpu", over_four_steps(400));
    add_device(staged_add_run(&trial->staged, "over", 1), "cpu", over_four_steps(401));
    expect_verdict(
        trial, 100, NULL,
        "exceeded: model: over, cpu: memory grew by 101 B a step, which is 1 B over --max-growth 100 B\n");
    expect_verdict(trial, 101, NULL, "");
    expect_verdict(trial, INT64_MAX, NULL, "");
}

static void a_limit_of_nothing_lets_memory_stay_or_shrink(void **state)
{
    struct trial *trial = *state;
    struct run_result *run = staged_add_run(&trial->staged, "a", 0);
    add_device(run, "cuda:0", over_four_steps(0));
    add_device(run, "cpu", over_four_steps(-GIB));
    expect_verdict(trial, 0, NULL, "");
}

static void every_device_of_every_rank_is_judged(void **state)
{
    struct trial *trial = *state;
    add_device(staged_add_worker(&trial->staged, "job", 0, "a", 0), "cuda:0", over_four_steps(0));
    struct run_result *last = staged_add_worker(&trial->staged, "job", 0, "b", 1);
    add_device(last, "cuda:1", over_four_steps(0));
    add_device(last, "cuda:2", over_four_steps(12 * MIB));
    last->summary.of_reserved = true;
    expect_verdict(trial, MIB, NULL,
                   "exceeded: model: rank 1, cuda:2: reserved memory grew by 3.00 MiB a step, which is 2.00 "
                   "MiB over --max-growth 1.00 MiB\n");
}

static void too_few_steps_are_one_error_for_each_run(void **state)
{
    struct trial *trial = *state;
    struct run_result *run = staged_add_run(&trial->staged, "a", 0);
    add_device(run, "cuda:0", too_few);
    add_device(run, "cpu", too_few);
    expect_verdict(trial, GIB, NULL,
                   "error: model: a has too few steps on cuda:0, so the limit cannot be checked\n");
}

static void shared_is_held_to_the_limit_only_if_it_is_named(void **state)
{
    struct trial *trial = *state;
    add_device(staged_add_run(&trial->staged, "a", 0), "shared", over_four_steps(12));
    add_device(staged_add_run(&trial->staged, "b", 1), "shared", too_few);
    expect_verdict(
        trial, 1, NULL,
        "warning: model: a, shared: memory grew by 3 B a step, which is 2 B over --max-growth 1 B\n");
    expect_verdict(
        trial, 1, "shared",
        "exceeded: model: a, shared: memory grew by 3 B a step, which is 2 B over --max-growth 1 B\n"
        "error: model: b has too few steps on shared, so the limit cannot be checked\n");
}

static void a_missing_run_does_not_pass(void **state)
{
    struct trial *trial = *state;
    add_device(staged_add_run(&trial->staged, "a", 0), "cpu", over_four_steps(0));
    staged_add_run(&trial->staged, "b", 1)->state = RUN_UNREAD;
    expect_verdict(trial, GIB, NULL,
                   "error: model: the run in b is missing, so the limit cannot be checked\n");
}

UNIT_SUITE(growth_gate)
{
    const struct CMUnitTest tests[] = {
        TRIAL(the_limit_holds_to_a_fraction_of_a_byte),
        TRIAL(a_limit_of_nothing_lets_memory_stay_or_shrink),
        TRIAL(every_device_of_every_rank_is_judged),
        TRIAL(too_few_steps_are_one_error_for_each_run),
        TRIAL(shared_is_held_to_the_limit_only_if_it_is_named),
        TRIAL(a_missing_run_does_not_pass),
    };
    return cmocka_run_group_tests_name("growth_gate", tests, NULL, NULL);
}
