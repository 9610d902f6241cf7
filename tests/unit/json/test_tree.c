#include "unit/suite.h"

#include "unit/json/sample.h"
#include "json/tree.h"

static yajl_val parse(const char *written)
{
    struct sample sample;
    sample_write(&sample, written);
    return json_tree_parse(sample.text);
}

static void strings_and_numbers_give_their_exact_text(void **state)
{
    yajl_val tree = parse("{'name': 'a\\tb', 'size': 18446744073709551617, 'time': {'secs': 0.10}}");
    assert_slice_is(json_tree_member_text(tree, "name"), "a\tb");
    assert_slice_is(json_tree_member_text(tree, "size"), "18446744073709551617");
    assert_slice_is(json_tree_text(json_tree_member(json_tree_member(tree, "time"), "secs")), "0.10");
    yajl_tree_free(tree);
}

static void what_is_missing_or_of_another_type_is_empty(void **state)
{
    yajl_val tree = parse("{'list': [1], 'flag': true}");
    assert_null(json_tree_member(tree, "absent"));
    assert_null(json_tree_member(json_tree_member(tree, "list"), "0"));
    assert_null(json_tree_member(NULL, "list"));
    assert_slice_is(json_tree_member_text(tree, "flag"), "");
    assert_slice_is(json_tree_text(NULL), "");
    yajl_tree_free(tree);
}

static void only_one_whole_valid_value_has_a_tree(void **state)
{
    assert_null(parse("{'a': 1"));
    assert_null(parse("{'a': 1} {}"));
    assert_null(parse("{'a': /* one */ 1}"));
    assert_null(parse(""));
}

static void the_text_needs_no_nul_after_it(void **state)
{
    yajl_val tree = json_tree_parse((struct slice){.data = "[1]junk", .length = 3});
    assert_true(YAJL_IS_ARRAY(tree));
    yajl_tree_free(tree);
}

UNIT_SUITE(json_tree)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_and_numbers_give_their_exact_text),
        cmocka_unit_test(what_is_missing_or_of_another_type_is_empty),
        cmocka_unit_test(only_one_whole_valid_value_has_a_tree),
        cmocka_unit_test(the_text_needs_no_nul_after_it),
    };
    return cmocka_run_group_tests_name("json_tree", tests, NULL, NULL);
}
