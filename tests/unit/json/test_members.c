#include "json/members.h"

#include "unit/json/sample.h"
#include "unit/suite.h"

static void members_come_as_they_are_written(void **state)
{
    static const char *const values[] = {"\"}\\\",\"", "-1.5e3", "{\"x\": [\"]\", {}]}", "null"};
    struct slice object =
        slice_of("{ \"a\" : \"}\\\",\",\n\"b\":-1.5e3 ,\"c\":{\"x\": [\"]\", {}]},\"d\":null}");
    struct json_member member = {0};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        assert_true(json_next_member(object, &member));
        assert_int_equal(member.key.data[1], 'a' + i);
        assert_slice_is(member.value, values[i]);
    }
    assert_false(json_next_member(object, &member));
    assert_false(json_next_member(slice_of("{ }"), &(struct json_member){0}));
    assert_false(json_next_member(slice_of("[1]"), &(struct json_member){0}));
}

static void only_strings_and_numbers_have_a_text(void **state)
{
    static const char *const cases[][2] = {{"\"plain\"", "plain"},
                                           {"\"a\\u0062\\n\"", "ab\n"},
                                           {"-0.10", "-0.10"},
                                           {"true", ""},
                                           {"[1]", ""},
                                           {"", ""}};
    struct buffer space = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_slice_is(json_scalar_text(slice_of(cases[i][0]), &space), cases[i][1]);
    buffer_free(&space);
}

UNIT_SUITE(members)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_come_as_they_are_written),
        cmocka_unit_test(only_strings_and_numbers_have_a_text),
    };
    return cmocka_run_group_tests_name("members", tests, NULL, NULL);
}
