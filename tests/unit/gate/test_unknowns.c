#include "gate/unknowns.h"

#include "base/units.h"
#include "base/unknown.h"
#include "gate/growth_gate.h"
#include "unit/gate/trial.h"
#include "unit/suite.h"

/* What a run does not know */

/* Each is far above what the runs need. */
enum limit { PEAK, RELATIVE_PEAK, INCREASE, RELATIVE_INCREASE, GROWTH, LIMIT_COUNT };

static struct limits generous(enum limit limit)
{
    struct limits limits = limits_none();
    if (limit == PEAK || limit == RELATIVE_PEAK)
        limits.peak = 9 * GIB;
    else if (limit == GROWTH)
        limits.growth = 9 * GIB;
    else
        limits.increase.bytes = 9 * GIB;
    limits.relative = limit == RELATIVE_PEAK || limit == RELATIVE_INCREASE;
    return limits;
}

static struct run_result *add_run(struct trial *trial, const char *label, size_t folder)
{
    struct run_result *run = staged_add_run(&trial->staged, label, folder);
    staged_add_device(run, "cpu", GIB);
    *ARRAY_PUSH(run->history.devices) =
        (struct device_history){.growth = {.steps = 4, .verdict = GROWTH_STEADY}};
    return run;
}

static bool passes(struct trial *trial, enum limit limit)
{
    trial->gate.limits = generous(limit);
    if (limit == GROWTH)
        growth_gate_judge(&trial->gate, &trial->staged.result, &trial->findings);
    else
        assert_true(trial_judge(trial));
    bool is_refused = findings_have(&trial->findings, SEVERITY_ERROR);
    ARRAY_EACH (finding, trial->findings)
        assert_non_null(finding->remedy);
    if (limit != GROWTH)
        assert_int_equal(ARRAY_LAST(trial->comparison.devices).verdict,
                         is_refused ? GATE_UNCHECKED : GATE_OK);
    findings_free(&trial->findings);
    return !is_refused;
}

/* A letter for each limit: P if it passes, and - if it is refused. */
static void expect_passes(struct trial *trial, const char *expected)
{
    char actual[LIMIT_COUNT + 1] = {0};
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
        actual[limit] = passes(trial, limit) ? 'P' : '-';
    assert_string_equal(actual, expected);
}

static void each_lack_keeps_from_passing_just_the_limits_that_depend_on_it(void **state)
{
    static const struct {
        unsigned lacks;
        const char *passes;
    } cases[] = {
        {0, "PPPPP"},
        {LACK_HISTORY, "-----"},
        {LACK_START, "----P"},
        {LACK_END, "-----"},
        {LACK_GPU_MEMORY, "-----"},
        {LACK_GPU_TOTALS, "-P-PP"},
        {LACK_CPU_TOTALS, "-PPPP"},
        {LACK_WEIGHTS, "-PPPP"},
        {LACK_SIGN_OF_WEIGHTS, "PPPPP"},
        {LACK_STEP_TIMES, "PPPP-"},
    };
    struct trial *trial = *state;
    add_run(trial, "old", 0);
    add_run(trial, "new", 1);
    staged_arrange(&trial->staged);
    for (size_t side = 0; side < 2; side++) {
        struct run_result *run = &trial->staged.result.all.items[side];
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            run->lacks = cases[i].lacks;
            if (side == 0)
                assert_int_equal(passes(trial, INCREASE), cases[i].passes[INCREASE] == 'P');
            else
                expect_passes(trial, cases[i].passes);
        }
        run->lacks = 0;
    }
}

static void a_window_needs_steps_that_can_be_told_apart_and_placed(void **state)
{
    struct trial *trial = *state;
    add_run(trial, "old", 0);
    add_run(trial, "new", 1);
    staged_arrange(&trial->staged);
    trial->window.step = 2;
    expect_passes(trial, "PPPPP");
    trial->staged.result.all.items[1].lacks = LACK_UNIQUE_STEP;
    expect_passes(trial, "-----");
    trial->staged.result.all.items[1].lacks = LACK_STEP_TIMES;
    expect_passes(trial, "-----");
}

