#include "memory/series.h"
#include "unit/suite.h"

#include <math.h>
#include <stdlib.h>

enum { SEED_COUNT = 200 };

/* Whole values of x, and few of y, so that both tie. */
static series random_points(uint64_t *random)
{
    series points = {0};
    uint32_t count = random_below(random, 100);
    double x = random_below(random, 50);
    for (uint32_t i = 0; i < count; i++) {
        x += random_below(random, 3);
        *ARRAY_PUSH(points) = (struct point){.x = x, .y = random_below(random, 12)};
    }
    return points;
}

/* Whether the point is the very first, or in its column the first lowest, the first highest or the last. */
static bool must_stay(const series *points, size_t asked, double origin, double width)
{
    if (asked == 0)
        return true;
    struct point point = points->items[asked];
    bool lowest = true;
    bool highest = true;
    bool last = true;
    for (size_t i = 1; i < points->count; i++) {
        struct point other = points->items[i];
        if (floor((other.x - origin) / width) != floor((point.x - origin) / width))
            continue;
        bool earlier_tie = other.y == point.y && i < asked;
        if (other.y < point.y || earlier_tie)
            lowest = false;
        if (other.y > point.y || earlier_tie)
            highest = false;
        if (i > asked)
            last = false;
    }
    return lowest || highest || last;
}

static void thinning_matches_brute_force(void **state)
{
    for (uint64_t seed = 1; seed <= SEED_COUNT; seed++) {
        uint64_t random = seed;
        series points = random_points(&random);
        double origin = random_below(&random, 100);
        double width = 1 + random_below(&random, 20);
        series expected = {0};
        for (size_t i = 0; i < points.count; i++)
            if (must_stay(&points, i, origin, width))
                *ARRAY_PUSH(expected) = points.items[i];

        series_thin(&points, origin, width);
        assert_int_equal(points.count, expected.count);
        if (expected.count > 0)
            assert_memory_equal(points.items, expected.items, expected.count * sizeof *expected.items);
        free(points.items);
        free(expected.items);
    }
}

static bool holds(const series *points, double x, int64_t y)
{
    ARRAY_EACH (point, *points)
        if (point->x == x && point->y == y)
            return true;
    return false;
}

static void a_long_series_stays_small_and_keeps_its_spikes_and_ends(void **state)
{
    enum { COLUMNS = 10, LENGTH = 50000, SPIKE = 1234, DIP = 30001 };
    uint64_t random = 1;
    series points = {0};
    series_add(&points, COLUMNS, 0, 50);
    for (int x = 1; x < LENGTH; x++) {
        int64_t y = random_below(&random, 100);
        if (x == SPIKE)
            y = 1000;
        if (x == DIP)
            y = -1000;
        series_add(&points, COLUMNS, x, y);
        assert_true(points.count <= 16 * COLUMNS);
    }
    series_add(&points, COLUMNS, LENGTH, 51);
    series_fit(&points, COLUMNS);

    /* Three to a column, and one more at each end. */
    assert_in_range(points.count, COLUMNS, 3 * COLUMNS + 2);
    assert_true(holds(&points, 0, 50));
    assert_true(holds(&points, SPIKE, 1000));
    assert_true(holds(&points, DIP, -1000));
    assert_true(holds(&points, LENGTH, 51));
    free(points.items);
}

static void points_at_one_place_fit_one_column(void **state)
{
    const int64_t levels[] = {5, 6, 9, 4, 1, 2, 3};
    const int64_t expected[] = {5, 9, 1, 3};
    series points = {0};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        series_add(&points, 100, 7, levels[i]);
    series_fit(&points, 100);
    assert_int_equal(points.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(points.items[i].y, expected[i]);
    free(points.items);
}

UNIT_SUITE(series)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thinning_matches_brute_force),
        cmocka_unit_test(a_long_series_stays_small_and_keeps_its_spikes_and_ends),
        cmocka_unit_test(points_at_one_place_fit_one_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
