/* The samples in the comments of salvage.c. */
#include "unit/suite.h"

#include "formats/chrome/salvage.h"
#include "unit/json/sample.h"

struct salvaged {
    struct sample sample;
    struct fields fields;
    struct field_space space;
    const char *end;
};

static void salvage(struct salvaged *event, const char *written)
{
    event->space = (struct field_space){0};
    sample_write(&event->sample, written);
    event->end = salvage_event(&event->sample.ahead, &event->fields, &event->space);
}

/* The event must be read up to the mark, or to the end of the text if there is no mark. */
static void assert_salvaged(const char *written, enum field field, const char *value)
{
    struct salvaged event;
    salvage(&event, written);
    const char *end = event.sample.mark ? event.sample.mark : event.sample.ahead.end;
    if (event.end != end)
        fail_msg("%s was not read to its end", written);
    assert_true(fields_have(&event.fields, field));
    assert_slice_is(fields_get(&event.fields, field), value);
    field_space_free(&event.space);
}

static bool is_broken(const char *written)
{
    struct salvaged event;
    salvage(&event, written);
    field_space_free(&event.space);
    return event.end == NULL;
}

static void stray_and_missing_commas_do_no_harm(void **state)
{
    assert_salvaged("{,'name': 'a' 'ts': 1,, 'args': {'Bytes': 8,},}^, {", FIELD_BYTES, "8");
}

static void a_value_does_not_swallow_the_next_event(void **state)
{
    assert_true(is_broken("{'ph': 'X', 'args': {'a': [1, 2, \n{'ph': 'X', 'args': {'a': 3}}]}}"));
    assert_false(is_broken("{'ph': 'X', 'args': {'a': [1, 2, \n{'id': 'X', 'args': {'a': 3}}]}}"));
}

static void a_brace_in_a_name_does_not_close_the_event(void **state)
{
    assert_salvaged("{'name': 'f({'a'}, {b})'}^, {'ph'", FIELD_NAME, "f({'a'}, {b})");
    assert_salvaged("{'name': 'x'}'}^]", FIELD_NAME, "x'}");
}

static void a_string_in_args_ends_before_the_brace_of_the_args(void **state)
{
    assert_salvaged("{'args': {'Addr': 'a'} b'}}", FIELD_ADDRESS, "a'} b");
    assert_salvaged("{'args': {'Addr': 'a'b'}, 'other': 1}", FIELD_ADDRESS, "a'b");
}

static void bare_quotes_are_part_of_a_name(void **state)
{
    assert_salvaged("{'name': 'f('x', 'y')', 'ts': 1}", FIELD_NAME, "f('x', 'y')");
}

static void a_path_can_end_in_a_backslash(void **state)
{
    assert_salvaged("{'name': 'C:\\work\\', 'ts': 1}", FIELD_NAME, "C:\\work\\");
}

static void after_a_bare_quote_only_a_key_of_events_ends_a_name(void **state)
{
    assert_salvaged("{'name': '{'a': 'b', 'c': 'd'}(7): run', 'ts': 1}", FIELD_NAME,
                    "{'a': 'b', 'c': 'd'}(7): run");
    assert_salvaged("{'name': 'b', 'c': 'd', 'ts': ?}", FIELD_NAME, "b");
    assert_salvaged("{'name': 'a'b', 's': 't'}", FIELD_NAME, "a'b");
    assert_salvaged("{'name': 'a'b', 'id': 4}", FIELD_NAME, "a'b");
}

static void a_key_that_the_event_has_had_does_not_end_a_name(void **state)
{
    assert_salvaged("{'ts': 1, 'name': '{'a': 'b', 'ts': 2}', 'dur': 3}", FIELD_NAME, "{'a': 'b', 'ts': 2}");
}

static void without_a_comma_only_a_key_of_events_ends_a_name(void **state)
{
    assert_salvaged("{'name': 'a' 'b': c', 'ts': 1}", FIELD_NAME, "a' 'b': c");
}

static void in_args_any_key_ends_a_string(void **state)
{
    assert_salvaged("{'args': {'Addr': 'a'b', 'c': 'd'}}", FIELD_ADDRESS, "a'b");
}

static void a_name_does_not_hide_a_memory_event(void **state)
{
    assert_true(is_broken("{'name': 'aten::a'Bytes': 8, 'Device Type': 1}, 'cat': 'x', 'ts': 1}"));
    assert_false(is_broken("{'name': 'aten::a'Bytes': 8, 'Device Kind': 1}, 'cat': 'x', 'ts': 1}"));
}

static void a_string_in_an_array_ends_before_punctuation(void **state)
{
    assert_salvaged("{'pid': ['a'b]cd', 1], 'ts': 1}", FIELD_PID, "['a'b]cd', 1]");
    assert_salvaged("{'pid': ['C:\\work\\', 'D:\\'], 'ts': 1}", FIELD_PID, "['C:\\work\\', 'D:\\']");
    assert_salvaged("{'pid': ['say \\'a\\', b]', 1], 'ts': 1}", FIELD_PID, "['say \\'a\\', b]', 1]");
    assert_salvaged("{'pid': {'a': 1, 'b': 'c'}, 'ts': 1}", FIELD_PID, "{'a': 1, 'b': 'c'}");
}

