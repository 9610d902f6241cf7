#include "memory/explain.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

#include <stdio.h>

/* One that holds nothing was called all the same. */
struct call {
    const char *name;
    int64_t bytes;
    bool allocates_in_backward;
    const char *op;     /* NULL for "aten::mm" */
    const char *module; /* the frame around it, or NULL */
};

/* A list that ends with one without a name. */
#define CALLS(...) ((const struct call[]){__VA_ARGS__, {0}})

/* A run in which each function allocates once, in the phase "train". */
static struct run_explanation explain_calls(const struct call *calls, enum grouping by)
{
    ARRAY(struct sample_event) events = {0};
    ARRAY(struct sample_span) spans = {0};
    *ARRAY_PUSH(spans) = (struct sample_span)SAMPLE_ANNOTATION("train", 1, 1000000);
    int64_t total = 0;
    for (int64_t time = 10; calls->name; time += 10) {
        if (calls->module)
            *ARRAY_PUSH(spans) = (struct sample_span)SAMPLE_CALL(calls->module, time - 1, time + 9);
        *ARRAY_PUSH(spans) = (struct sample_span)SAMPLE_CALL(calls->name, time, time + 9);
        if (calls->allocates_in_backward)
            *ARRAY_PUSH(spans) = (struct sample_span)SAMPLE_NODE(time + 1, time + 8);
        const char *op = calls->op ? calls->op : "aten::mm";
        *ARRAY_PUSH(spans) = (struct sample_span)SAMPLE_OPERATOR(op, time + 2, time + 7);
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

static void a_namesake_that_only_one_run_calls_leaves_the_others_on_their_lines(void **state)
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

static void sizes_show_that_two_namesakes_moved_onto_each_other(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): f", .bytes = 100}, {.name = "net.py(11): f", .bytes = 200}),
                   CALLS({.name = "net.py(11): f", .bytes = 100}, {.name = "net.py(12): f", .bytes = 250}),
                   "net.py(12): f 200>250\n"
                   "net.py(11): f 100>100\n");
}

static void operators_show_that_two_namesakes_moved_onto_each_other(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): f", .bytes = 100, .op = "aten::relu"},
                         {.name = "net.py(11): f", .bytes = 200}),
                   CALLS({.name = "net.py(11): f", .bytes = 101, .op = "aten::relu"},
                         {.name = "net.py(12): f", .bytes = 202}),
                   "net.py(12): f 200>202\n"
                   "net.py(11): f 100>101\n");
}

static void a_line_that_is_added_in_mid_function_owns_the_change(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): f", .bytes = 100}, {.name = "net.py(11): f", .bytes = 200},
                         {.name = "net.py(12): f", .bytes = 300}),
                   CALLS({.name = "net.py(10): f", .bytes = 100},
                         {.name = "net.py(11): f", .bytes = 7, .op = "aten::clone"},
                         {.name = "net.py(12): f", .bytes = 200}, {.name = "net.py(13): f", .bytes = 300}),
                   "net.py(11): f 0>7\n"
                   "net.py(13): f 300>300\n"
                   "net.py(12): f 200>200\n"
                   "net.py(10): f 100>100\n");
}

static void a_line_that_is_gone_stays_apart_from_the_one_that_has_its_number(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): f", .bytes = 7, .op = "aten::clone"},
                         {.name = "net.py(11): f", .bytes = 200}, {.name = "net.py(12): f", .bytes = 300}),
                   CALLS({.name = "net.py(10): f", .bytes = 200}, {.name = "net.py(11): f", .bytes = 300}),
                   "net.py(was 10): f 7>0\n"
                   "net.py(11): f 300>300\n"
                   "net.py(10): f 200>200\n");
}

