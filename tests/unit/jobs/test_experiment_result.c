#include "base/units.h"
#include "base/unknown.h"
#include "jobs/experiment_result.h"
#include "unit/jobs/staged.h"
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
        assert_false(
            experiment_result_is_minor(&staged.result, staged.result.shown.items[0]->summary.devices.items));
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
        findings_add(&staged_add_peak(&staged, labels[i], i, GIB)->findings, SEVERITY_NOTE, "hint %zu",
                     i == 1 ? 0 : i);
    findings_add(&ARRAY_LAST(staged.result.all).findings, SEVERITY_WARNING, "damage");
    assert_true(experiment_result_report(staged_arrange(&staged), &findings));
    staged_expect_findings(
        &findings, "note: a and 1 other run: hint 0\nnote: c: hint 2\nnote: d: hint 3\nwarning: i: damage\n"
                   "note: notes on 5 more runs are not shown\n");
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

/* Jobs */

/* `expected` has a line for each run that is shown: its label, and that of its reference if it has one. */
static void expect_shown(const struct experiment_result *result, const char *expected)
{
    struct buffer actual = {0};
    ARRAY_EACH (run, result->shown) {
        buffer_add(&actual, (*run)->label);
        if ((*run)->reference)
            buffer_printf(&actual, " against %s", (*run)->reference->label);
        buffer_add(&actual, "\n");
    }
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
}

static void the_workers_of_one_job_are_set_against_its_first_rank(void **state)
{
    (void)state;
    struct staged staged = {0};
    staged_add_rank(&staged, "job", 0, 1, GIB)->cycle_count = 2;
    staged_add_rank(&staged, "job", 0, 0, GIB);
    expect_shown(staged_arrange(&staged), "rank 0\nrank 1 against rank 0\n");
    assert_false(experiment_result_pairs_workers(&staged.result));
    assert_true(experiment_result_has_cycles(&staged.result));
    staged_free(&staged);
}

static void each_worker_is_set_against_the_same_rank_of_the_first_job_that_is_shown(void **state)
{
    (void)state;
    struct staged staged = {0};
    staged_add_run(&staged, "absent", 0)->state = RUN_UNREAD;
    staged_add_rank(&staged, "old", 1, 0, GIB);
    staged_add_rank(&staged, "old", 1, 1, GIB);
    staged_add_rank(&staged, "new", 2, 2, GIB);
    staged_add_rank(&staged, "new", 2, 1, GIB);
    staged_add_rank(&staged, "newer", 3, 0, GIB);
    expect_shown(staged_arrange(&staged),
                 "old/rank 0\nold/rank 1\nnew/rank 1 against old/rank 1\nnew/rank 2\n"
                 "newer/rank 0 against old/rank 0\n");
    assert_int_equal(staged.result.job_count, 3);
    assert_true(experiment_result_pairs_workers(&staged.result));
    assert_false(experiment_result_has_cycles(&staged.result));
    staged_free(&staged);
}

static void stage_front_end(struct staged *staged, const char *job, size_t folder)
{
    struct run_result *front_end = staged_add_worker(staged, job, folder, "front", UNKNOWN);
    struct error error;
    error_set(&error, "it has no memory events");
    run_result_fail(front_end, &error);
    front_end->may_be_idle = true;
}

static void an_idle_worker_is_a_note_only_beside_a_worker_of_its_own_job(void **state)
{
    (void)state;
    struct staged staged = {0};
    finding_list findings = {0};
    stage_front_end(&staged, "old", 0);
    staged_add_rank(&staged, "old", 0, 0, GIB);
    stage_front_end(&staged, "new", 1);
    assert_true(experiment_result_report(staged_arrange(&staged), &findings));
    assert_int_equal(staged.result.failed_count, 1);
    staged_expect_findings(&findings,
                           "note: passed over front: it has no memory events, no rank and no GPU work\n"
                           "error: front: it has no memory events\n");
    staged_free(&staged);
}

#define RERUNS "job holds more than one recording, since different processes have the same rank: a, b\n"

static void stage_reruns(struct staged *staged)
{
    staged_add_device(staged_add_worker(staged, "job", 0, "a", 0), "cpu", GIB);
    staged_add_device(staged_add_worker(staged, "job", 0, "b", 0), "cpu", GIB);
}

