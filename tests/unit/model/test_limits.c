#include "model/limits.h"

#include "memory/explain.h"
#include "memory/steps.h"
#include "time/profile.h"
#include "unit/formats/digest.h"
#include "unit/formats/snapshot/pickled.h"
#include "unit/suite.h"

#include <stdlib.h>

static int keep_limits(void **state)
{
    static struct run_limits kept;
    kept = run_limits;
    *state = &kept;
    return 0;
}

static int restore_limits(void **state)
{
    run_limits = *(struct run_limits *)*state;
    return 0;
}

/* Each request is a phase with a name of its own, and leaves a block on one of two devices. */
static bool load_requests(int count, struct trace *trace, struct error *error)
{
    struct buffer text = {0};
    buffer_printf(&text, "[");
    for (int i = 0; i < count; i++) {
        buffer_printf(&text, "{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":\"request %d\",", i);
        buffer_printf(&text, "\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":5},", 10 * i + 1);
        buffer_printf(&text, "{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":1,\"tid\":1,\"ts\":%d,",
                      10 * i + 2);
        buffer_printf(&text, "\"args\":{\"Device Type\":1,\"Device Id\":%d,\"Bytes\":8,\"Addr\":%d}},", i % 2,
                      8 * i + 8);
    }
    buffer_printf(&text, "{}]");
    struct read_options options = {.wants = WANT_EVERYTHING, .threads = 1};
    bool loaded = digest_load(buffer_slice(&text), &options, trace, error);
    buffer_free(&text);
    return loaded;
}

static void too_many_distinct_names_are_refused(void **state)
{
    (void)state;
    run_limits.name_bytes = 16384;
    struct trace trace;
    struct error error;
    assert_true(load_requests(10, &trace, &error));
    trace_free(&trace);
    assert_false(load_requests(2000, &trace, &error));
    assert_string_equal(error.cause, "its distinct names take more than 16.00 KiB, which is the limit");
    trace_free(&trace);
}

static bool explain(struct trace *trace, struct window window, const char *device_choice,
                    struct explain_request request, struct error *error)
{
    struct summary summary;
    summary_measure(trace, window, device_choice, &summary);
    struct run_explanation result = {0};
    finding_list findings = {0};
    bool explained = explain_run(trace, window, &summary, &request, &result, &findings, error);
    findings_free(&findings);
    run_explanation_free(&result);
    summary_free(&summary);
    return explained;
}

/* Of ten blocks on two devices, at the start of the trace. */
static bool explain_first_moment(const char *device_choice, struct error *error)
{
    struct trace trace;
    assert_true(load_requests(10, &trace, error));
    struct window window = WINDOW_WHOLE;
    window.to = trace_origin(&trace);
    bool explained =
        explain(&trace, window, device_choice, (struct explain_request){.at.kind = AT_PEAK}, error);
    trace_free(&trace);
    return explained;
}

static void too_many_live_blocks_on_the_chosen_devices_are_refused_in_any_window(void **state)
{
    (void)state;
    struct error error;
    run_limits.live_blocks = 10;
    assert_true(explain_first_moment(NULL, &error));
    run_limits.live_blocks = 9;
    assert_true(explain_first_moment("cuda:0", &error));
    assert_false(explain_first_moment(NULL, &error));
    assert_string_equal(error.cause,
                        "it has more than 9 blocks live at once, which is the limit for finding owners");
}

static void too_many_distinct_stacks_are_refused(void **state)
{
    (void)state;
    struct trace trace;
    struct error error;
    assert_true(load_requests(2000, &trace, &error));
    run_limits.name_bytes = 16384;
    const bool is_followed[] = {true, true};
    struct block_log log;
    assert_false(block_log_make(&trace, is_followed, (struct log_options){0}, &log, &error));
    assert_string_equal(
        error.cause, "its distinct stacks take more than 16.00 KiB, which is the limit for finding owners");
    block_log_free(&log);
    trace_free(&trace);
}

/* Each of 100 nested operators allocates a block, so the stacks have 50 times as much text as the trace. */
static void load_nested_operators(struct trace *trace)
{
    struct buffer text = {0};
    buffer_printf(&text, "[");
    for (int i = 1; i <= 100; i++) {
        buffer_printf(&text, "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"%060d\",", i);
        buffer_printf(&text, "\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":%d},", 2 * i, 1000 - 4 * i);
        buffer_printf(&text, "{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":1,\"tid\":1,\"ts\":%d,", 2 * i + 1);
        buffer_printf(&text, "\"args\":{\"Device Type\":1,\"Device Id\":0,\"Bytes\":8,\"Addr\":%d}},", 8 * i);
    }
    buffer_printf(&text, "{}]");
    struct read_options options = {.wants = WANT_EVERYTHING, .threads = 1};
    struct error error;
    assert_true(digest_load(buffer_slice(&text), &options, trace, &error));
    buffer_free(&text);
}

