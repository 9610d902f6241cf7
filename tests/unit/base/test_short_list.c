#include "unit/suite.h"

#include "base/short_list.h"

/* Adds the first `count` letters, from one text that is overwritten, to a list that spells out three. */
static void assert_listed(size_t count, const char *expected)
{
    struct short_list list = {.most = 3};
    char name[] = "a";
    for (size_t i = 0; i < count; i++) {
        short_list_add(&list, name);
        name[0]++;
    }
    assert_int_equal(list.count, count);
    assert_string_equal(short_list_finish(&list), expected);
    short_list_free(&list);
}

static void names_that_fit_are_all_spelled_out(void **state)
{
    assert_listed(0, "");
    assert_listed(1, "a");
    assert_listed(3, "a, b, c");
}

static void the_rest_are_counted(void **state)
{
    assert_listed(4, "a, b, c and 1 more");
    assert_listed(15, "a, b, c and 12 more");
}

UNIT_SUITE(short_list)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_that_fit_are_all_spelled_out),
        cmocka_unit_test(the_rest_are_counted),
    };
    return cmocka_run_group_tests_name("short_list", tests, NULL, NULL);
}