static void reruns_are_shown_by_name_with_a_warning(void **state)
{
    (void)state;
    struct staged staged = {0};
    finding_list findings = {0};
    stage_reruns(&staged);
    assert_true(experiment_result_report(staged_arrange(&staged), &findings));
    expect_shown(&staged.result, "a\nb against a\n");
    staged_expect_findings(&findings, "warning: " RERUNS);
    staged_free(&staged);
}

static void reruns_are_refused_on_request_and_in_subfolders(void **state)
{
    (void)state;
    struct staged staged = {0};
    finding_list findings = {0};
    stage_reruns(&staged);
    experiment_result_arrange(&staged.result, (struct arrangement){.is_for_gate = true});
    assert_false(experiment_result_report(&staged.result, &findings));
    assert_true(experiment_result_has_traces(&staged.result));
    staged_expect_findings(&findings, "error: " RERUNS);
    staged_free(&staged);

    stage_reruns(&staged);
    staged.runs[0].in_subfolders = true;
    staged.runs[1].in_subfolders = true;
    assert_false(experiment_result_report(staged_arrange(&staged), &findings));
    staged_expect_findings(&findings, "error: " RERUNS);
    staged_free(&staged);
}

/* It comes from the file at that place among the run's. */
static void stage_further_process(struct run_result *first, const char *id, size_t file)
{
    struct run_result process = run_result_unread(first->experiment, first->run);
    process.state = RUN_DONE;
    process.process.id = alloc_text(id);
    process.process.origin = (struct worker_origin){.first_file = file, .file_count = 1};
    staged_add_device(&process, "cpu", GIB);
    *ARRAY_PUSH(first->further) = process;
}

static void each_process_of_a_merged_file_is_a_run_of_its_own(void **state)
{
    (void)state;
    struct staged staged = {0};
    finding_list findings = {0};
    struct run_result *first = staged_add_peak(&staged, "merged", 0, GIB);
    first->process.id = alloc_text("7");
    stage_further_process(first, "8", 0);
    findings_add(&first->further.items[0].findings, SEVERITY_WARNING, "damage");
    assert_true(experiment_result_report(staged_arrange(&staged), &findings));
    expect_shown(&staged.result, "merged/process 7\nmerged/process 8 against merged/process 7\n");
    assert_int_equal(staged.result.job_count, 1);
    staged_expect_findings(&findings, "warning: merged, process 8: damage\n");
    staged_free(&staged);
}

static void processes_in_different_files_of_a_worker_are_reruns_named_by_their_files(void **state)
{
    (void)state;
    struct cycle_file files[] = {{.path = "w.1.json", .number = 1}, {.path = "w.2.json", .number = 2}};
    struct staged staged = {0};
    finding_list findings = {0};
    stage_further_process(staged_add_worker(&staged, "job", 0, "w", UNKNOWN), "8", 1);
    staged.runs[0].files = (cycle_file_list){.items = files, .count = COUNT_OF(files)};
    assert_true(experiment_result_report(staged_arrange(&staged), &findings));
    assert_string_equal(staged.result.shown.items[1]->label, "w, process 8");
    assert_string_equal(run_result_source(staged.result.shown.items[1]), "w.2.json, process 8");
    staged_expect_findings(&findings, "warning: job holds more than one recording, since different processes "
                                      "have the same worker's name: w.1.json, w.2.json\n");
    staged_free(&staged);
}

static void a_job_is_lacking_once_and_only_if_none_of_its_files_is_a_trace(void **state)
{
    (void)state;
    static const enum run_state states[] = {RUN_PASSED_OVER, RUN_PASSED_OVER, RUN_PASSED_OVER,
                                            RUN_FAILED,      RUN_DONE,        RUN_PASSED_OVER};
    struct staged staged = {0};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        staged_add_worker(&staged, "job", i / 2, labels[i], UNKNOWN)->state = states[i];
    const struct experiment_result *result = staged_arrange(&staged);
    assert_true(experiment_result_lacks_job(result, &result->all.items[0]));
    for (size_t i = 1; i < COUNT_OF(states); i++)
        assert_false(experiment_result_lacks_job(result, &result->all.items[i]));
    staged_free(&staged);
}

