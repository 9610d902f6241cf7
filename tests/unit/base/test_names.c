#include "unit/suite.h"

#include "base/names.h"

#include <stdio.h>

static void names_are_numbered_in_order_of_first_sight(void **state)
{
    struct names names = {0};
    assert_int_equal(names_find(&names, slice_of("b")), NAME_NONE);
    assert_int_equal(names_add(&names, slice_of("b")), 0);
    assert_int_equal(names_add(&names, slice_of("a")), 1);
    assert_int_equal(names_add(&names, slice_of("b")), 0);
    assert_int_equal(names_find(&names, slice_of("c")), NAME_NONE);
    assert_int_equal(names_count(&names), 2);
    assert_string_equal(names_text(&names, 0), "b");
    names_free(&names);
}

static void a_name_may_be_empty_or_hold_nul(void **state)
{
    struct names names = {0};
    assert_int_equal(names_add(&names, (struct slice){0}), 0);
    assert_int_equal(names_add(&names, (struct slice){.data = "a\0b", .length = 3}), 1);
    assert_int_equal(names_add(&names, slice_of("a")), 2);
    assert_int_equal(names_find(&names, (struct slice){0}), 0);
    assert_int_equal(names_slice(&names, 1).length, 3);
    names_free(&names);
}

/* With so many, some pairs are bound to share their 32-bit hash. */
static void many_names_keep_their_numbers_as_the_table_grows(void **state)
{
    enum { COUNT = 200000 };
    struct names names = {0};
    char name[32];
    for (uint32_t i = 0; i < COUNT; i++) {
        snprintf(name, sizeof name, "model.layers.%06u", i);
        assert_int_equal(names_add(&names, slice_of(name)), i);
    }
    for (uint32_t i = 0; i < COUNT; i += 97) {
        snprintf(name, sizeof name, "model.layers.%06u", i);
        assert_int_equal(names_find(&names, slice_of(name)), i);
        assert_string_equal(names_text(&names, i), name);
    }
    names_free(&names);
}

static void clearing_starts_the_numbers_again(void **state)
{
    struct names names = {0};
    names_add(&names, slice_of("a"));
    names_add(&names, slice_of("b"));
    names_clear(&names);
    assert_int_equal(names_find(&names, slice_of("a")), NAME_NONE);
    assert_int_equal(names_add(&names, slice_of("b")), 0);
    names_free(&names);
}

UNIT_SUITE(names)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_numbered_in_order_of_first_sight),
        cmocka_unit_test(a_name_may_be_empty_or_hold_nul),
        cmocka_unit_test(many_names_keep_their_numbers_as_the_table_grows),
        cmocka_unit_test(clearing_starts_the_numbers_again),
    };
    return cmocka_run_group_tests_name("names", tests, NULL, NULL);
}
