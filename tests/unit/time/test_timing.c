#include "time/timing.h"

#include "unit/suite.h"

#define CLOSE_ENOUGH 1e-6

static uint32_t name_of(struct timing *timing, const char *name)
{
    return names_add(&timing->names, slice_of(name));
}

static void rank_with_rules(struct timing *timing, const char *text)
{
    rule_list rules = {0};
    struct error error;
    assert_true(rules_parse(slice_of(text), &rules, &error));
    timing_rank(timing, &rules);
    rules_free(&rules);
}

/* Operators */

static void add_call(struct timing *timing, uint32_t place, int64_t self)
{
    struct operator_time *row = &timing->operators.items[place];
    row->count++;
    row->self += self;
    row->total += 2 * self;
}

static void operators_are_summed_over_sections_and_ranked_by_section_and_processor(void **state)
{
    (void)state;
    struct timing timing;
    timing_open(&timing);
    uint32_t load = timing_section(&timing, "load");
    uint32_t train = timing_section(&timing, "train");
    uint32_t add = name_of(&timing, "add");
    uint32_t mm = name_of(&timing, "mm");
    add_call(&timing, timing_gpu_row(&timing, train, mm), 500);
    add_call(&timing, timing_cpu_row(&timing, train, add), 10);
    add_call(&timing, timing_cpu_row(&timing, train, mm), 30);
    add_call(&timing, timing_cpu_row(&timing, load, add), 60);
    timing_gpu_row(&timing, load, add); /* a row without calls, which must go */
    rank_with_rules(&timing, "");

    const struct operator_time expected[] = {
        {.section = SECTION_ALL, .name = add, .count = 2, .self = 70, .share = 0.7},
        {.section = SECTION_ALL, .name = mm, .count = 1, .self = 30, .share = 0.3},
        {.section = SECTION_ALL, .name = mm, .gpu = true, .count = 1, .self = 500, .share = 1},
        {.section = load, .name = add, .count = 1, .self = 60, .share = 1},
        {.section = train, .name = mm, .count = 1, .self = 30, .share = 0.75},
        {.section = train, .name = add, .count = 1, .self = 10, .share = 0.25},
        {.section = train, .name = mm, .gpu = true, .count = 1, .self = 500, .share = 1},
    };
    assert_int_equal(timing.operators.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const struct operator_time *row = &timing.operators.items[i];
        assert_int_equal(row->section, expected[i].section);
        assert_int_equal(row->name, expected[i].name);
        assert_true(row->gpu == expected[i].gpu);
        assert_int_equal(row->count, expected[i].count);
        assert_int_equal(row->self, expected[i].self);
        assert_int_equal(row->total, 2 * expected[i].self);
        assert_float_equal(row->share, expected[i].share, CLOSE_ENOUGH);
    }
    timing_free(&timing);
}

static void operators_without_time_have_no_share_and_keep_the_order_of_their_names(void **state)
{
    (void)state;
    struct timing timing;
    timing_open(&timing);
    uint32_t seen_first = name_of(&timing, "zeros");
    uint32_t seen_second = name_of(&timing, "add");
    add_call(&timing, timing_cpu_row(&timing, SECTION_ALL, seen_second), 0);
    add_call(&timing, timing_cpu_row(&timing, SECTION_ALL, seen_first), 0);
    rank_with_rules(&timing, "");
    assert_int_equal(timing.operators.items[0].name, seen_first);
    assert_true(timing.operators.items[0].share == 0);
    timing_free(&timing);
}

static void a_phase_named_all_is_not_the_whole_run(void **state)
{
    (void)state;
    struct timing timing;
    timing_open(&timing);
    uint32_t section = timing_section(&timing, "all");
    assert_string_equal(names_text(&timing.sections, section), "all (phase)");
    assert_string_equal(names_text(&timing.sections, SECTION_ALL), "all");
    timing_free(&timing);
}

/* Phases and categories */

struct named_time {
    enum timing_state state;
    const char *name;
    int64_t total;
    double share;
};

/* The phases are all of one state. */
static void add_record(struct timing *timing, int64_t record, int64_t wall, const struct named_time *phases,
                       size_t count)
{
    struct total_time whole = {.state = phases[0].state, .record = record, .wall = wall};
    size_t first = timing->phases.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t name = name_of(timing, phases[i].name);
        *ARRAY_PUSH(timing->phases) = (struct phase_time){
            .state = whole.state, .record = record, .name = name, .total = phases[i].total};
    }
    timing_close_phases(timing, first, &whole);
}

static void add_three_records(struct timing *timing)
{
    const struct named_time warm[] = {
        {.state = STATE_WARM, .name = "load_text", .total = 10},
        {.state = STATE_WARM, .name = "sample", .total = 45},
        {.state = STATE_WARM, .name = "load_image", .total = 25},
    };
    const struct named_time cold = {.state = STATE_COLD, .name = "load_text", .total = 7};
    const struct named_time warm_again = {.state = STATE_WARM, .name = "load_text", .total = 100};
    add_record(timing, 1, 100, warm, COUNT_OF(warm));
    add_record(timing, 2, 7, &cold, 1);
    add_record(timing, 3, 100, &warm_again, 1);
}

