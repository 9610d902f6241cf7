/* The analyses that fill a run's result for `explain`, `steps` and `time`. */
#include "base/units.h"
#include "memory/explain.h"
#include "memory/leaks.h"
#include "time/from_trace.h"
#include "time/run_timing.h"
#include "unit/jobs/staged.h"
#include "unit/suite.h"

#include <stdio.h>

struct fixture {
    struct staged staged;
    struct run_result *run;
    struct trace trace;
    struct error error;
};

/* Step N starts at 100 (N + 1) us. In it, the operator "keep" allocates `kept[N]` bytes for good, and then
 * "scratch" 64 MiB for a moment. */
static void load_steps(struct fixture *fixture, const int64_t *kept, int step_count)
{
    struct buffer text = {0};
    int64_t total = 0;
    for (int step = 0; step < step_count; step++) {
        int start = 100 * (step + 1);
        char name[32];
        snprintf(name, sizeof name, "ProfilerStep#%d", step);
        staged_write_span(&text, "user_annotation", name, start, 90);
        staged_write_span(&text, "cpu_op", "keep", start + 5, 10);
        staged_write_span(&text, "cpu_op", "scratch", start + 25, 10);
        total += kept[step];
        if (kept[step] > 0)
            staged_write_memory(&text, start + 10, 1000 + step, kept[step], total);
        staged_write_memory(&text, start + 30, 1, 64 * MIB, total + 64 * MIB);
        staged_write_memory(&text, start + 50, 1, -64 * MIB, total);
    }
    *fixture = (struct fixture){0};
    fixture->run = staged_add_run(&fixture->staged, "a", 0);
    staged_load(&text, &fixture->trace, fixture->run);
}

static void free_fixture(struct fixture *fixture)
{
    trace_free(&fixture->trace);
    staged_free(&fixture->staged);
}

static bool measure_history(struct fixture *fixture, const char *pattern)
{
    struct run_result *run = fixture->run;
    struct leaks_request request = {.pattern = pattern, .by = BY_DEFAULT};
    return leaks_measure(&fixture->trace, WINDOW_WHOLE, &run->summary, &request, &run->history,
                         &run->findings, &fixture->error);
}

static void survivors_leave_out_the_last_step(void **state)
{
    (void)state;
    struct fixture fixture;
    load_steps(&fixture, (const int64_t[]){1, 2, 4, 8}, 4);
    assert_true(measure_history(&fixture, NULL));
    const struct step_history *history = &fixture.run->history;
    assert_string_equal(names_text(&history->names, history->steps.items[1].name), "ProfilerStep#1");
    /* Time zero is the first memory event, at 110 us. */
    assert_int_equal(history->steps.items[1].start, 90000);
    assert_int_equal(history->steps.items[1].duration, 90000);

    const struct device_history *device = &history->devices.items[0];
    assert_int_equal(device->levels[2].peak, 7 + 64 * MIB);
    assert_int_equal(device->growth.verdict, GROWTH_GROWING);
    assert_int_equal(device->survivors->owners.rows.count, 1);
    assert_string_equal(device->survivors->owners.rows.items[0].name, "keep");
    assert_int_equal(device->survivors->owners.rows.items[0].bytes, 1 + 2 + 4);
    staged_expect_findings(&fixture.run->findings, "");
    free_fixture(&fixture);
}

static void a_steady_device_has_no_survivors(void **state)
{
    (void)state;
    struct fixture fixture;
    load_steps(&fixture, (const int64_t[]){GIB, 0, 0}, 3);
    assert_true(measure_history(&fixture, NULL));
    assert_int_equal(fixture.run->history.devices.items[0].growth.verdict, GROWTH_STEADY);
    assert_null(fixture.run->history.devices.items[0].survivors);
    free_fixture(&fixture);
}