static bool is_shared_minor(int64_t peak, struct arrangement arrangement)
{
    struct staged staged = {0};
    const struct device_summary *small =
        staged_add_device(staged_add_peak(&staged, "a", 0, GIB), "shared", 1);
    staged_add_device(staged_add_peak(&staged, "b", 1, GIB), "shared", peak);
    experiment_result_arrange(&staged.result, arrangement);
    bool minor = experiment_result_is_minor(&staged.result, small);
    staged_free(&staged);
    return minor;
}

static void shared_is_minor_only_if_small_in_every_run_and_not_chosen(void **state)
{
    (void)state;
    assert_true(is_shared_minor(MIB - 1, (struct arrangement){0}));
    assert_false(is_shared_minor(MIB, (struct arrangement){0}));
    assert_false(is_shared_minor(1, (struct arrangement){.devices_chosen = true}));
}

/* The hint to give --ranks */

#define HINT "note: the files in traces look like ranks, but each is taken as an experiment\n"

enum origin { SEARCHED, NAMED, OF_WORKERS };

/* Shows it an experiment of one run. */
static void expect_after(struct rank_hint *hint, enum origin origin, char *name, int64_t rank,
                         const char *expected)
{
    struct staged staged = {0};
    finding_list findings = {0};
    staged_add_peak(&staged, "traces", 0, GIB)->rank = rank;
    staged.experiment.name = name;
    staged.experiment.found_by_search = origin != NAMED;
    staged.experiment.of_workers = origin == OF_WORKERS;
    experiment_result_suggest_ranks(hint, staged_arrange(&staged), &findings);
    staged_expect_findings(&findings, expected);
    staged_free(&staged);
}

static void a_second_rank_brings_the_hint_once(void **state)
{
    (void)state;
    struct rank_hint hint = {0};
    expect_after(&hint, SEARCHED, "a", 3, "");
    expect_after(&hint, SEARCHED, "b", 3, "");
    expect_after(&hint, SEARCHED, "c", UNKNOWN, "");
    expect_after(&hint, SEARCHED, "d", 0, HINT);
    expect_after(&hint, SEARCHED, "e", 1, "");
}

static void so_does_a_second_name_like_a_ranks(void **state)
{
    (void)state;
    static char *const names[] = {"rank0_trace", "profile_1", "1712-TP-0.trace"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct rank_hint hint = {0};
        expect_after(&hint, SEARCHED, "rank7_trace", UNKNOWN, "");
        expect_after(&hint, SEARCHED, "ranking_2", UNKNOWN, "");
        expect_after(&hint, SEARCHED, names[i], UNKNOWN, HINT);
    }
}

static void named_files_and_jobs_need_no_hint(void **state)
{
    (void)state;
    struct rank_hint hint = {0};
    expect_after(&hint, SEARCHED, "rank0", 0, "");
    expect_after(&hint, NAMED, "rank1", 1, "");
    expect_after(&hint, OF_WORKERS, "rank2", 2, "");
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
        cmocka_unit_test(the_workers_of_one_job_are_set_against_its_first_rank),
        cmocka_unit_test(each_worker_is_set_against_the_same_rank_of_the_first_job_that_is_shown),
        cmocka_unit_test(an_idle_worker_is_a_note_only_beside_a_worker_of_its_own_job),
        cmocka_unit_test(reruns_are_shown_by_name_with_a_warning),
        cmocka_unit_test(reruns_are_refused_on_request_and_in_subfolders),
        cmocka_unit_test(each_process_of_a_merged_file_is_a_run_of_its_own),
        cmocka_unit_test(processes_in_different_files_of_a_worker_are_reruns_named_by_their_files),
        cmocka_unit_test(a_job_is_lacking_once_and_only_if_none_of_its_files_is_a_trace),
        cmocka_unit_test(shared_is_minor_only_if_small_in_every_run_and_not_chosen),
        cmocka_unit_test(a_second_rank_brings_the_hint_once),
        cmocka_unit_test(so_does_a_second_name_like_a_ranks),
        cmocka_unit_test(named_files_and_jobs_need_no_hint),
    };
    return cmocka_run_group_tests_name("experiment_result", tests, NULL, NULL);
}