static void stacks_are_refused_only_if_too_much_of_their_text_is_needed(void **state)
{
    (void)state;
    struct trace trace;
    struct error error;
    load_nested_operators(&trace);
    struct explain_request at_peak = {.at.kind = AT_PEAK, .by = BY_STACK};
    struct explain_request at_start = {.at = {.kind = AT_TIME, .time = 2000}, .by = BY_STACK};
    struct explain_request with_picture = at_start;
    with_picture.layer_columns = 10;
    assert_true(explain(&trace, WINDOW_WHOLE, NULL, at_peak, &error));
    assert_true(explain(&trace, WINDOW_WHOLE, NULL, with_picture, &error));

    run_limits.name_bytes = 102400;
    assert_true(explain(&trace, WINDOW_WHOLE, NULL, at_start, &error));
    assert_false(explain(&trace, WINDOW_WHOLE, NULL, with_picture, &error));
    assert_false(explain(&trace, WINDOW_WHOLE, NULL, at_peak, &error));
    assert_string_equal(
        error.cause,
        "the text of its distinct stacks takes more than 100.0 KiB, which is the limit for --by stack");
    trace_free(&trace);
}

static void spans_that_only_touch_are_not_open_at_once(void **state)
{
    (void)state;
    struct record items[] = {
        {.time = 0, .span.end = 100}, {.time = 10, .span.end = 20}, {.time = 20, .span.end = 30},
        {.time = 25, .span.end = 26}, {.time = 30, .span.end = 40},
    };
    assert_int_equal(steps_most_open(&(record_list){.items = items, .count = 3}), 2);
    assert_int_equal(steps_most_open(&(record_list){.items = items, .count = 5}), 3);
}

static void too_many_phases_on_too_many_devices_are_refused(void **state)
{
    (void)state;
    struct trace trace;
    struct error error;
    assert_true(load_requests(10, &trace, &error));
    struct summary summary;
    summary_measure(&trace, WINDOW_WHOLE, NULL, &summary);
    struct profile profile;
    run_limits.device_spans = 20;
    assert_true(profile_measure(&trace, WINDOW_WHOLE, &summary, "request*", &profile, &error));
    profile_free(&profile);
    run_limits.device_spans = 19;
    assert_false(profile_measure(&trace, WINDOW_WHOLE, &summary, "request*", &profile, &error));
    assert_string_equal(error.cause, "10 spans on each of 2 devices are more than the limit of 19 rows");
    profile_free(&profile);
    summary_free(&summary);
    trace_free(&trace);
}

static bool can_load(struct slice text, struct error *error)
{
    struct trace trace;
    bool loaded =
        digest_load(text, &(struct read_options){.wants = WANT_EVERYTHING, .threads = 1}, &trace, error);
    trace_free(&trace);
    return loaded;
}

static void too_many_open_b_events_are_refused(void **state)
{
    (void)state;
    struct buffer text = {0};
    buffer_add(&text, "[");
    for (const char *type = "BBEBEE"; *type; type++)
        buffer_printf(&text, "{\"ph\":\"%c\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":%zu},", *type,
                      text.length);
    buffer_add(&text, "{}]");
    struct error error;
    run_limits.open_spans = 2;
    assert_true(can_load(buffer_slice(&text), &error));
    run_limits.open_spans = 1;
    assert_false(can_load(buffer_slice(&text), &error));
    assert_string_equal(error.cause, "more than 1 of its B events are open at once, which is the limit");
    buffer_free(&text);
}

static void too_many_blocks_in_a_snapshot_are_refused(void **state)
{
    (void)state;
    struct buffer pickle = {0};
    pickled_write(&pickle, "{segments:[" SEGMENT(0, 2K, GAP(1K) GAP(1K)) "]}");
    struct error error;
    run_limits.dumped_items = 3;
    assert_true(can_load(buffer_slice(&pickle), &error));
    run_limits.dumped_items = 2;
    assert_false(can_load(buffer_slice(&pickle), &error));
    assert_string_equal(error.cause,
                        "it has more than 2 blocks, segments and annotations, which is the limit");
    buffer_free(&pickle);
}

UNIT_SUITE(size_limits)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(too_many_distinct_names_are_refused, keep_limits, restore_limits),
        cmocka_unit_test_setup_teardown(too_many_live_blocks_on_the_chosen_devices_are_refused_in_any_window,
                                        keep_limits, restore_limits),
        cmocka_unit_test_setup_teardown(too_many_distinct_stacks_are_refused, keep_limits, restore_limits),
        cmocka_unit_test_setup_teardown(stacks_are_refused_only_if_too_much_of_their_text_is_needed,
                                        keep_limits, restore_limits),
        cmocka_unit_test_setup_teardown(too_many_open_b_events_are_refused, keep_limits, restore_limits),
        cmocka_unit_test_setup_teardown(too_many_blocks_in_a_snapshot_are_refused, keep_limits,
                                        restore_limits),
        cmocka_unit_test(spans_that_only_touch_are_not_open_at_once),
        cmocka_unit_test_setup_teardown(too_many_phases_on_too_many_devices_are_refused, keep_limits,
                                        restore_limits),
    };
    return cmocka_run_group_tests_name("size_limits", tests, NULL, NULL);
}
