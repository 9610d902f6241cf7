/* The samples in the comments of resync.c, each beside a text that differs just enough to be judged
 * otherwise. */
#include "unit/suite.h"

#include "formats/chrome/resync.h"
#include "unit/json/sample.h"

static bool is_event(const char *written)
{
    struct sample sample;
    sample_write(&sample, written);
    return resync_is_event(&sample.ahead, sample.mark);
}

static bool is_closing(const char *written)
{
    struct sample sample;
    sample_write(&sample, written);
    return resync_is_closing(&sample.ahead, sample.mark);
}

/* With no mark, there must be none. */
static void assert_closing_is_marked(const char *written)
{
    struct sample sample;
    sample_write(&sample, written);
    assert_ptr_equal(resync_closing(&sample.ahead), sample.mark);
}

static void an_event_can_start_the_text(void **state)
{
    assert_true(is_event("  ^{'other': 1, 'ph': 'X'"));
}

static void a_value_or_an_item_is_no_event(void **state)
{
    assert_false(is_event("'args': ^{'ph': 'X'}"));
    assert_false(is_event("'args':\n^{'ph': 'X'}"));
    assert_false(is_event("'inputs': [^{'ph': 'X'}]"));
}

static void an_event_can_start_a_line_whatever_came_before(void **state)
{
    assert_true(is_event("'name': 'aten::a\n  ^{'ph': 'X'"));
    assert_false(is_event("'name': 'aten::a  ^{'ph': 'X'"));
}

static void json_at_the_start_of_a_name_is_no_event(void **state)
{
    assert_false(is_event("'name': '^{'ph': 'X'}, {"));
    assert_true(is_event("'name': '\n^{'ph': 'X'}, {"));
}

static void an_event_follows_another_with_or_without_a_comma(void **state)
{
    assert_true(is_event("'ts': 1}, ^{'ph': 'X'"));
    assert_true(is_event("'ts': 1}^{'ph': 'X'"));
    assert_false(is_event("'ts': 1, ^{'ph': 'X'"));
}

static void an_event_starts_with_a_key(void **state)
{
    assert_false(is_event("'name': 'f<{a}, ^{lambda()#1}>', 'ph': 'X'"));
}

static void amid_other_text_the_first_key_must_be_one_that_events_have(void **state)
{
    assert_false(is_event("'name': 'run ^{'lr': 1, 'ph': 2}]"));
    assert_true(is_event("'name': 'run ^{'ts': 1, 'ph': 2}]"));
}

static void an_event_has_a_type_before_the_next_one_starts(void **state)
{
    assert_false(is_event("{'id': 0}, ^{'id': 1}, {'ph': 'X'"));
    assert_false(is_event("{'id': 0}, ^{'id': 1, 'phase': 'ph'}"));
    assert_true(is_event("{'id': 0}, ^{'args': {'a': 1}, 'ph': 'X'"));
}

static void amid_other_text_an_event_is_known_by_what_follows_it(void **state)
{
    assert_true(is_event("'dur': 1^{'ph': 'X', 'args': {}}, {"));
    assert_true(is_event("'dur': 1^{'ph': 'X'}"));
    assert_false(is_event("'name': 'log ^{'ph': 'X'} twice'"));
    assert_false(is_event("'dur': 1^{'ts': 2}, {"));
}

static void the_search_passes_over_objects_that_are_no_events(void **state)
{
    struct sample sample;
    sample_write(&sample, "e': '{'ph': 1}', 'args': {'ph': 2}}, ^{'ph': 'X'}, {'ph': 'X'}");
    assert_ptr_equal(resync_next_event(&sample.ahead, sample.text.data), sample.mark);
    assert_false(sample.ahead.starved);
}

static void a_search_that_runs_out_of_text_asks_for_more(void **state)
{
    struct sample sample;
    sample_write(&sample, "1}, {'name': 'a', 'p");
    assert_null(resync_next_event(&sample.ahead, sample.text.data));
    assert_true(sample.ahead.starved);
}

static void the_list_closes_only_before_the_rest_of_the_document(void **state)
{
    assert_true(is_closing("^], 'traceName': 'a'}"));
    assert_true(is_closing("^]\n}"));
    assert_true(is_closing("^]\n"));
    assert_false(is_closing("^], {'ph': 'X'"));
}

static void a_bracket_between_events_closes_the_list(void **state)
{
    assert_closing_is_marked("^] and a broken log");
}

static void text_that_ends_in_no_bracket_was_cut(void **state)
{
    assert_closing_is_marked("'args': {'a': [{}], 'b': 12");
}

static void the_closing_bracket_follows_an_event_or_a_comma(void **state)
{
    assert_closing_is_marked("'Input Dims': [8], 'ts': ?}^]}");
    assert_closing_is_marked("'ts': ?},\n^], 'traceName': 'a'}\n");
    assert_closing_is_marked("'a': [[{}], 1], 'ts': ?}^]");
}

static void a_bracket_with_a_type_after_it_lay_in_an_event(void **state)
{
    assert_closing_is_marked("'args': {'a': [{}]}, 'ph': 'X'}");
}

UNIT_SUITE(resync)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_can_start_the_text),
        cmocka_unit_test(a_value_or_an_item_is_no_event),
        cmocka_unit_test(an_event_can_start_a_line_whatever_came_before),
        cmocka_unit_test(json_at_the_start_of_a_name_is_no_event),
        cmocka_unit_test(an_event_follows_another_with_or_without_a_comma),
        cmocka_unit_test(an_event_starts_with_a_key),
        cmocka_unit_test(amid_other_text_the_first_key_must_be_one_that_events_have),
        cmocka_unit_test(an_event_has_a_type_before_the_next_one_starts),
        cmocka_unit_test(amid_other_text_an_event_is_known_by_what_follows_it),
        cmocka_unit_test(the_search_passes_over_objects_that_are_no_events),
        cmocka_unit_test(a_search_that_runs_out_of_text_asks_for_more),
        cmocka_unit_test(the_list_closes_only_before_the_rest_of_the_document),
        cmocka_unit_test(a_bracket_between_events_closes_the_list),
        cmocka_unit_test(text_that_ends_in_no_bracket_was_cut),
        cmocka_unit_test(the_closing_bracket_follows_an_event_or_a_comma),
        cmocka_unit_test(a_bracket_with_a_type_after_it_lay_in_an_event),
    };
    return cmocka_run_group_tests_name("resync", tests, NULL, NULL);
}
