#include "fit/guesses.h"

#include "base/units.h"
#include "unit/suite.h"

#include <math.h>

static struct history_block block_of(int64_t size, bool may_have_rest)
{
    return (struct history_block){
        .requested = size, .role = ROLE_ACTIVATIONS, .may_have_rest = may_have_rest};
}

static int64_t guess_at(struct size_pair sizes, struct history_block before, struct history_block after,
                        law_list sure, enum guess guess, int64_t size)
{
    struct guesses guesses =
        guesses_find(&sizes, &before, &after, &(struct known_laws){.sure = sure, .top_power = 1});
    return llround(power_law_at(&guesses.laws[guess], &sizes, size));
}

static void whole_powers_and_small_shifts_are_exact(void **state)
{
    /* The bytes at the sizes 64, 128 and 1000. */
    static const int64_t cases[][3] = {
        {77, 77, 77},      {640, 1280, 10000},     {4096, 16384, 1000000},
        {630, 1270, 9990}, {4225, 16641, 1002001}, {4032, 16256, 999000},
    };
    struct size_pair sizes = {.smaller = 64, .larger = 128};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t guess = 0; guess < GUESS_COUNT; guess++)
            assert_int_equal(guess_at(sizes, block_of(cases[i][0], false), block_of(cases[i][1], false),
                                      (law_list){0}, (enum guess)guess, 1000),
                             cases[i][2]);
}

static void no_shift_explains_small_sizes(void **state)
{
    struct size_pair sizes = {.smaller = 2, .larger = 3};
    assert_int_equal(
        guess_at(sizes, block_of(100, false), block_of(200, false), (law_list){0}, GUESS_LOW, 30), 2000);
    assert_int_equal(
        guess_at(sizes, block_of(100, false), block_of(200, false), (law_list){0}, GUESS_HIGH, 30), 20000);
}

static void a_small_constant_part_is_not_scaled(void **state)
{
    struct size_pair sizes = {.smaller = 2, .larger = 4};
    assert_int_equal(
        guess_at(sizes, block_of(2010, false), block_of(4010, false), (law_list){0}, GUESS_LIKELY, 16),
        16010);
}

static void a_rest_leaves_the_power_open_unless_the_tensor_is_known(void **state)
{
    struct size_pair sizes = {.smaller = 2, .larger = 3, .is_rounded = true};
    struct history_block block = block_of(2 * MIB, true);
    assert_true(guess_at(sizes, block, block, (law_list){0}, GUESS_LOW, 30) <= 2 * MIB);
    assert_int_equal(guess_at(sizes, block, block, (law_list){0}, GUESS_HIGH, 30), 20 * MIB);

    struct power_law known = {.bytes = 1800 * KIB, .power = 1};
    for (size_t guess = 0; guess < GUESS_COUNT; guess++)
        assert_int_equal(
            guess_at(sizes, block, block, (law_list){.items = &known, .count = 1}, (enum guess)guess, 30),
            18000 * KIB);
}

static void an_exact_fit_may_be_another_tensor_in_a_gap(void **state)
{
    struct size_pair sizes = {.smaller = 2, .larger = 3, .is_rounded = true};
    struct power_law laws[] = {{.bytes = 1200 * KIB, .power = 1}, {.bytes = 1800 * KIB, .power = 2}};
    law_list sure = {.items = laws, .count = COUNT_OF(laws)};
    struct history_block before = block_of(800 * KIB, false);
    struct history_block after = block_of(1800 * KIB, true);
    assert_int_equal(guess_at(sizes, before, after, sure, GUESS_LOW, 30), 12000 * KIB);
    assert_int_equal(guess_at(sizes, before, after, sure, GUESS_HIGH, 30), 180000 * KIB);
}

static void a_power_that_no_sure_block_has_stays_in_doubt(void **state)
{
    struct size_pair sizes = {.smaller = 2, .larger = 4, .is_rounded = true};
    struct history_block before = block_of(300 * KIB, false);
    struct history_block after = block_of(5000 * KIB, true);
    assert_true(guess_at(sizes, before, after, (law_list){0}, GUESS_LOW, 40) <= 50000 * KIB);
}

static void a_block_of_the_least_size_may_grow_unseen(void **state)
{
    struct size_pair sizes = {.smaller = 2, .larger = 4, .is_rounded = true};
    struct history_block block = block_of(512, false);
    assert_int_equal(guess_at(sizes, block, block, (law_list){0}, GUESS_LIKELY, 400), 512);
    assert_int_equal(guess_at(sizes, block, block, (law_list){0}, GUESS_HIGH, 400), 51200);
}

static void a_large_shift_of_activations_may_be_a_shorter_batch(void **state)
{
    struct size_pair sizes = {.smaller = 16, .larger = 32};
    assert_int_equal(
        guess_at(sizes, block_of(1600, false), block_of(2880, false), (law_list){0}, GUESS_HIGH, 320), 28800);
}

UNIT_SUITE(guesses)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_powers_and_small_shifts_are_exact),
        cmocka_unit_test(no_shift_explains_small_sizes),
        cmocka_unit_test(a_small_constant_part_is_not_scaled),
        cmocka_unit_test(an_exact_fit_may_be_another_tensor_in_a_gap),
        cmocka_unit_test(a_power_that_no_sure_block_has_stays_in_doubt),
        cmocka_unit_test(a_block_of_the_least_size_may_grow_unseen),
        cmocka_unit_test(a_large_shift_of_activations_may_be_a_shorter_batch),
        cmocka_unit_test(a_rest_leaves_the_power_open_unless_the_tensor_is_known),
    };
    return cmocka_run_group_tests_name("guesses", tests, NULL, NULL);
}
