#include "base/units.h"
#include "fit/workspaces.h"
#include "unit/suite.h"

#include <math.h>

static const struct size_pair sizes = {.smaller = 4, .larger = 8};

static int64_t mebibytes_at(struct guesses guesses, enum guess guess, int64_t size)
{
    return llround(power_law_at(&guesses.laws[guess], &sizes, size) / MIB);
}

static void partial_sums_grow_rest_and_grow_slowly(void **state)
{
    struct guesses growing = workspaces_guess_partial_sums(&sizes, 32 * MIB, 64 * MIB);
    assert_int_equal(mebibytes_at(growing, GUESS_LIKELY, 16), 128);
    assert_int_equal(mebibytes_at(growing, GUESS_LIKELY, 200), 150);
    assert_int_equal(mebibytes_at(growing, GUESS_LIKELY, 1000), 500);

    struct guesses resting = workspaces_guess_partial_sums(&sizes, 80 * MIB, 100 * MIB);
    assert_int_equal(mebibytes_at(resting, GUESS_LIKELY, 4), 80);
    assert_int_equal(mebibytes_at(resting, GUESS_LIKELY, 64), 100);
    assert_int_equal(mebibytes_at(resting, GUESS_LIKELY, 160), 200);

    struct guesses beyond = workspaces_guess_partial_sums(&sizes, 200 * MIB, 400 * MIB);
    assert_int_equal(mebibytes_at(beyond, GUESS_LIKELY, 80), 4000);
}

static void a_workspace_has_a_constant_part_and_never_outgrows_the_tensors(void **state)
{
    struct guesses mixed = workspaces_guess(&sizes, 44 * MIB, 56 * MIB, 1);
    assert_int_equal(mebibytes_at(mixed, GUESS_LOW, 100), 56);
    assert_int_equal(mebibytes_at(mixed, GUESS_LIKELY, 100), 332);
    assert_int_equal(mebibytes_at(mixed, GUESS_HIGH, 100), 700);

    struct guesses other_algorithm = workspaces_guess(&sizes, 512, 24 * MIB, 1);
    assert_int_equal(mebibytes_at(other_algorithm, GUESS_HIGH, 80), 240);
}

UNIT_SUITE(workspaces)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(partial_sums_grow_rest_and_grow_slowly),
        cmocka_unit_test(a_workspace_has_a_constant_part_and_never_outgrows_the_tensors),
    };
    return cmocka_run_group_tests_name("workspaces", tests, NULL, NULL);
}
