#include "model/levels.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

static void assert_stands_at(const struct sample *sample, const struct levels *levels, size_t position)
{
    assert_int_equal(levels->applied, position);
    for (size_t i = 0; i < sample->trace.devices.count; i++) {
        enum sample_device device = sample_device_named(sample->trace.devices.items[i].name);
        assert_int_equal(levels->now[i].allocated, brute_level(sample, device, position));
        assert_int_equal(levels->now[i].reserved, brute_reserved(sample, device, position));
    }
}

static void check_each_change(struct sample *sample)
{
    struct levels levels;
    struct change change = {0};
    levels_open(&levels, &sample->trace);
    assert_stands_at(sample, &levels, 0);
    for (size_t i = 0; i < sample->events.count; i++) {
        const struct sample_event *event = &sample->events.items[i];
        assert_false(levels_step(&levels, event->time - 1, &change));
        assert_true(levels_step(&levels, event->time, &change));
        assert_int_equal(change.event.memory.bytes, event->bytes);
        assert_int_equal(change.kind, event->failed ? CHANGE_FAILED : CHANGE_REAL);
        enum sample_device device = brute_device(sample, i);
        assert_string_equal(sample->trace.devices.items[change.event.device].name,
                            sample_device_names[device]);
        assert_int_equal(change.before, brute_level(sample, device, i));
        assert_int_equal(change.after, brute_level(sample, device, i + 1));
        assert_stands_at(sample, &levels, i + 1);
    }
    assert_false(levels_step(&levels, LATEST_TIME, &change));
    levels_close(&levels);
}

static void each_change_matches_brute_force(void **state)
{
    sample_check_random(check_each_change);
}

static void check_skip(struct sample *sample)
{
    int64_t time = sample_random_time(sample);
    struct levels levels;
    levels_open(&levels, &sample->trace);
    levels_skip_to(&levels, time);
    assert_stands_at(sample, &levels, brute_position(sample, time));
    levels_close(&levels);
}

static void a_skip_stops_before_the_events_at_its_time(void **state)
{
    sample_check_random(check_skip);
}

static int64_t baseline_of(const struct sample_event *events, size_t count)
{
    struct sample sample;
    sample_make(&sample, events, count, NULL, 0);
    int64_t baseline = device_baseline(&sample.trace.devices.items[0]);
    sample_free(&sample);
    return baseline;
}

static void a_shared_event_does_not_set_the_baseline(void **state)
{
    const struct sample_event events[] = {
        {.time = 1000, .device = SAMPLE_CPU, .bytes = 8, .total = 0},
        {.time = 2000, .device = SAMPLE_CPU, .bytes = 100, .total = 700},
    };
    assert_int_equal(baseline_of(events, 2), 600);
    assert_int_equal(baseline_of(events, 1), 0);
}

static void a_failed_request_alone_gives_its_total_as_the_baseline(void **state)
{
    const struct sample_event failure = {.time = 1000, .bytes = 100, .total = 700, .failed = true};
    assert_int_equal(baseline_of(&failure, 1), 700);
}

static void a_baseline_is_never_negative(void **state)
{
    const struct sample_event event = {.time = 1000, .bytes = 100, .total = 40};
    assert_int_equal(baseline_of(&event, 1), 0);
}

UNIT_SUITE(levels)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(each_change_matches_brute_force),
        SAMPLE_TEST(a_skip_stops_before_the_events_at_its_time),
        cmocka_unit_test(a_shared_event_does_not_set_the_baseline),
        cmocka_unit_test(a_failed_request_alone_gives_its_total_as_the_baseline),
        cmocka_unit_test(a_baseline_is_never_negative),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