static void an_unclear_verdict_comes_with_a_warning(void **state)
{
    (void)state;
    struct fixture fixture;
    load_steps(&fixture, (const int64_t[]){0, 2 * MIB, 0, 0}, 4);
    assert_true(measure_history(&fixture, NULL));
    staged_expect_findings(&fixture.run->findings,
                           "warning: cuda:0 grew by 2.00 MiB, but in only 1 of 3 steps\n");
    free_fixture(&fixture);

    load_steps(&fixture, (const int64_t[]){1, 1}, 2);
    assert_true(measure_history(&fixture, NULL));
    staged_expect_findings(&fixture.run->findings, "warning: 2 steps cannot show growth\n");
    free_fixture(&fixture);
}

static void other_spans_stand_for_steps_if_any_match(void **state)
{
    (void)state;
    struct fixture fixture;
    load_steps(&fixture, (const int64_t[]){1, 2, 4}, 3);
    assert_false(measure_history(&fixture, "nothing"));
    assert_string_equal(fixture.error.cause, "no host span matches --span 'nothing'");
    assert_true(measure_history(&fixture, "scr*"));
    assert_int_equal(fixture.run->history.devices.items[0].growth.median, 4);
    free_fixture(&fixture);
}

static bool explain(struct fixture *fixture, struct window window, struct explain_request request)
{
    struct run_result *run = fixture->run;
    return explain_run(&fixture->trace, window, &run->summary, &request, &run->explanation, &run->findings,
                       &fixture->error);
}

static void a_moment_outside_the_run_or_window_is_refused(void **state)
{
    (void)state;
    struct fixture fixture;
    load_steps(&fixture, (const int64_t[]){1, 2}, 2);
    /* The last step ends at 290 us, which is 180 us after time zero. */
    struct explain_request request = {.at = {.kind = AT_TIME, .time = 180001}, .by = BY_OP};
    assert_false(explain(&fixture, WINDOW_WHOLE, request));
    assert_string_equal(fixture.error.remedy, "the last memory event is at 140.0 us");
    request.at.time = 180000;
    assert_false(explain(&fixture, (struct window){.from = 0, .to = 200000}, request));
    assert_true(explain(&fixture, WINDOW_WHOLE, request));
    assert_int_equal(fixture.run->explanation.devices[0].level, 3);
    assert_null(fixture.run->explanation.layers);
    free_fixture(&fixture);
}

static void an_explanation_has_its_holdings_and_layers_on_any_threads(void **state)
{
    (void)state;
    for (size_t threads = 1; threads <= 2; threads++) {
        for (enum grouping by = BY_DEFAULT; by <= BY_OP; by++) {
            struct fixture fixture;
            load_steps(&fixture, (const int64_t[]){1, 2}, 2);
            struct explain_request request = {
                .at.kind = AT_END, .by = by, .layer_columns = 10, .threads = threads};
            assert_true(explain(&fixture, WINDOW_WHOLE, request));
            const struct run_explanation *run = &fixture.run->explanation;
            assert_int_equal(run->holdings[0].roles[ROLE_PERSISTENT].highest, 3);
            assert_int_equal(run->holdings[0].roles[ROLE_FORWARD_TEMPORARIES].highest, 64 * MIB);
            assert_non_null(holdings_find(&run->holdings[0], run->devices[0].owners.rows.items[0].name));
            assert_true(run->layers[0].count > 2 && run->layers[0].columns.count > 1);
            free_fixture(&fixture);
        }
    }
}

static void an_explanation_falls_back_to_operators_and_has_layers_on_request(void **state)
{
    (void)state;
    struct fixture fixture;
    load_steps(&fixture, (const int64_t[]){1, 2}, 2);
    struct explain_request request = {
        .at.kind = AT_PEAK,
        .by = BY_FRAME,
        .list_blocks = true,
        .layer_columns = 10,
    };
    assert_true(explain_wants(&request) & WANT_SHAPES);
    assert_true(explain(&fixture, WINDOW_WHOLE, request));
    const struct run_explanation *explanation = &fixture.run->explanation;
    assert_int_equal(explanation->by, BY_OP);
    assert_int_equal(explanation->devices[0].blocks.count, 3);
    assert_int_equal(explanation->layers_by, BY_OP);
    assert_string_equal(explanation->layers[0].names[1], "scratch");
    staged_expect_findings(
        &fixture.run->findings,
        "note: it has no input shapes\n"
        "note: it shows no forward or backward pass, so what lasts counts as persistent, and the "
        "rest as forward temporaries\n"
        "warning: it has no Python frames, so owners are operators\n");
    free_fixture(&fixture);
}

