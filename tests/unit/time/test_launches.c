#include "time/launches.h"

#include "unit/suite.h"

static void a_launch_comes_back_as_it_was_last_added(void **state)
{
    (void)state;
    enum { HIGHEST_ROW = INT32_MAX - 1 };
    struct launches launches = {0};
    launches_add(&launches, 7, (struct launch){.row = 1, .early = true});
    launches_add(&launches, 7, (struct launch){.row = 0, .early = false});
    launches_add(&launches, -3, (struct launch){.row = HIGHEST_ROW, .early = true});

    struct launch launch = {0};
    assert_true(launches_find(&launches, -3, &launch));
    assert_int_equal(launch.row, HIGHEST_ROW);
    assert_true(launch.early);
    assert_true(launches_find(&launches, 7, &launch));
    assert_int_equal(launch.row, 0);
    assert_false(launch.early);
    assert_false(launches_find(&launches, 8, &launch));
    launches_free(&launches);
}

static void recent_launches_are_kept_and_those_twice_as_old_are_not(void **state)
{
    (void)state;
    enum { KEPT = 65536 };
    struct launches launches = {0};
    struct launch launch = {0};
    for (int64_t newest = 0; newest < 3 * KEPT; newest++) {
        launches_add(&launches, newest, launch);
        if (newest >= KEPT)
            assert_true(launches_find(&launches, newest - KEPT, &launch));
        assert_false(launches_find(&launches, newest - 2 * KEPT, &launch));
    }
    launches_free(&launches);
}

UNIT_SUITE(launches)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_comes_back_as_it_was_last_added),
        cmocka_unit_test(recent_launches_are_kept_and_those_twice_as_old_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
