#include "analysis/results/experiment_result.h"
#include "base/units.h"
#include "unit/analysis/results/staged.h"
#include "unit/suite.h"

static const char *const labels[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"};

/* The first run fails. */
static void stage_one_failure(struct staged *staged, size_t run_count)
{
    for (size_t i = 0; i < run_count; i++)
        staged_add_peak(staged, labels[i], i, GIB);
    struct error error;
    error_set(&error, "it is empty");
    run_result_fail(&staged->result.all.items[0], &error);
}

static void one_bad_run_fails_a_small_experiment(void **state)
{
    (void)state;
    struct staged staged = {0};
    finding_list findings = {0};
    stage_one_failure(&staged, MANY_RUNS);
    assert_false(experiment_result_report(staged_arrange(&staged), &findings));
    staged_expect_findings(&findings, "error: a: it is empty\n");
    staged_free(&staged);
}

static void one_bad_run_does_not_hide_many_or_workers_or_exports(void **state)
{
    (void)state;
    struct staged staged = {0};
    stage_one_failure(&staged, MANY_RUNS + 1);
    assert_int_equal(staged_arrange(&staged)->shown.count, MANY_RUNS);
    assert_int_equal(staged.result.failed_count, 1);
    staged_free(&staged);

    stage_one_failure(&staged, 2);
    staged.experiment.of_workers = true;
    assert_int_equal(staged_arrange(&staged)->shown.count, 1);
    staged_free(&staged);

    stage_one_failure(&staged, 2);
    experiment_result_arrange(&staged.result, (struct arrangement){.order = RUNS_APART});
    assert_string_equal(staged.result.shown.items[0]->label, "b");
    staged_free(&staged);
}

static void a_foreign_file_is_passed_over_only_if_a_search_found_it(void **state)
{
    (void)state;
    struct staged staged = {0};
    finding_list findings = {0};
    struct error error;
    error_set(&error, "it is a picture");
    error_advise(&error, "name a trace");
    error.foreign = true;
    staged_add_peak(&staged, "a", 0, GIB);
    struct run_result *other = staged_add_run(&staged, "b", 1);

    run_result_fail(other, &error);
    assert_int_equal(other->state, RUN_FAILED);
    staged.runs[1].found_by_search = true;
    run_result_fail(other, &error);
    assert_true(experiment_result_report(staged_arrange(&staged), &findings));
    assert_null(findings.items[0].remedy);
    staged_expect_findings(&findings, "note: passed over b: it is a picture\n"
                                      "warning: the folder b has no trace of the experiment model\n");
    staged_free(&staged);
}

struct cpu_case {
    int64_t peak;
    int64_t failures;
    bool alone; /* there is no accelerator beside it */
    bool devices_chosen;
};

static bool is_cpu_minor(struct cpu_case given)
{
    struct staged staged = {0};
    struct run_result *run = staged_add_run(&staged, "a", 0);
    if (!given.alone)
        staged_add_device(run, "cuda:0", GIB);
    struct device_summary *cpu = staged_add_device(run, "cpu", given.peak);
    cpu->failures = given.failures;
    experiment_result_arrange(&staged.result, (struct arrangement){.devices_chosen = given.devices_chosen});
    bool minor = experiment_result_is_minor(&staged.result, cpu);
    if (!given.alone)
        assert_false(experiment_result_is_minor(&staged.result, &run->summary.devices.items[0]));
    staged_free(&staged);
    return minor;
}

static void a_cpu_is_minor_only_if_small_beside_an_accelerator(void **state)
{
    (void)state;
    assert_true(is_cpu_minor((struct cpu_case){.peak = MIB - 1}));
    assert_false(is_cpu_minor((struct cpu_case){.peak = MIB}));
    assert_false(is_cpu_minor((struct cpu_case){.peak = 1, .failures = 1}));
    assert_false(is_cpu_minor((struct cpu_case){.peak = 1, .alone = true}));
    assert_false(is_cpu_minor((struct cpu_case){.peak = 1, .devices_chosen = true}));
}

static void many_runs_keep_all_warnings_but_few_notes(void **state)
{
    (void)state;
    struct staged staged = {0};
    finding_list findings = {0};
    for (size_t i = 0; i < MANY_RUNS + 1; i++)
        findings_add(&staged_add_peak(&staged, labels[i], i, GIB)->findings, SEVERITY_NOTE, "hint");
    findings_add(&ARRAY_LAST(staged.result.all).findings, SEVERITY_WARNING, "damage");
    assert_true(experiment_result_report(staged_arrange(&staged), &findings));
    staged_expect_findings(&findings, "note: a: hint\nnote: b: hint\nnote: c: hint\nwarning: i: damage\n"
                                      "note: notes on 6 more runs are not shown\n");
    staged_free(&staged);
}

static struct run_result *stage_run_without_the_device(struct staged *staged, const char *label)
{
    struct run_result *run = staged_add_run(staged, label, 0);
    struct buffer text = {0};
    struct trace trace;
    staged_write_memory(&text, 1, 1, 8, 8);
    staged_load(&text, &trace, run);
    summary_free(&run->summary);
    run_result_summarise(run, &trace, WINDOW_WHOLE, "cuda:7");
    trace_free(&trace);
    return run;
}

static void a_choice_of_devices_fails_only_if_no_run_has_them(void **state)
{
    (void)state;
    struct staged staged = {0};
    finding_list findings = {0};
    struct run_result *run = stage_run_without_the_device(&staged, "-");
    assert_string_equal(run->failure->remedy, "its devices are: cuda:0");
    assert_false(experiment_result_report(staged_arrange(&staged), &findings));
    staged_expect_findings(&findings, "error: standard input: no device matches --device cuda:7\n");
    staged_free(&staged);

    stage_run_without_the_device(&staged, "a");
    staged_add_device(staged_add_run(&staged, "b", 1), "cuda:7", GIB);
    assert_true(experiment_result_report(staged_arrange(&staged), &findings));
    staged_expect_findings(&findings, "warning: a: no device matches --device cuda:7\n");
    staged_free(&staged);
}

static void a_trace_without_memory_events_is_refused_with_the_likely_cause(void **state)
{
    (void)state;
    struct staged staged = {0};
    struct buffer text = {0};
    struct trace trace;
    struct error error;
    struct run_result *whole = staged_add_run(&staged, "a", 0);
    staged_write_span(&text, "cpu_op", "aten::mm", 1, 1);
    staged_load(&text, &trace, whole);
    assert_false(run_result_require_memory(whole, &trace, &error));
    assert_string_equal(error.cause, "it has no memory events among its 1 event");
    trace_free(&trace);

    struct run_result *cut = staged_add_run(&staged, "b", 1);
    staged_write_span(&text, "cpu_op", "aten::mm", 1, 1);
    buffer_add(&text, "{\"ph\":\"i\",\"na");
    staged_load(&text, &trace, cut);
    assert_false(run_result_require_memory(cut, &trace, &error));
    assert_true(slice_starts(slice_of(error.cause), "it has no usable memory events: cut short at byte"));
    run_result_refuse_damage(cut, &error);
    assert_true(slice_starts(slice_of(error.cause), "refused by --strict: cut short at byte"));
    assert_null(strchr(error.cause, ';'));
    assert_false(experiment_result_is_complete(staged_arrange(&staged)));
    trace_free(&trace);
    staged_free(&staged);
}

static void the_window_around_the_peak_stays_inside_the_given_one(void **state)
{
    (void)state;
    struct staged staged = {0};
    struct buffer text = {0};
    struct trace trace;
    struct run_result *run = staged_add_run(&staged, "a", 0);
    staged_write_memory(&text, 10, 1, 8, 8);
    staged_write_memory(&text, 50, 2, 8, 16);
    staged_write_memory(&text, 90, 2, -8, 8);
    staged_load(&text, &trace, run);
    struct window window = run_result_around_peak(run, &trace, (struct window){.from = 0, .to = 52000}, 5000);
    assert_int_equal(window.from, 45000);
    assert_int_equal(window.to, 52000);
    trace_free(&trace);
    staged_free(&staged);
}

UNIT_SUITE(experiment_result)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_bad_run_fails_a_small_experiment),
        cmocka_unit_test(one_bad_run_does_not_hide_many_or_workers_or_exports),
        cmocka_unit_test(a_foreign_file_is_passed_over_only_if_a_search_found_it),
        cmocka_unit_test(a_cpu_is_minor_only_if_small_beside_an_accelerator),
        cmocka_unit_test(many_runs_keep_all_warnings_but_few_notes),
        cmocka_unit_test(a_choice_of_devices_fails_only_if_no_run_has_them),
        cmocka_unit_test(a_trace_without_memory_events_is_refused_with_the_likely_cause),
        cmocka_unit_test(the_window_around_the_peak_stays_inside_the_given_one),
    };
    return cmocka_run_group_tests_name("experiment_result", tests, NULL, NULL);
}
