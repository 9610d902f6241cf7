#include "memory/explain.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

/* One that holds nothing was called all the same. */
struct call {
    const char *name;
    int64_t bytes;
    bool allocates_in_backward;
};

/* A list that ends with one without a name. */
#define CALLS(...) ((const struct call[]){__VA_ARGS__, {0}})

/* A run in which each function allocates once, in the operator "aten::mm" and the phase "train". */
static struct run_explanation explain_calls(const struct call *calls, enum grouping by)
{
    ARRAY(struct sample_event) events = {0};
    ARRAY(struct sample_span) spans = {0};
    *ARRAY_PUSH(spans) = (struct sample_span)SAMPLE_ANNOTATION("train", 1, 1000);
    int64_t total = 0;
    for (int64_t time = 10; calls->name; time += 10) {
        *ARRAY_PUSH(spans) = (struct sample_span)SAMPLE_CALL(calls->name, time, time + 9);
        if (calls->allocates_in_backward)
            *ARRAY_PUSH(spans) = (struct sample_span)SAMPLE_NODE(time + 1, time + 8);
        *ARRAY_PUSH(spans) = (struct sample_span)SAMPLE_OPERATOR("aten::mm", time + 2, time + 7);
        total += calls->bytes;
        if (calls->bytes > 0)
            *ARRAY_PUSH(events) =
                (struct sample_event){.time = time + 3, .bytes = calls->bytes, .total = total};
        calls++;
    }
    struct sample sample;
    sample_make(&sample, events.items, events.count, spans.items, spans.count);
    summary_measure(&sample.trace, WINDOW_WHOLE, NULL, &sample.summary);
    struct explain_request request = {.at.kind = AT_PEAK, .by = by, .threads = 2};
    struct run_explanation run = {0};
    finding_list findings = {0};
    struct error error;
    assert_true(explain_run(&sample.trace, WINDOW_WHOLE, &sample.summary, &request, &run, &findings, &error));
    findings_free(&findings);
    sample_free(&sample);
    free(events.items);
    free(spans.items);
    return run;
}

static struct explained_side side_of(const struct run_explanation *run)
{
    return (struct explained_side){.run = run, .device = &run->devices[0]};
}

/* `expected` has a line "OWNER BEFORE>NOW" for each row. It frees the changes. */
static void assert_rows(struct owners *changes, const char *expected)
{
    struct buffer actual = {0};
    ARRAY_EACH (row, changes->rows)
        buffer_printf(&actual, "%s %d>%d\n", row->name, (int)row->reference_bytes, (int)row->bytes);
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    owners_free(changes);
}

static void assert_changes(const struct call *calls_before, const struct call *calls_now,
                           const char *expected)
{
    struct run_explanation before = explain_calls(calls_before, BY_FRAME);
    struct run_explanation now = explain_calls(calls_now, BY_FRAME);
    struct owners changes = {0};
    assert_int_equal(owner_changes_find(side_of(&now), side_of(&before), &changes), BY_FRAME);
    assert_rows(&changes, expected);
    run_explanation_free(&before);
    run_explanation_free(&now);
}

static void a_function_that_has_moved_is_matched_by_its_file_and_name(void **state)
{
    assert_changes(
        CALLS({.name = "net.py(10): forward", .bytes = 1000}, {.name = "old.py(10): forward", .bytes = 70}),
        CALLS({.name = "net.py(12): forward", .bytes = 1010}, {.name = "net.py(10): new", .bytes = 50}),
        "old.py: forward 70>0\n"
        "net.py: new 0>50\n"
        "net.py: forward 1000>1010\n");
}

static void functions_of_one_name_stay_apart_and_match_in_the_order_of_their_lines(void **state)
{
    assert_changes(
        CALLS({.name = "net.py(20): forward", .bytes = 200}, {.name = "net.py(9): forward", .bytes = 100}),
        CALLS({.name = "net.py(21): forward", .bytes = 130}, {.name = "net.py(100): forward", .bytes = 201}),
        "net.py(21): forward 100>130\n"
        "net.py(100): forward 200>201\n");
}

static void a_namesake_that_holds_nothing_keeps_its_place_in_the_order(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): forward", .bytes = 100}, {.name = "net.py(20): forward"}),
                   CALLS({.name = "net.py(11): forward"}, {.name = "net.py(21): forward", .bytes = 90}),
                   "net.py(11): forward 100>0\n"
                   "net.py(21): forward 0>90\n");
}

static void namesakes_that_differ_in_number_match_by_their_lines(void **state)
{
    assert_changes(
        CALLS({.name = "net.py(20): forward", .bytes = 100}),
        CALLS({.name = "net.py(10): forward", .bytes = 30}, {.name = "net.py(20): forward", .bytes = 101}),
        "net.py(10): forward 0>30\n"
        "net.py(20): forward 100>101\n");
}

