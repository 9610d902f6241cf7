/* The phases and steps that a snapshot's annotations and stacks give. */
#include "unit/suite.h"

#include "unit/formats/snapshot/pickled.h"

#include <inttypes.h>

#define BACKWARD "autograd::engine::evaluate_function"

/* A failed request is an event that needs no block. */
#define EVENT(microseconds, frames) ENTRY_AT(microseconds, oom, 0, 1K, frames)
#define MARK(microseconds, stage, name) "{stage:" #stage " name:'" name "' time_us:" #microseconds "}"
#define LOOP(events, marks) SNAPSHOT_WITH(SEGMENT(0, 1K, GAP(1K)), events, "external_annotations:[" marks "]")
#define FROM_10_TO_20 EVENT(10, IN_FORWARD) EVENT(20, IN_FORWARD)

/* By start, and the longer first, in nanoseconds. A step has a star. */
static void assert_spans(const char *literal, const char *expected)
{
    struct trace trace;
    pickled_load(literal, &trace);
    struct buffer text = {0};
    struct cursor *cursor = trace_open_host_spans(&trace);
    for (const struct record *span; (span = cursor_next(cursor));)
        buffer_printf(&text, "%s%s %" PRId64 "-%" PRId64 "; ", span->flags & RECORD_STEP ? "*" : "",
                      trace_span_name(&trace, span), span->time, span->span.end);
    cursor_close(cursor);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    trace_free(&trace);
}

static void an_end_belongs_to_the_latest_start_of_its_name(void **state)
{
    assert_spans(LOOP(FROM_10_TO_20, MARK(11, START, "a") MARK(12, START, "a") MARK(13, START, "b")
                                         MARK(14, END, "a") MARK(15, END, "a") MARK(16, END, "b")),
                 "a 11000-15000; a 12000-14000; b 13000-16000; ");
}

static void annotations_are_cut_to_the_history(void **state)
{
    assert_spans(LOOP(FROM_10_TO_20,
                      MARK(1, START, "before") MARK(2, END, "before") MARK(3, START, "across")
                          MARK(30, END, "across") MARK(31, START, "after") MARK(32, END, "after")),
                 "across 10000-20001; ");
}

static void half_an_annotation_reaches_to_that_end_of_the_history(void **state)
{
    assert_spans(LOOP(FROM_10_TO_20, MARK(12, END, "a") MARK(15, START, "b")),
                 "a 10000-12000; b 15000-20001; ");
}

static void annotations_do_not_count_without_a_clock(void **state)
{
    assert_spans(LOOP(ENTRY(oom, 0, 1K) ENTRY(oom, 0, 1K), MARK(0, START, "a") MARK(1, END, "a")), "");
}

static void each_run_of_events_in_backward_is_one_span(void **state)
{
    assert_spans(
        LOOP(EVENT(1, IN_BACKWARD) EVENT(2, IN_BACKWARD) EVENT(3, IN_FORWARD) EVENT(4, IN_BACKWARD), ""),
        BACKWARD " 1000-2001; " BACKWARD " 4000-4001; ");
}

static void a_span_parts_events_that_share_a_microsecond(void **state)
{
    assert_spans(
        LOOP(EVENT(1, IN_FORWARD) EVENT(1, IN_BACKWARD) EVENT(1, IN_BACKWARD) EVENT(1, IN_FORWARD), ""),
        BACKWARD " 1001-1002; ");
}

static void each_step_of_the_optimizer_ends_a_step(void **state)
{
    assert_spans(
        LOOP(EVENT(1, IN_FORWARD) EVENT(2, IN_OPTIMIZER) EVENT(3, IN_OPTIMIZER) EVENT(4, IN_FORWARD)
                 EVENT(5, IN_OPTIMIZER),
             ""),
        "*Step#1 1000-3001; Optimizer.step 2000-3001; *Step#2 3001-5001; Optimizer.step 5000-5001; ");
}