static void doubled_sizes_show_no_shift_in_a_function_whose_lines_are_all_there(void **state)
{
    const struct call *small =
        CALLS({.name = "net.py(10): f", .bytes = 2}, {.name = "net.py(11): f", .bytes = 4},
              {.name = "net.py(12): f", .bytes = 8}, {.name = "net.py(13): f", .bytes = 16},
              {.name = "net.py(14): f", .bytes = 32});
    const struct call *large =
        CALLS({.name = "net.py(9): f", .bytes = 3}, {.name = "net.py(10): f", .bytes = 4},
              {.name = "net.py(11): f", .bytes = 8}, {.name = "net.py(12): f", .bytes = 16},
              {.name = "net.py(13): f", .bytes = 32}, {.name = "net.py(14): f", .bytes = 64},
              {.name = "net.py(30): g", .bytes = 1});
    assert_changes(small, large,
                   "net.py(14): f 32>64\n"
                   "net.py(13): f 16>32\n"
                   "net.py(12): f 8>16\n"
                   "net.py(11): f 4>8\n"
                   "net.py(9): f 0>3\n"
                   "net.py(10): f 2>4\n"
                   "net.py: g 0>1\n");
    assert_changes(large, small,
                   "net.py(14): f 64>32\n"
                   "net.py(13): f 32>16\n"
                   "net.py(12): f 16>8\n"
                   "net.py(11): f 8>4\n"
                   "net.py(9): f 3>0\n"
                   "net.py(10): f 4>2\n"
                   "net.py: g 1>0\n");
}

static void two_branches_of_an_unedited_function_stay_apart(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): f", .bytes = 1}, {.name = "net.py(12): f", .bytes = 50},
                         {.name = "net.py(16): f", .bytes = 2}),
                   CALLS({.name = "net.py(10): f", .bytes = 1}, {.name = "net.py(14): f", .bytes = 50},
                         {.name = "net.py(16): f", .bytes = 2}),
                   "net.py(14): f 0>50\n"
                   "net.py(12): f 50>0\n"
                   "net.py(16): f 2>2\n"
                   "net.py(10): f 1>1\n");
}

static void a_function_that_moved_past_another_keeps_its_lines(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): f", .bytes = 1}, {.name = "net.py(11): f", .bytes = 2},
                         {.name = "net.py(20): g", .bytes = 3}, {.name = "net.py(22): g", .bytes = 4}),
                   CALLS({.name = "net.py(10): g", .bytes = 3}, {.name = "net.py(12): g", .bytes = 4},
                         {.name = "net.py(20): f", .bytes = 1}, {.name = "net.py(21): f", .bytes = 2}),
                   "net.py(12): g 4>4\n"
                   "net.py(10): g 3>3\n"
                   "net.py(21): f 2>2\n"
                   "net.py(20): f 1>1\n");
}

static void classes_that_swap_their_places_keep_their_methods(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): forward", .module = "nn.Module: A_0", .bytes = 100},
                         {.name = "net.py(20): forward", .module = "nn.Module: B_0", .bytes = 200}),
                   CALLS({.name = "net.py(10): forward", .module = "nn.Module: B_0", .bytes = 202},
                         {.name = "net.py(20): forward", .module = "nn.Module: A_0", .bytes = 101}),
                   "net.py(10): B.forward 200>202\n"
                   "net.py(20): A.forward 100>101\n");
}

static void a_run_without_modules_matches_one_with_them(void **state)
{
    const struct call *with =
        CALLS({.name = "net.py(10): forward", .module = "nn.Module: A_0", .bytes = 100},
              {.name = "net.py(20): forward", .module = "nn.Module: B_0", .bytes = 200});
    const struct call *without =
        CALLS({.name = "net.py(10): forward", .bytes = 100}, {.name = "net.py(20): forward", .bytes = 200});
    const char *expected = "net.py(20): B.forward 200>200\n"
                           "net.py(10): A.forward 100>100\n";
    assert_changes(with, without, expected);
    assert_changes(without, with, expected);
}

static void a_file_with_fewer_folders_goes_with_the_one_that_is_most_like_it(void **state)
{
    assert_changes(CALLS({.name = "net.py(10): f", .bytes = 100}),
                   CALLS({.name = "a/net.py(50): f", .bytes = 7}, {.name = "b/net.py(11): f", .bytes = 100}),
                   "a/net.py: f 0>7\n"
                   "b/net.py: f 100>100\n");
}

