#include "base/order.h"
#include "memory/summary.h"
#include "unit/model/recording.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

static bool is_counted(const struct recorded_change *change, enum recorded_device device)
{
    if (change->kind != CHANGE_REAL)
        return false;
    return change->device == device || (device == RECORDED_CPU && change->device == RECORDED_SHARED);
}

static void check_device(const struct recording *recording, struct window window, enum recorded_device device,
                         const struct device_summary *actual)
{
    int64_t baseline = recording_level(recording, device, window.from);
    const struct recorded_change *highest = NULL;
    int64_t peak = baseline;
    int64_t events = 0;
    ARRAY_EACH (change, recording->changes) {
        if (change->time < window.from || change->time > window.to)
            continue;
        if (is_counted(change, device))
            events++;
        if (change->device == device && change->level > peak) {
            peak = change->level;
            highest = change;
        }
    }
    assert_int_equal(actual->baseline, baseline);
    assert_int_equal(actual->peak, peak);
    assert_int_equal(actual->end, recording_level(recording, device, window.to + 1));
    assert_int_equal(actual->events, events);
    assert_int_equal(actual->jumps, 0);
    if (!highest)
        return;
    int64_t time = MAXIMUM(highest->time, recording->cycles.items[highest->cycle].start);
    assert_int_equal(actual->peak_time, time - recording->changes.items[0].time);
    assert_int_equal(actual->peak_cycle, highest->cycle + 1);
}

static void check_window(struct recording *recording, struct window window)
{
    struct summary summary;
    summary_measure(&recording->trace, window, NULL, &summary);
    assert_int_equal(summary.devices.count, RECORDED_DEVICE_COUNT);
    for (enum recorded_device device = 0; device < RECORDED_DEVICE_COUNT; device++)
        check_device(recording, window, device, &summary.devices.items[device]);
    summary_free(&summary);
}

static void check_figures(struct recording *recording)
{
    check_window(recording, WINDOW_WHOLE);
    check_window(recording, recording_random_window(recording));
}

static void the_figures_of_all_cycles_match_brute_force(void **state)
{
    recording_check_random(check_figures);
}

static void check_reserved(struct recording *recording)
{
    const struct recorded_change *first = &recording->changes.items[0];
    const struct recorded_change *highest = first;
    ARRAY_EACH (change, recording->changes)
        if (change->reserved > highest->reserved)
            highest = change;

    struct summary summary;
    summary_measure(&recording->trace, WINDOW_WHOLE, NULL, &summary);
    summary_keep_reserved(&summary, &recording->trace);
    assert_int_equal(summary.devices.count, 1);
    const struct device_summary *gpu = &summary.devices.items[0];
    assert_string_equal(gpu->name, "cuda:0");
    assert_int_equal(gpu->baseline, first->reserved);
    assert_int_equal(gpu->peak, highest->reserved);
    assert_int_equal(gpu->end, highest->reserved);
    assert_int_equal(gpu->peak_cycle, highest->cycle + 1);
    assert_int_equal(gpu->peak_time,
                     MAXIMUM(highest->time, recording->cycles.items[highest->cycle].start) - first->time);
    summary_free(&summary);
}

static void reserved_figures_are_those_of_the_devices_that_report_any(void **state)
{
    recording_check_random(check_reserved);
}

#define FAILURE_AT(ts)                                                                                       \
    "{'name':'[OutOfMemory]','pid':7,'ts':" #ts ",'args':{'Device Type':1,'Device Id':0,'Bytes':99}},"

static void failed_requests_of_all_cycles_count_and_the_first_gives_its_cycle(void **state)
{
    struct trace trace = spelled_join(TEXTS(FILE_OF(ON_GPU(1, 8, 8) ON_CPU(2, 8, 8)), FILE_OF(FAILURE_AT(10)),
                                            FILE_OF(ON_GPU(20, 8, 16) FAILURE_AT(21))));
    struct summary summary;
    summary_measure(&trace, WINDOW_WHOLE, NULL, &summary);
    assert_int_equal(summary.devices.items[0].failures, 2);
    assert_int_equal(summary.devices.items[0].failure_cycle, 2);
    assert_int_equal(summary.other_failures, 0);
    summary_keep_reserved(&summary, &trace);
    assert_int_equal(summary.other_failures, 2);
    summary_free(&summary);

    summary_measure(&trace, WINDOW_WHOLE, "cpu", &summary);
    assert_int_equal(summary.other_failures, 2);
    summary_free(&summary);
    trace_free(&trace);
}

UNIT_SUITE(summary_of_cycles)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(the_figures_of_all_cycles_match_brute_force),
        RECORDING_TEST(reserved_figures_are_those_of_the_devices_that_report_any),
        cmocka_unit_test(failed_requests_of_all_cycles_count_and_the_first_gives_its_cycle),
    };
    return cmocka_run_group_tests_name("summary_of_cycles", tests, NULL, NULL);
}
