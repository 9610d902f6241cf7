#include "base/order.h"
#include "memory/curves.h"
#include "unit/model/recording.h"
#include "unit/suite.h"

static struct curves measure(struct recording *recording, struct window window, enum axis_kind axis)
{
    struct summary summary;
    summary_measure(&recording->trace, window, NULL, &summary);
    /* So many columns that no point is thinned away. */
    struct curve_request request = {.axis = axis, .columns = 4000};
    struct curves curves = {0};
    finding_list findings = {0};
    struct error error;
    assert_true(curves_measure(&recording->trace, window, &summary, &request, &curves, &findings, &error));
    findings_free(&findings);
    summary_free(&summary);
    return curves;
}

static bool is_in_gap(const struct curves *curves, double x)
{
    ARRAY_EACH (gap, curves->gaps)
        if (gap->from <= x && x < gap->to)
            return true;
    return false;
}

/* A cycle is drawn from the instant before it, at which its levels are set. */
static bool is_recorded(const struct recording *recording, int64_t time)
{
    ARRAY_EACH (cycle, recording->cycles)
        if (cycle->start - 1 <= time && time < cycle->end)
            return true;
    return false;
}

static int64_t height_at(const series *points, double x)
{
    int64_t height = UNKNOWN;
    ARRAY_EACH (point, *points)
        if (point->x <= x)
            height = point->y;
    return height;
}

static void check_window(struct recording *recording, struct window window)
{
    struct curves curves = measure(recording, window, AXIS_TIME);
    int64_t origin = recording->changes.items[0].time;
    int64_t from = MAXIMUM(window.from, origin);
    int64_t to = MINIMUM(window.to, recording_last_time(recording));
    assert_true(curves.from == (double)(from - origin));
    assert_true(curves.to == (double)(to - origin));
    for (int64_t time = origin; time <= ARRAY_LAST(recording->cycles).end; time++) {
        double x = (double)(time - origin);
        bool is_drawn = from <= time && time < to;
        assert_int_equal(is_in_gap(&curves, x), is_drawn && !is_recorded(recording, time));
        if (!is_drawn)
            continue;
        for (enum recorded_device device = 0; device < RECORDED_DEVICE_COUNT; device++)
            assert_int_equal(height_at(&curves.devices.items[device].allocated, x),
                             recording_level(recording, device, time + 1));
    }
    curves_free(&curves);
}

static void check_time_axis(struct recording *recording)
{
    check_window(recording, WINDOW_WHOLE);
    int64_t origin = recording->changes.items[0].time;
    uint32_t length = (uint32_t)(recording_last_time(recording) - origin) + 1;
    int64_t from = origin + random_below(&recording->random, length);
    check_window(recording,
                 (struct window){.from = from, .to = from + random_below(&recording->random, length)});
}

static void curves_over_time_have_the_levels_and_the_gaps_of_their_window(void **state)
{
    recording_check_random(check_time_axis);
}

static void check_event_axis(struct recording *recording)
{
    double allocations = 0;
    ARRAY_EACH (change, recording->changes)
        if (change->bytes > 0)
            allocations++;
    struct curves curves = measure(recording, WINDOW_WHOLE, AXIS_EVENTS);
    assert_true(curves.to == allocations);
    assert_int_equal(curves.gaps.count, 0);
    curves_free(&curves);
}

static void a_gap_has_no_width_among_allocations(void **state)
{
    recording_check_random(check_event_axis);
}

UNIT_SUITE(curves_of_cycles)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(curves_over_time_have_the_levels_and_the_gaps_of_their_window),
        RECORDING_TEST(a_gap_has_no_width_among_allocations),
    };
    return cmocka_run_group_tests_name("curves_of_cycles", tests, NULL, NULL);
}