/* Each line of a synthetic file has a size of its own, by which a row shows whether its pair is right. */
static void assert_random_edits_show_only_themselves(uint64_t seed, size_t count)
{
    enum { EDITS = 6, NAME_BYTES = 32 };
    struct call *before = alloc_zeroed(count + 1, sizeof *before);
    struct call *now = alloc_zeroed(count + 1, sizeof *now);
    char *names = alloc_zeroed(2 * count, NAME_BYTES);
    size_t before_count = 0;
    size_t now_count = 0;
    unsigned line_before = 0;
    unsigned line_now = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned distance = 1 + random_below(&seed, 3);
        line_before += distance;
        line_now += distance;
        enum { INSERTED, DELETED, ADDED, REMOVED, KINDS, NONE } edit = NONE;
        if (i % (count / EDITS) == 2)
            edit = random_below(&seed, KINDS);
        if (edit == INSERTED || edit == ADDED)
            line_before -= edit == ADDED ? distance : distance - 1;
        if (edit == DELETED || edit == REMOVED)
            line_now -= edit == REMOVED ? distance : distance - 1;

        struct call call = {.bytes = (int64_t)i + 1, .op = random_below(&seed, 2) ? "aten::add" : NULL};
        if (edit != ADDED) {
            call.name = &names[2 * i * NAME_BYTES];
            snprintf(&names[2 * i * NAME_BYTES], NAME_BYTES, "net.py(%u): f", line_before);
            before[before_count++] = call;
        }
        if (edit != REMOVED) {
            call.name = &names[(2 * i + 1) * NAME_BYTES];
            snprintf(&names[(2 * i + 1) * NAME_BYTES], NAME_BYTES, "net.py(%u): f", line_now);
            now[now_count++] = call;
        }
    }

    struct run_explanation run_before = explain_calls(before, BY_FRAME);
    struct run_explanation run_now = explain_calls(now, BY_FRAME);
    struct owners changes = {0};
    owner_changes_find(side_of(&run_now), side_of(&run_before), &changes);
    assert_int_equal(changes.rows.count, count);
    ARRAY_EACH (row, changes.rows)
        assert_true(row->bytes == row->reference_bytes || row->bytes == 0 || row->reference_bytes == 0);
    owners_free(&changes);
    run_explanation_free(&run_before);
    run_explanation_free(&run_now);
    free(names);
    free(before);
    free(now);
}

static void random_edits_show_only_the_lines_that_they_add_or_remove(void **state)
{
    for (uint64_t seed = 1; seed <= 100; seed++)
        assert_random_edits_show_only_themselves(seed, 30);
    assert_random_edits_show_only_themselves(1, 6000);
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
        cmocka_unit_test(a_namesake_that_only_one_run_calls_leaves_the_others_on_their_lines),
        cmocka_unit_test(a_namesake_that_keeps_its_line_is_not_paired_by_its_order),
        cmocka_unit_test(an_edit_between_two_namesakes_moves_only_the_second),
        cmocka_unit_test(a_shift_that_moves_a_namesake_onto_the_line_of_another_is_still_a_shift),
        cmocka_unit_test(sizes_show_that_two_namesakes_moved_onto_each_other),
        cmocka_unit_test(operators_show_that_two_namesakes_moved_onto_each_other),
        cmocka_unit_test(a_line_that_is_added_in_mid_function_owns_the_change),
        cmocka_unit_test(a_line_that_is_gone_stays_apart_from_the_one_that_has_its_number),
        cmocka_unit_test(doubled_sizes_show_no_shift_in_a_function_whose_lines_are_all_there),
        cmocka_unit_test(two_branches_of_an_unedited_function_stay_apart),
        cmocka_unit_test(a_function_that_moved_past_another_keeps_its_lines),
        cmocka_unit_test(classes_that_swap_their_places_keep_their_methods),
        cmocka_unit_test(a_run_without_modules_matches_one_with_them),
        cmocka_unit_test(a_file_with_fewer_folders_goes_with_the_one_that_is_most_like_it),
        cmocka_unit_test(random_edits_show_only_the_lines_that_they_add_or_remove),
        cmocka_unit_test(a_site_is_matched_frame_by_frame),
        cmocka_unit_test(memory_from_backward_moves_with_its_function),
        cmocka_unit_test(runs_of_different_groupings_meet_in_operators_or_else_in_phases),
        cmocka_unit_test(roles_change_whatever_the_groupings),
    };
    return cmocka_run_group_tests_name("match", tests, NULL, NULL);
}