static void a_namesake_that_keeps_its_line_is_not_paired_by_its_order(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): f", .bytes = 100}, {.name = "net.py(20): f", .bytes = 200}),
                   CALLS({.name = "net.py(20): f", .bytes = 201}, {.name = "net.py(30): f", .bytes = 30}),
                   "net.py(10): f 100>0\n"
                   "net.py(30): f 0>30\n"
                   "net.py(20): f 200>201\n");
}

static void an_edit_between_two_namesakes_moves_only_the_second(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): f", .bytes = 100}, {.name = "net.py(20): f", .bytes = 200}),
                   CALLS({.name = "net.py(10): f", .bytes = 101}, {.name = "net.py(25): f", .bytes = 202}),
                   "net.py(25): f 200>202\n"
                   "net.py(10): f 100>101\n");
}

static void a_shift_that_moves_a_namesake_onto_the_line_of_another_is_still_a_shift(void **state)
{
    assert_changes(CALLS({.name = "net.py(35): f", .bytes = 100}, {.name = "net.py(36): f", .bytes = 200},
                         {.name = "net.py(37): f", .bytes = 300}),
                   CALLS({.name = "net.py(36): f", .bytes = 103}, {.name = "net.py(37): f", .bytes = 202},
                         {.name = "net.py(38): f", .bytes = 301}),
                   "net.py(36): f 100>103\n"
                   "net.py(37): f 200>202\n"
                   "net.py(38): f 300>301\n");
}

static void a_site_is_matched_frame_by_frame(void **state)
{
    struct run_explanation before = explain_calls(
        CALLS({.name = "net.py(10): f", .bytes = 10}, {.name = "net.py(20): f", .bytes = 20}), BY_STACK);
    struct run_explanation now = explain_calls(
        CALLS({.name = "net.py(11): f", .bytes = 11}, {.name = "net.py(21): f", .bytes = 22}), BY_STACK);
    struct owners changes = {0};
    assert_int_equal(owner_changes_find(side_of(&now), side_of(&before), &changes), BY_STACK);
    assert_rows(&changes, "train;net.py(21): f;aten::mm 20>22\n"
                          "train;net.py(11): f;aten::mm 10>11\n");
    run_explanation_free(&before);
    run_explanation_free(&now);
}

static void memory_from_backward_moves_with_its_function(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): f", .bytes = 10},
                         {.name = "net.py(20): f", .bytes = 20, .allocates_in_backward = true}),
                   CALLS({.name = "net.py(11): f", .bytes = 11},
                         {.name = "net.py(21): f", .bytes = 22, .allocates_in_backward = true}),
                   "net.py(21): f (backward) 20>22\n"
                   "net.py(11): f 10>11\n");
}

static void runs_of_different_groupings_meet_in_operators_or_else_in_phases(void **state)
{
    struct run_explanation before = explain_calls(CALLS({.name = "a.py(1): f", .bytes = 10}), BY_OP);
    struct run_explanation now = explain_calls(CALLS({.name = "a.py(1): f", .bytes = 30}), BY_FRAME);
    struct owners changes = {0};
    assert_int_equal(owner_changes_find(side_of(&now), side_of(&before), &changes), BY_OP);
    assert_rows(&changes, "aten::mm 10>30\n");
    before.has_operators = false;
    assert_int_equal(owner_changes_find(side_of(&now), side_of(&before), &changes), BY_PHASE);
    assert_rows(&changes, "train 10>30\n");
    run_explanation_free(&before);
    run_explanation_free(&now);
}

static void roles_change_whatever_the_groupings(void **state)
{
    struct run_explanation before = explain_calls(CALLS({.name = "a.py(1): f", .bytes = 10}), BY_OP);
    struct run_explanation now =
        explain_calls(CALLS({.name = "a.py(1): f", .bytes = 30, .allocates_in_backward = true}), BY_FRAME);
    struct owners changes = {0};
    owner_changes_find_roles(side_of(&now), side_of(&before), &changes);
    assert_rows(&changes, "gradients 0>30\nactivations 10>0\n");
    run_explanation_free(&before);
    run_explanation_free(&now);
}

UNIT_SUITE(match)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_that_has_moved_is_matched_by_its_file_and_name),
        cmocka_unit_test(functions_of_one_name_stay_apart_and_match_in_the_order_of_their_lines),
        cmocka_unit_test(a_namesake_that_holds_nothing_keeps_its_place_in_the_order),
        cmocka_unit_test(namesakes_that_differ_in_number_match_by_their_lines),
        cmocka_unit_test(a_namesake_that_keeps_its_line_is_not_paired_by_its_order),
        cmocka_unit_test(an_edit_between_two_namesakes_moves_only_the_second),
        cmocka_unit_test(a_shift_that_moves_a_namesake_onto_the_line_of_another_is_still_a_shift),
        cmocka_unit_test(a_site_is_matched_frame_by_frame),
        cmocka_unit_test(memory_from_backward_moves_with_its_function),
        cmocka_unit_test(runs_of_different_groupings_meet_in_operators_or_else_in_phases),
        cmocka_unit_test(roles_change_whatever_the_groupings),
    };
    return cmocka_run_group_tests_name("match", tests, NULL, NULL);
}