static void optimizers_without_a_backward_pass_between_them_end_one_step(void **state)
{
    assert_spans(LOOP(EVENT(1, IN_BACKWARD) EVENT(2, IN_OPTIMIZER) EVENT(3, IN_FORWARD) EVENT(4, IN_OPTIMIZER)
                          EVENT(5, IN_FORWARD) EVENT(6, IN_BACKWARD) EVENT(7, IN_OPTIMIZER),
                      ""),
                 "*Step#1 1000-4001; " BACKWARD " 1000-1001; Optimizer.step 2000-2001; "
                 "Optimizer.step 4000-4001; *Step#2 4001-7001; " BACKWARD
                 " 6000-6001; Optimizer.step 7000-7001; ");
}

static void an_optimizers_annotation_holds_its_events_of_the_last_microsecond(void **state)
{
    assert_spans(LOOP(EVENT(10, IN_FORWARD) EVENT(14, IN_OPTIMIZER) EVENT(20, IN_FORWARD),
                      MARK(12, START, "Optimizer.step#SGD") MARK(14, END, "Optimizer.step#SGD")),
                 "*Step#1 10000-14001; Optimizer.step#SGD 12000-14001; ");
}

#define IN_HOOK FRAME("/job/train.py", 70, "hook")

static void with_only_python_frames_a_hook_does_not_end_the_backward_pass(void **state)
{
    assert_spans(LOOP(EVENT(1, IN_FORWARD) EVENT(2, "") EVENT(3, IN_HOOK) EVENT(4, "") EVENT(5, IN_FORWARD)
                          EVENT(6, IN_HOOK),
                      ""),
                 BACKWARD " 2000-4001; ");
}

static void the_backward_pass_of_a_closure_leaves_the_optimizers_step_open(void **state)
{
    assert_spans(
        LOOP(EVENT(1, IN_FORWARD) EVENT(2, IN_OPTIMIZER) EVENT(3, IN_BACKWARD) EVENT(4, IN_OPTIMIZER), ""),
        "*Step#1 1000-4001; Optimizer.step 2000-4001; " BACKWARD " 3000-3001; ");
}

static void annotated_steps_of_optimizers_replace_those_of_stacks_and_nest(void **state)
{
    assert_spans(LOOP(EVENT(10, IN_OPTIMIZER) EVENT(20, IN_FORWARD),
                      MARK(12, START, "Optimizer.step#Zero") MARK(13, START, "Optimizer.step#SGD")
                          MARK(14, END, "Optimizer.step#SGD") MARK(15, END, "Optimizer.step#Zero")),
                 "*Step#1 10000-15000; Optimizer.step#Zero 12000-15000; Optimizer.step#SGD 13000-14000; ");
}

static void the_profilers_steps_replace_implied_ones(void **state)
{
    assert_spans(LOOP(EVENT(10, IN_FORWARD) EVENT(20, IN_OPTIMIZER), MARK(11, START, "ProfilerStep#4")),
                 "*ProfilerStep#4 11000-20001; Optimizer.step 20000-20001; ");
}

UNIT_SUITE(loop_spans)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_end_belongs_to_the_latest_start_of_its_name),
        cmocka_unit_test(annotations_are_cut_to_the_history),
        cmocka_unit_test(half_an_annotation_reaches_to_that_end_of_the_history),
        cmocka_unit_test(annotations_do_not_count_without_a_clock),
        cmocka_unit_test(each_run_of_events_in_backward_is_one_span),
        cmocka_unit_test(a_span_parts_events_that_share_a_microsecond),
        cmocka_unit_test(each_step_of_the_optimizer_ends_a_step),
        cmocka_unit_test(optimizers_without_a_backward_pass_between_them_end_one_step),
        cmocka_unit_test(an_optimizers_annotation_holds_its_events_of_the_last_microsecond),
        cmocka_unit_test(with_only_python_frames_a_hook_does_not_end_the_backward_pass),
        cmocka_unit_test(the_backward_pass_of_a_closure_leaves_the_optimizers_step_open),
        cmocka_unit_test(annotated_steps_of_optimizers_replace_those_of_stacks_and_nest),
        cmocka_unit_test(the_profilers_steps_replace_implied_ones),
    };
    return cmocka_run_group_tests_name("loop_spans", tests, NULL, NULL);
}