static void assert_rows(const struct timing *timing, const phase_time_list *rows,
                        const struct named_time *expected, size_t count)
{
    assert_int_equal(rows->count, count);
    for (size_t i = 0; i < count; i++) {
        const struct phase_time *row = &rows->items[i];
        assert_int_equal(row->state, expected[i].state);
        assert_string_equal(names_text(&timing->names, row->name), expected[i].name);
        assert_int_equal(row->total, expected[i].total);
        assert_float_equal(row->share, expected[i].share, CLOSE_ENOUGH);
    }
}

static void phases_are_ranked_within_their_record_with_the_rest_unaccounted(void **state)
{
    (void)state;
    struct timing timing;
    timing_open(&timing);
    add_three_records(&timing);
    rank_with_rules(&timing, "");
    const struct named_time expected[] = {
        {.state = STATE_COLD, .name = "load_text", .total = 7, .share = 1},
        {.state = STATE_WARM, .name = "sample", .total = 45, .share = 0.45},
        {.state = STATE_WARM, .name = "load_image", .total = 25, .share = 0.25},
        {.state = STATE_WARM, .name = "(unaccounted)", .total = 20, .share = 0.2},
        {.state = STATE_WARM, .name = "load_text", .total = 10, .share = 0.1},
        {.state = STATE_WARM, .name = "load_text", .total = 100, .share = 1},
    };
    assert_rows(&timing, &timing.phases, expected, COUNT_OF(expected));
    timing_free(&timing);
}

static void categories_sum_the_phases_of_a_state_over_all_records(void **state)
{
    (void)state;
    struct timing timing;
    timing_open(&timing);
    add_three_records(&timing);
    rank_with_rules(&timing, "load_* = Input\nload_text = Too late\n(* = Hidden\n");
    const struct named_time expected[] = {
        {.state = STATE_COLD, .name = "Input", .total = 7, .share = 1},
        {.state = STATE_WARM, .name = "Input", .total = 135, .share = 0.675},
        {.state = STATE_WARM, .name = "Other", .total = 45, .share = 0.225},
        {.state = STATE_WARM, .name = "(unaccounted)", .total = 20, .share = 0.1},
    };
    assert_rows(&timing, &timing.categories, expected, COUNT_OF(expected));
    assert_int_equal(timing.categories.items[0].record, UNKNOWN);
    assert_int_equal(timing.categories.items[0].count, UNKNOWN);
    assert_string_equal(names_text(&timing.names, timing.phases.items[0].category), "Input");
    timing_free(&timing);
}

/* Totals and shapes */

static void totals_lead_with_the_whole_run_then_go_by_state_record_and_time(void **state)
{
    (void)state;
    const struct total_time in_order[] = {
        {.section = SECTION_ALL, .state = STATE_COLD, .record = 2, .wall = 1},
        {.section = SECTION_ALL, .state = STATE_WARM, .record = 1, .wall = 2},
        {.section = SECTION_ALL, .state = STATE_WARM, .record = 3, .wall = 9},
        {.section = SECTION_ALL, .state = STATE_NONE, .wall = UNKNOWN, .gpu_busy = 99},
        {.section = 2, .state = STATE_COLD, .wall = 8, .gpu_busy = 1},
        {.section = 1, .state = STATE_COLD, .wall = 5, .gpu_busy = 20},
        {.section = 3, .state = STATE_COLD, .wall = 5, .gpu_busy = 30},
        {.section = 5, .state = STATE_NONE, .wall = UNKNOWN, .gpu_busy = 60},
        {.section = 4, .state = STATE_NONE, .wall = UNKNOWN, .gpu_busy = 39},
    };
    struct timing timing;
    timing_open(&timing);
    for (size_t i = COUNT_OF(in_order); i > 0; i--)
        *ARRAY_PUSH(timing.totals) = in_order[i - 1];
    rank_with_rules(&timing, "");
    for (size_t i = 0; i < COUNT_OF(in_order); i++) {
        assert_int_equal(timing.totals.items[i].section, in_order[i].section);
        assert_int_equal(timing.totals.items[i].wall, in_order[i].wall);
    }
    timing_free(&timing);
}

static void shapes_are_ranked_by_first_and_steady_time_together(void **state)
{
    (void)state;
    struct timing timing;
    timing_open(&timing);
    *ARRAY_PUSH(timing.shapes) = (struct shape_time){.name = 1, .first = 8, .steady = 0};
    *ARRAY_PUSH(timing.shapes) = (struct shape_time){.name = 0, .first = 0, .steady = 8};
    *ARRAY_PUSH(timing.shapes) = (struct shape_time){.name = 2, .first = 5, .steady = 5};
    rank_with_rules(&timing, "");
    assert_int_equal(timing.shapes.items[0].name, 2);
    assert_int_equal(timing.shapes.items[1].name, 0);
    assert_int_equal(timing.shapes.items[2].name, 1);
    timing_free(&timing);
}

UNIT_SUITE(timing)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_are_summed_over_sections_and_ranked_by_section_and_processor),
        cmocka_unit_test(operators_without_time_have_no_share_and_keep_the_order_of_their_names),
        cmocka_unit_test(a_phase_named_all_is_not_the_whole_run),
        cmocka_unit_test(phases_are_ranked_within_their_record_with_the_rest_unaccounted),
        cmocka_unit_test(categories_sum_the_phases_of_a_state_over_all_records),
        cmocka_unit_test(totals_lead_with_the_whole_run_then_go_by_state_record_and_time),
        cmocka_unit_test(shapes_are_ranked_by_first_and_steady_time_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
