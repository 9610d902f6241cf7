#include "base/buffer.h"
#include "base/units.h"
#include "chart/ticks.h"
#include "unit/suite.h"

#include <math.h>

/* `expected` is the labels and then the unit, as in "0 5 10 (ms)". */
static void assert_axis(struct ticks ticks, const char *expected)
{
    struct buffer axis = {0};
    for (long number = ticks.first; number <= ticks.last; number++)
        buffer_printf(&axis, "%s ", ticks_label(&ticks, number).text);
    buffer_printf(&axis, "(%s)", ticks.unit_name);
    assert_string_equal(buffer_text(&axis), expected);
    buffer_free(&axis);
}

static void a_step_is_rounded_up_to_1_2_or_5(void **state)
{
    (void)state;
    assert_axis(ticks_choose(QUANTITY_COUNT, 0, 40, 4), "0 10 20 30 40 ()");
    assert_axis(ticks_choose(QUANTITY_COUNT, 0, 41, 4), "0 20 40 ()");
    assert_axis(ticks_choose(QUANTITY_COUNT, 0, 80, 4), "0 20 40 60 80 ()");
    assert_axis(ticks_choose(QUANTITY_COUNT, 0, 81, 4), "0 50 ()");
    assert_axis(ticks_choose(QUANTITY_COUNT, 0, 200, 4), "0 50 100 150 200 ()");
    assert_axis(ticks_choose(QUANTITY_COUNT, 0, 201, 4), "0 100 200 ()");
}

static void bytes_are_round_in_binary_units(void **state)
{
    (void)state;
    assert_axis(ticks_choose(QUANTITY_BYTES, 0, 1023, 3), "0 500 1,000 (B)");
    assert_axis(ticks_choose(QUANTITY_BYTES, 0, 1024, 1), "0 1 (KiB)");
    struct ticks ticks = ticks_choose(QUANTITY_BYTES, 0, 13.2 * GIB, 4);
    assert_axis(ticks, "0 5 10 (GiB)");
    assert_int_equal(llround(ticks_value(&ticks, 2)), 10 * GIB);
}

static void times_stop_at_seconds_and_counts_have_no_unit(void **state)
{
    (void)state;
    assert_axis(ticks_choose(QUANTITY_TIME, 0, 30e6, 3), "0 10 20 30 (ms)");
    assert_axis(ticks_choose(QUANTITY_TIME, 0, 4000.0 * SECOND, 2), "0 2,000 4,000 (s)");
    assert_axis(ticks_choose(QUANTITY_COUNT, 0, 2e6, 2), "0 1,000,000 2,000,000 ()");
}

static void labels_have_the_decimals_of_the_step_but_0_has_none(void **state)
{
    (void)state;
    assert_axis(ticks_choose(QUANTITY_TIME, 0, 1.5e6, 3), "0 0.5 1.0 1.5 (ms)");
    assert_axis(ticks_choose(QUANTITY_TIME, 7.01e9, 7.04e9, 3), "7.01 7.02 7.03 7.04 (s)");
}

static void negative_levels_get_ticks_and_choose_the_unit(void **state)
{
    (void)state;
    assert_axis(ticks_choose(QUANTITY_BYTES, -2.5 * MIB, 100, 3), "-2 -1 0 (MiB)");
}

static void nothing_is_cut_finer_than_one(void **state)
{
    (void)state;
    assert_axis(ticks_choose(QUANTITY_BYTES, 0, 2, 10), "0 1 2 (B)");
    assert_axis(ticks_choose(QUANTITY_COUNT, 3, 3, 10), "3 ()");
}

static void an_axis_without_room_gets_one_step(void **state)
{
    (void)state;
    assert_axis(ticks_choose(QUANTITY_COUNT, 0, 100, -2), "0 100 ()");
}

static void ticks_fill_any_range_and_stay_within_it(void **state)
{
    (void)state;
    static const enum quantity quantities[] = {QUANTITY_BYTES, QUANTITY_TIME, QUANTITY_COUNT};
    uint64_t seed = 1;
    for (size_t round = 0; round < 3000; round++) {
        double scale = pow(10, random_below(&seed, 10));
        double from = ((double)random_below(&seed, 2000) - 1000) * scale;
        double to = from + (20 + random_below(&seed, 2000)) * scale;
        long wanted = 3 + (long)random_below(&seed, 10);
        enum quantity quantity = quantities[round % COUNT_OF(quantities)];

        struct ticks ticks = ticks_choose(quantity, from, to, (double)wanted);
        double slack = ticks.step * 1e-6;
        assert_true(ticks_value(&ticks, ticks.first) >= from - slack);
        assert_true(ticks_value(&ticks, ticks.first - 1) < from);
        assert_true(ticks_value(&ticks, ticks.last) <= to + slack);
        assert_true(ticks_value(&ticks, ticks.last + 1) > to);
        assert_in_range(ticks.last - ticks.first + 1, 1, wanted + 1);
    }
}

UNIT_SUITE(ticks)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_rounded_up_to_1_2_or_5),
        cmocka_unit_test(bytes_are_round_in_binary_units),
        cmocka_unit_test(times_stop_at_seconds_and_counts_have_no_unit),
        cmocka_unit_test(labels_have_the_decimals_of_the_step_but_0_has_none),
        cmocka_unit_test(negative_levels_get_ticks_and_choose_the_unit),
        cmocka_unit_test(nothing_is_cut_finer_than_one),
        cmocka_unit_test(an_axis_without_room_gets_one_step),
        cmocka_unit_test(ticks_fill_any_range_and_stay_within_it),
    };
    return cmocka_run_group_tests_name("ticks", tests, NULL, NULL);
}