static void operators_are_kept_by_any_pattern_and_by_device(void **state)
{
    (void)state;
    char *patterns[] = {"aten::*mm", "copy"};
    struct operator_filter filter = {.patterns = patterns, .pattern_count = 2};
    assert_true(run_timing_keeps(&filter, "aten::addmm", false));
    assert_true(run_timing_keeps(&filter, "copy", true));
    assert_false(run_timing_keeps(&filter, "aten::copy_", false));

    filter = (struct operator_filter){.device_choice = "cuda:1"};
    assert_true(run_timing_keeps(&filter, "any", true));
    assert_false(run_timing_keeps(&filter, "any", false));
}

static void a_pattern_that_keeps_nothing_gets_a_warning(void **state)
{
    (void)state;
    struct fixture fixture;
    load_steps(&fixture, (const int64_t[]){1}, 1);
    struct run_result *run = fixture.run;
    rule_list rules = {0};
    assert_true(run_timing_check_trace(&fixture.trace, true, &run->findings, &fixture.error));
    staged_expect_findings(&run->findings, "note: it has no input shapes\n");
    timing_open(&run->timing);
    timing_from_trace(&run->timing, &fixture.trace, WINDOW_WHOLE, &(struct timing_request){.rules = &rules});
    timing_rank(&run->timing, &rules);

    char *pattern = "kee";
    struct operator_filter filter = {.patterns = &pattern, .pattern_count = 1};
    run_timing_check_filter(&run->timing, &filter, &run->findings);
    staged_expect_findings(&run->findings, "warning: no operator matches --name\n");
    pattern = "kee*";
    run_timing_check_filter(&run->timing, &filter, &run->findings);
    staged_expect_findings(&run->findings, "");
    free_fixture(&fixture);
}

static void memory_events_alone_have_no_steps_and_no_time(void **state)
{
    (void)state;
    struct fixture fixture = {0};
    struct buffer text = {0};
    fixture.run = staged_add_run(&fixture.staged, "a", 0);
    staged_write_memory(&text, 1, 1, 8, 8);
    staged_load(&text, &fixture.trace, fixture.run);

    assert_false(run_timing_check_trace(&fixture.trace, false, &fixture.run->findings, &fixture.error));
    assert_string_equal(fixture.error.cause, "it has no spans of work among its 1 event");
    assert_true(measure_history(&fixture, NULL));
    assert_int_equal(fixture.run->history.devices.items[0].survivors->owners.rows.items[0].bytes, 8);
    assert_string_equal(ARRAY_LAST(fixture.run->findings).cause,
                        "it has no steps, so growth cannot be judged");
    free_fixture(&fixture);
}

UNIT_SUITE(run_analyses)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(survivors_leave_out_the_last_step),
        cmocka_unit_test(a_steady_device_has_no_survivors),
        cmocka_unit_test(an_unclear_verdict_comes_with_a_warning),
        cmocka_unit_test(other_spans_stand_for_steps_if_any_match),
        cmocka_unit_test(a_moment_outside_the_run_or_window_is_refused),
        cmocka_unit_test(an_explanation_has_its_holdings_and_layers_on_any_threads),
        cmocka_unit_test(an_explanation_falls_back_to_operators_and_has_layers_on_request),
        cmocka_unit_test(operators_are_kept_by_any_pattern_and_by_device),
        cmocka_unit_test(a_pattern_that_keeps_nothing_gets_a_warning),
        cmocka_unit_test(memory_events_alone_have_no_steps_and_no_time),
    };
    return cmocka_run_group_tests_name("run_analyses", tests, NULL, NULL);
}
