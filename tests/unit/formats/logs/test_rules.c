#include "formats/logs/rules.h"

#include "unit/suite.h"

static rule_list parse(const char *text)
{
    rule_list rules = {0};
    struct error error;
    assert_true(rules_parse(slice_of(text), &rules, &error));
    return rules;
}

static void comments_blank_lines_and_white_space_are_passed_over(void **state)
{
    rule_list rules = parse("# a = b\n\n  load_*   =\tInput and output \r\n \r\n  # c\nx = y");
    assert_int_equal(rules.count, 2);
    assert_string_equal(rules.items[0].pattern, "load_*");
    assert_string_equal(rules.items[0].label, "Input and output");
    assert_string_equal(rules.items[1].label, "y");
    rules_free(&rules);
}

static void a_rule_is_split_at_the_last_sign_with_spaces_around_it(void **state)
{
    rule_list rules = parse("m=4 = n = k=1\n");
    assert_string_equal(rules.items[0].pattern, "m=4 = n");
    assert_string_equal(rules.items[0].label, "k=1");
    rules_free(&rules);
}

static void bytes_that_are_not_utf8_are_replaced(void **state)
{
    rule_list rules = parse("a = caf\xe9");
    assert_string_equal(rules.items[0].label, "caf\xef\xbf\xbd");
    rules_free(&rules);
}

static void a_line_that_is_no_rule_is_refused_by_its_number(void **state)
{
    static const char *const texts[] = {
        "a = b\n\nc=d\n", "a = b\n\nc =d", "a = b\n\nc= d", "a = b\n\nc = \n", "a = b\n\n = d", "a = b\n\nc",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        rule_list rules = {0};
        struct error error;
        assert_false(rules_parse(slice_of(texts[i]), &rules, &error));
        assert_string_equal(error.cause, "line 3 is no rule");
        assert_string_equal(error.remedy, "write PATTERN = LABEL, with spaces around the =");
        rules_free(&rules);
    }
}

static void the_first_rule_to_match_a_whole_name_in_any_case_wins(void **state)
{
    rule_list rules = parse("load_t* = A\nload_* = B\nlayer[0] = C\n");
    assert_int_equal(rules_match(&rules, "LOAD_TEXT"), 0);
    assert_int_equal(rules_match(&rules, "load_image"), 1);
    assert_int_equal(rules_match(&rules, "Layer[0]"), 2);
    assert_int_equal(rules_match(&rules, "layer0"), 2);
    assert_int_equal(rules_match(&rules, "unload_image"), RULE_NONE);
    rules_free(&rules);
}

UNIT_SUITE(rules)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_blank_lines_and_white_space_are_passed_over),
        cmocka_unit_test(a_rule_is_split_at_the_last_sign_with_spaces_around_it),
        cmocka_unit_test(bytes_that_are_not_utf8_are_replaced),
        cmocka_unit_test(a_line_that_is_no_rule_is_refused_by_its_number),
        cmocka_unit_test(the_first_rule_to_match_a_whole_name_in_any_case_wins),
    };
    return cmocka_run_group_tests_name("rules", tests, NULL, NULL);
}
