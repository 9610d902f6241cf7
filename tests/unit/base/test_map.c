#include "unit/suite.h"

#include "base/map.h"

static void an_empty_map_holds_nothing(void **state)
{
    struct map map = {0};
    map_prefetch(&map, 0);
    assert_int_equal(map_get(&map, 0), MAP_NONE);
    assert_int_equal(map_remove(&map, 0), MAP_NONE);
}

static void the_lowest_and_highest_keys_and_values_are_kept(void **state)
{
    struct map map = {0};
    map_put(&map, 0, MAP_NONE - 1);
    map_put(&map, UINT64_MAX, 0);
    assert_int_equal(map_get(&map, 0), MAP_NONE - 1);
    assert_int_equal(map_get(&map, map_pair(UINT32_MAX, UINT32_MAX)), 0);
    assert_int_equal(map_get(&map, map_pair(UINT32_MAX, 0)), MAP_NONE);
    map_free(&map);
}

static void a_map_agrees_with_an_array(void **state)
{
    enum { KEYS = 300 };
    uint64_t seed = 2;
    uint64_t keys[KEYS];
    uint32_t values[KEYS];
    /* Random keys collide, which evenly spaced ones hardly do. */
    for (uint32_t i = 0; i < KEYS; i++) {
        keys[i] = map_pair(random_below(&seed, 1 << 30), i);
        values[i] = MAP_NONE;
    }

    struct map map = {0};
    for (uint32_t round = 0; round < 100000; round++) {
        uint32_t i = random_below(&seed, KEYS);
        assert_int_equal(map_get(&map, keys[i]), values[i]);
        if (random_below(&seed, 2) == 0) {
            assert_int_equal(map_put(&map, keys[i], round), values[i]);
            values[i] = round;
        } else {
            assert_int_equal(map_remove(&map, keys[i]), values[i]);
            values[i] = MAP_NONE;
        }
    }

    size_t count = 0;
    for (uint32_t i = 0; i < KEYS; i++)
        if (values[i] != MAP_NONE)
            count++;
    assert_int_equal(map.count, count);
    map_free(&map);
}

UNIT_SUITE(map)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_map_holds_nothing),
        cmocka_unit_test(the_lowest_and_highest_keys_and_values_are_kept),
        cmocka_unit_test(a_map_agrees_with_an_array),
    };
    return cmocka_run_group_tests_name("map", tests, NULL, NULL);
}
