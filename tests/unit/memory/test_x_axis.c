#include "memory/x_axis.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

enum { EDGE_COUNT = 6 };

static void only_the_axis_of_steps_needs_steps(void **state)
{
    struct trace trace = spelled_load(FILE_OF(ON_GPU(1, 8, 8)));
    struct error error;
    assert_true(x_axis_check(&trace, AXIS_TIME, &error));
    assert_true(x_axis_check(&trace, AXIS_EVENTS, &error));
    assert_false(x_axis_check(&trace, AXIS_STEP, &error));
    assert_string_equal(error.cause, "it has no steps for --x step");
    trace_free(&trace);
}

static void steps_are_equally_wide_and_the_time_outside_them_has_no_width(void **state)
{
    struct trace trace = spelled_load(FILE_OF(STEP(7, 10, 4) STEP(8, 20, 100) ON_GPU(11, 8, 8)));
    const int64_t times[] = {5, 11, 17, 70, 500};
    const double places[] = {0, 0.25, 1, 1.5, 2};
    struct x_axis x_axis = x_axis_open(&trace, AXIS_STEP);
    for (size_t i = 0; i < COUNT_OF(times); i++)
        assert_true(x_axis_advance(&x_axis, times[i] * MICROSECOND) == places[i]);
    x_axis_close(&x_axis);
    trace_free(&trace);
}

/* Of a time, at which the sweep has reached that position. */
static double place_of(const struct sample *sample, enum axis_kind axis, int64_t time, size_t position)
{
    if (axis == AXIS_TIME)
        return (double)(time - brute_origin(sample));
    if (axis == AXIS_STEP)
        return brute_place_among_steps(sample, time);
    double allocations = 0;
    for (size_t i = 0; i < position; i++)
        if (sample->events.items[i].bytes > 0 && !sample->events.items[i].failed)
            allocations++;
    return allocations;
}

static void check_axis(struct sample *sample, enum axis_kind axis)
{
    struct x_axis x_axis = x_axis_open(&sample->trace, axis);
    size_t edge_count = random_below(&sample->random, EDGE_COUNT + 1);
    int64_t times[EDGE_COUNT];
    double places[EDGE_COUNT];
    for (size_t i = 0; i < edge_count; i++) {
        times[i] = sample_random_time(sample);
        x_axis_add_edge(&x_axis, times[i], &places[i]);
    }

    struct levels levels;
    levels_open(&levels, &sample->trace);
    for (size_t i = 0; i < sample->events.count; i++) {
        struct change change = {0};
        assert_true(levels_step(&levels, LATEST_TIME, &change));
        double expected = place_of(sample, axis, sample->events.items[i].time, i + 1);
        assert_true(x_axis_advance_to_event(&x_axis, &change) == expected);
    }
    levels_close(&levels);
    x_axis_close(&x_axis);
    for (size_t i = 0; i < edge_count; i++)
        assert_true(places[i] == place_of(sample, axis, times[i], brute_position(sample, times[i])));
}

static void check_axes(struct sample *sample)
{
    check_axis(sample, AXIS_TIME);
    check_axis(sample, AXIS_EVENTS);
    if (brute_step_count(sample) > 0)
        check_axis(sample, AXIS_STEP);
}

static void the_places_of_events_and_of_edges_in_any_order_match_brute_force(void **state)
{
    sample_check_random(check_axes);
}

UNIT_SUITE(x_axis)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_axis_of_steps_needs_steps),
        cmocka_unit_test(steps_are_equally_wide_and_the_time_outside_them_has_no_width),
        SAMPLE_TEST(the_places_of_events_and_of_edges_in_any_order_match_brute_force),
    };
    return cmocka_run_group_tests_name("x_axis", tests, NULL, NULL);
}
