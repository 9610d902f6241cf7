#include "jobs/experiment_result.h"
#include "unit/jobs/staged.h"
#include "unit/suite.h"

#define NOTE                                                                                                 \
    "note: a CPU's figures and ratios leave out what was allocated before profiling, usually the weights "   \
    "and optimizer state\n"

static struct run_result *add_cpu_run(struct staged *staged)
{
    struct run_result *run = staged_add_run(staged, "run", staged->result.all.count);
    staged_add_device(run, "cpu", 5000);
    run->summary.devices.items[0].lowest_midway = 49;
    return run;
}

/* It frees `staged`. */
static void assert_notes(struct staged *staged, bool was_told, const char *expected)
{
    bool is_told = was_told;
    finding_list findings = {0};
    older_memory_note(staged_arrange(staged), &is_told, &findings);
    assert_int_equal(is_told, was_told || *expected != '\0');
    staged_expect_findings(&findings, expected);
    staged_free(staged);
}

static void runs_on_a_cpu_get_the_note_once(void **state)
{
    struct staged staged = {0};
    staged_add_peak(&staged, "on a GPU", 0, 5000);
    add_cpu_run(&staged);
    add_cpu_run(&staged);
    assert_notes(&staged, false, NOTE);
    add_cpu_run(&staged);
    assert_notes(&staged, true, "");
}

static void a_run_with_an_accelerator_gets_none_even_if_only_its_cpu_is_chosen(void **state)
{
    struct staged staged = {0};
    staged_add_device(staged_add_peak(&staged, "on a GPU", 0, 8), "cpu", 5000);
    assert_notes(&staged, false, "");
    add_cpu_run(&staged)->uses_accelerator = true;
    assert_notes(&staged, false, "");
}

static void only_a_run_that_is_seen_to_lack_its_weights_gets_it(void **state)
{
    struct staged staged = {0};
    add_cpu_run(&staged)->summary.devices.items[0].lowest_midway = 50;
    assert_notes(&staged, false, "");

    struct run_result *run = add_cpu_run(&staged);
    run->summary.devices.items[0].lowest_midway = 4000;
    run->explanation.weights = WEIGHTS_ABSENT;
    assert_notes(&staged, false, NOTE);

    run = add_cpu_run(&staged);
    run->summary.devices.items[0].lowest_midway = 4000;
    run->lacks = LACK_WEIGHTS;
    assert_notes(&staged, false, NOTE);
}

UNIT_SUITE(older_memory)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_on_a_cpu_get_the_note_once),
        cmocka_unit_test(a_run_with_an_accelerator_gets_none_even_if_only_its_cpu_is_chosen),
        cmocka_unit_test(only_a_run_that_is_seen_to_lack_its_weights_gets_it),
    };
    return cmocka_run_group_tests_name("older_memory", tests, NULL, NULL);
}
