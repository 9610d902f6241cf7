#include "chart/palette.h"
#include "unit/suite.h"

static void a_tint_moves_each_channel_towards_white(void **state)
{
    (void)state;
    assert_int_equal(palette_tint(0x0072b2, 0), 0x0072b2);
    assert_int_equal(palette_tint(0x0072b2, 1), 0xffffff);
    /* 0, 155 and 255 go a fifth of their way to 255, which is to 51, 175 and 255. */
    assert_int_equal(palette_tint(0x009bff, 0.2), 0x33afff);
}

static void a_tint_is_rounded_to_the_nearest_level(void **state)
{
    (void)state;
    /* A quarter of the way from 0 is 63.75, and from 254 it is 254.25. */
    assert_int_equal(palette_tint(0x00fe00, 0.25), 0x40fe40);
}

static void the_first_runs_are_blue_and_vermilion(void **state)
{
    (void)state;
    assert_int_equal(palette_colour(0), 0x0072b2);
    assert_int_equal(palette_colour(1), 0xd55e00);
}

static void no_colour_repeats_within_two_rounds(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * PALETTE_SIZE; i++) {
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(palette_colour(i), palette_colour(j));
    }
}

static void the_second_round_is_lighter_and_the_third_starts_again(void **state)
{
    (void)state;
    assert_int_equal(palette_colour(PALETTE_SIZE), 0x80b9d9);
    assert_int_equal(palette_colour(2 * PALETTE_SIZE + 1), 0xd55e00);
}

static void a_named_layer_has_its_owners_colour_wherever_it_lies(void **state)
{
    (void)state;
    assert_int_equal(palette_layer_colour(1, 9, 1), 0xd55e00);
    assert_int_equal(palette_layer_colour(7, 9, 1), 0xd55e00);
    assert_int_equal(palette_layer_colour(1, 3, 0), 0x0072b2);
}

static void the_first_and_last_layers_are_two_greys(void **state)
{
    (void)state;
    assert_int_equal(palette_layer_colour(0, 4, 1), 0xb8bec6);
    assert_int_equal(palette_layer_colour(3, 4, 1), 0xdfe2e6);
}

static void neighbouring_names_of_marks_differ_in_shade(void **state)
{
    (void)state;
    for (size_t i = 0; i < 10; i++)
        assert_int_not_equal(palette_mark_shade(i), palette_mark_shade(i + 1));
}

UNIT_SUITE(palette)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tint_moves_each_channel_towards_white),
        cmocka_unit_test(a_tint_is_rounded_to_the_nearest_level),
        cmocka_unit_test(the_first_runs_are_blue_and_vermilion),
        cmocka_unit_test(no_colour_repeats_within_two_rounds),
        cmocka_unit_test(the_second_round_is_lighter_and_the_third_starts_again),
        cmocka_unit_test(a_named_layer_has_its_owners_colour_wherever_it_lies),
        cmocka_unit_test(the_first_and_last_layers_are_two_greys),
        cmocka_unit_test(neighbouring_names_of_marks_differ_in_shade),
    };
    return cmocka_run_group_tests_name("palette", tests, NULL, NULL);
}
