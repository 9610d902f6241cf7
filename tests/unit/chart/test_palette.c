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

static void neighbouring_names_of_marks_differ_in_shade(void **state)
{
    (void)state;
    for (size_t i = 0; i < 10; i++)
        assert_int_not_equal(palette_mark_shade(i), palette_mark_shade(i + 1));
}

static double brightness(uint32_t colour)
{
    return 0.299 * (colour >> 16) + 0.587 * ((colour >> 8) & 0xff) + 0.114 * (colour & 0xff);
}

static int red_over_blue(uint32_t colour)
{
    return (int)(colour >> 16) - (int)(colour & 0xff);
}

static void a_ramp_of_any_length_gets_lighter_from_blue_to_orange(void **state)
{
    for (size_t count = 2; count <= 16; count++) {
        assert_int_equal(palette_ramp(0, count), 0x14175e);
        assert_int_equal(palette_ramp(count - 1, count), 0xf2b01e);
        for (size_t i = 1; i < count; i++)
            assert_true(brightness(palette_ramp(i, count)) > brightness(palette_ramp(i - 1, count)));
    }
    assert_int_equal(palette_ramp(0, 1), 0xf2b01e);
}

static void no_role_has_the_colour_of_another_or_a_grey(void **state)
{
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        assert_int_not_equal(palette_role_colour(role), COLOUR_NEUTRAL);
        assert_int_not_equal(palette_role_colour(role), COLOUR_REST);
        for (enum role other = 0; other < role; other++)
            assert_int_not_equal(palette_role_colour(role), palette_role_colour(other));
    }
}

static void what_lasts_is_cool_and_temporaries_are_warm(void **state)
{
    const enum role lasting[] = {ROLE_PERSISTENT, ROLE_OPTIMIZER_STATE, ROLE_GRADIENTS, ROLE_ACTIVATIONS};
    const enum role passing[] = {ROLE_FORWARD_TEMPORARIES, ROLE_BACKWARD_TEMPORARIES,
                                 ROLE_OPTIMIZER_TEMPORARIES};
    for (size_t i = 0; i < COUNT_OF(lasting); i++)
        assert_true(red_over_blue(palette_role_colour(lasting[i])) < 0);
    for (size_t i = 0; i < COUNT_OF(passing); i++)
        assert_true(red_over_blue(palette_role_colour(passing[i])) > 0);
}

UNIT_SUITE(palette)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tint_moves_each_channel_towards_white),
        cmocka_unit_test(a_tint_is_rounded_to_the_nearest_level),
        cmocka_unit_test(the_first_runs_are_blue_and_vermilion),
        cmocka_unit_test(no_colour_repeats_within_two_rounds),
        cmocka_unit_test(the_second_round_is_lighter_and_the_third_starts_again),
        cmocka_unit_test(neighbouring_names_of_marks_differ_in_shade),
        cmocka_unit_test(a_ramp_of_any_length_gets_lighter_from_blue_to_orange),
        cmocka_unit_test(no_role_has_the_colour_of_another_or_a_grey),
        cmocka_unit_test(what_lasts_is_cool_and_temporaries_are_warm),
    };
    return cmocka_run_group_tests_name("palette", tests, NULL, NULL);
}