static void a_run_that_is_over_as_it_stands_fails_whatever_it_lacks(void **state)
{
    struct trial *trial = *state;
    add_run(trial, "only", 0)->lacks = LACK_START;
    trial->gate.limits.peak = MIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_FAILED);
    assert_true(findings_have(&trial->findings, SEVERITY_WARNING));
    assert_false(findings_have(&trial->findings, SEVERITY_ERROR));
}

static void a_verdict_without_the_weights_says_what_it_covers(void **state)
{
    struct trial *trial = *state;
    add_run(trial, "old", 0)->lacks = LACK_WEIGHTS;
    add_run(trial, "new", 1);
    trial->gate.limits = generous(INCREASE);
    assert_true(trial_judge(trial));
    assert_string_equal(trial->comparison.devices.items[0].covers, "what was allocated while recording");
    staged_expect_findings(
        &trial->findings,
        "warning: on the CPU, the verdict covers only what was allocated while recording\n");

    trial->gate.limits = generous(RELATIVE_INCREASE);
    assert_true(trial_judge(trial));
    assert_null(trial->comparison.devices.items[0].covers);
}

static void a_saved_reference_remembers_what_it_lacked(void **state)
{
    struct trial *trial = *state;
    trial_save(trial, "model", "old", "cpu", GIB)->lacks = LACK_START;
    add_run(trial, "new", 0);
    assert_false(passes(trial, INCREASE));
    assert_true(passes(trial, PEAK));
}

static void a_device_that_is_named_by_its_number_must_be_there(void **state)
{
    struct trial *trial = *state;
    staged_add_peak(&trial->staged, "only", 0, GIB);
    trial->gate.device_choice = "cuda:0,cuda:1";
    assert_false(passes(trial, PEAK));
    trial->gate.device_choice = "gpu,cpu";
    assert_true(passes(trial, PEAK));
}

static void lacks_are_stored_as_words_and_unknown_words_are_passed_over(void **state)
{
    (void)state;
    for (unsigned lacks = 0; lacks < 2 * LACK_REST; lacks++) {
        struct buffer words = {0};
        lacks_write(lacks, &words);
        assert_int_equal(lacks_parse(slice_of(buffer_text(&words))), lacks);
        buffer_free(&words);
    }
    assert_int_equal(lacks_parse(slice_of("start, later, gpu memory")), LACK_START | LACK_GPU_MEMORY);
}

/* What a job lacks of its reference */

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
    unknowns_check_coverage(last, trial->comparison.reference, SEVERITY_ERROR, &found);
    unknowns_check_uneven_cycles(last, trial->comparison.reference, SEVERITY_ERROR, &found);
    ARRAY_EACH (finding, found)
        assert_non_null(finding->remedy);
    unknowns_warn_of_smaller_reference(last, trial->comparison.reference, &found);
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
    unknowns_check_uneven_cycles(&ARRAY_LAST(trial->comparison.compared_jobs), NULL, SEVERITY_ERROR, &found);
    staged_expect_findings(&found, "error: the workers of new have from 2 to 3 cycles\n");
}

UNIT_SUITE(unknowns)
{
    const struct CMUnitTest tests[] = {
        TRIAL(each_lack_keeps_from_passing_just_the_limits_that_depend_on_it),
        TRIAL(a_window_needs_steps_that_can_be_told_apart_and_placed),
        TRIAL(a_run_that_is_over_as_it_stands_fails_whatever_it_lacks),
        TRIAL(a_verdict_without_the_weights_says_what_it_covers),
        TRIAL(a_saved_reference_remembers_what_it_lacked),
        TRIAL(a_device_that_is_named_by_its_number_must_be_there),
        cmocka_unit_test(lacks_are_stored_as_words_and_unknown_words_are_passed_over),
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
    return cmocka_run_group_tests_name("unknowns", tests, NULL, NULL);
}