static void only_the_brackets_of_an_array_must_be_right(void **state)
{
    assert_salvaged("{'args': {'Input Dims': [[8, 16,], [N/A]]}}", FIELD_SHAPES, "[[8, 16,], [N/A]]");
    assert_true(is_broken("{'args': {'Input Dims': [[8, 16]}}"));
    assert_true(is_broken("{'pid': [1}{], 'ts': 1}"));
}

static void a_word_runs_to_the_next_key(void **state)
{
    assert_salvaged("{'dur': , 'ts': 1}", FIELD_DUR, "");
    assert_salvaged("{'args': {'Bytes': 10,48, 'Addr': 1}}", FIELD_BYTES, "10,48");
    assert_salvaged("{'dur': dim3{1, 2}, 'ts': 1}", FIELD_DUR, "dim3{1, 2}");
    assert_salvaged("{'dur': N/A\n}", FIELD_DUR, "N/A");
}

static void escapes_count_only_in_a_valid_string(void **state)
{
    assert_salvaged("{'name': 'C:\\new\\x.py', 'ts': 1}", FIELD_NAME, "C:\\new\\x.py");
    assert_salvaged("{'name': 'C:\\new', 'ts': ?}", FIELD_NAME, "C:\new");
}

static void control_bytes_in_a_name_become_spaces(void **state)
{
    assert_salvaged("{'name': 'a\n\x01z', 'ts': 1}", FIELD_NAME, "a  z");
}

static void a_number_that_has_lost_its_comma_is_not_trusted(void **state)
{
    assert_salvaged("{'args': {'Bytes': 10'Addr': 1}}", FIELD_BYTES, "");
}

static void two_events_that_have_run_together_are_not_mixed(void **state)
{
    struct salvaged event;
    salvage(&event, "{'name': 'a', 'ts': 1, 'name': 'b', 'dur': 2}");
    assert_null(event.end);
    assert_int_equal(event.fields.present, FIELD_BIT(FIELD_NAME) | FIELD_BIT(FIELD_TS));
    assert_slice_is(fields_get(&event.fields, FIELD_NAME), "a");
    field_space_free(&event.space);
    assert_false(is_broken("{'other': 'a', 'other': 'b'}"));
}

static void a_stray_brace_spoils_a_memory_event_but_not_a_span(void **state)
{
    assert_true(is_broken("{'name': '[memory]', 'args': {'Bytes': 10}48}}"));
    assert_true(is_broken("{'name': '[memory]', 'ts': 10}48}"));
    assert_salvaged("{'name': 'aten::mm', 'ts': 10}^48}", FIELD_TS, "10");
}

static void an_event_that_is_cut_asks_for_more(void **state)
{
    struct salvaged event;
    salvage(&event, "{'name': 'a'b', 'ts': 12");
    assert_null(event.end);
    assert_true(event.sample.ahead.starved);
    assert_false(fields_have(&event.fields, FIELD_TS));
    field_space_free(&event.space);
}

UNIT_SUITE(salvage)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stray_and_missing_commas_do_no_harm),
        cmocka_unit_test(a_value_does_not_swallow_the_next_event),
        cmocka_unit_test(a_brace_in_a_name_does_not_close_the_event),
        cmocka_unit_test(a_string_in_args_ends_before_the_brace_of_the_args),
        cmocka_unit_test(bare_quotes_are_part_of_a_name),
        cmocka_unit_test(a_path_can_end_in_a_backslash),
        cmocka_unit_test(after_a_bare_quote_only_a_key_of_events_ends_a_name),
        cmocka_unit_test(a_key_that_the_event_has_had_does_not_end_a_name),
        cmocka_unit_test(without_a_comma_only_a_key_of_events_ends_a_name),
        cmocka_unit_test(in_args_any_key_ends_a_string),
        cmocka_unit_test(a_name_does_not_hide_a_memory_event),
        cmocka_unit_test(a_string_in_an_array_ends_before_punctuation),
        cmocka_unit_test(only_the_brackets_of_an_array_must_be_right),
        cmocka_unit_test(a_word_runs_to_the_next_key),
        cmocka_unit_test(escapes_count_only_in_a_valid_string),
        cmocka_unit_test(control_bytes_in_a_name_become_spaces),
        cmocka_unit_test(a_number_that_has_lost_its_comma_is_not_trusted),
        cmocka_unit_test(two_events_that_have_run_together_are_not_mixed),
        cmocka_unit_test(a_stray_brace_spoils_a_memory_event_but_not_a_span),
        cmocka_unit_test(an_event_that_is_cut_asks_for_more),
    };
    return cmocka_run_group_tests_name("salvage", tests, NULL, NULL);
}
