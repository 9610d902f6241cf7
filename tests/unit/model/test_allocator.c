#include "unit/suite.h"

#include "base/units.h"
#include "model/allocator.h"

static void a_request_is_rounded_up_to_a_multiple_of_512(void **state)
{
    static const int64_t cases[][2] = {{0, 512}, {1, 512}, {512, 512}, {513, 1024}, {MIB + 1, MIB + 512}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(rounding_apply(&(struct rounding){0}, cases[i][0]), cases[i][1]);
}

static void padding_is_added_before_rounding(void **state)
{
    struct rounding rounding = {.padding = 32};
    assert_int_equal(rounding_apply(&rounding, 480), 512);
    assert_int_equal(rounding_apply(&rounding, 481), 1024);
}

static void divisions_apply_only_in_their_interval(void **state)
{
    struct rounding rounding = {0};
    rounding_set_divisions(&rounding, 1024, 4);
    assert_int_equal(rounding_apply(&rounding, 1023 * MIB), 1023 * MIB);
    assert_int_equal(rounding_apply(&rounding, 1024 * MIB), 1024 * MIB);
    assert_int_equal(rounding_apply(&rounding, 1200 * MIB), 1280 * MIB);
    assert_int_equal(rounding_apply(&rounding, 1792 * MIB + 1), 2048 * MIB);
    assert_int_equal(rounding_apply(&rounding, 2049 * MIB), 2049 * MIB);
}

static void the_first_and_the_last_interval_have_open_ends(void **state)
{
    struct rounding rounding = {0};
    rounding_set_divisions(&rounding, 1, 4);
    rounding_set_divisions(&rounding, 32768, 2);
    assert_int_equal(rounding_apply(&rounding, 1200), 1536);
    assert_int_equal(rounding_apply(&rounding, 65 * KIB), 80 * KIB);
    assert_int_equal(rounding_apply(&rounding, 131073 * MIB), 196608 * MIB);
}

static void settings_that_pytorch_would_refuse_change_nothing(void **state)
{
    static const int64_t cases[][2] = {
        {0, 4}, {-1, 4}, {3, 4}, {65536, 4}, {1, 3}, {1, -4}, {1, INT64_C(1) << 62}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rounding rounding = {0};
        rounding_set_divisions(&rounding, cases[i][0], cases[i][1]);
        assert_memory_equal(&rounding, &(struct rounding){0}, sizeof rounding);
    }
}

static void only_a_large_block_may_keep_a_remainder(void **state)
{
    struct rounding rounding = {.max_split_size = 32 * MIB};
    assert_true(rounding_explains(&rounding, 4, 512));
    assert_false(rounding_explains(&rounding, MIB, MIB + 512));
    assert_false(rounding_explains(&rounding, 2 * MIB + 1, 2 * MIB));
    assert_true(rounding_explains(&rounding, 2 * MIB, 3 * MIB));
    assert_false(rounding_explains(&rounding, 2 * MIB, 3 * MIB + 512));
    assert_true(rounding_explains(&rounding, 32 * MIB, 50 * MIB));
}

UNIT_SUITE(rounding)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_is_rounded_up_to_a_multiple_of_512),
        cmocka_unit_test(padding_is_added_before_rounding),
        cmocka_unit_test(divisions_apply_only_in_their_interval),
        cmocka_unit_test(the_first_and_the_last_interval_have_open_ends),
        cmocka_unit_test(settings_that_pytorch_would_refuse_change_nothing),
        cmocka_unit_test(only_a_large_block_may_keep_a_remainder),
    };
    return cmocka_run_group_tests_name("rounding", tests, NULL, NULL);
}
