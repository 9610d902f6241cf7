#include "base/order.h"
#include "base/unknown.h"
#include "memory/summary.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

/* One device of a sample within its window. */
struct subject {
    const struct sample *sample;
    const struct device_summary *summary;
    enum sample_device device;
    size_t first; /* the positions at the window's start and end */
    size_t last;
};

static int64_t level_at(const struct subject *subject, size_t position)
{
    return brute_level(subject->sample, subject->device, position);
}

/* The CPU's count includes the events of shared memory. */
static bool is_counted(const struct subject *subject, size_t event)
{
    if (subject->device == SAMPLE_CPU && brute_moves(subject->sample, event, SAMPLE_SHARED))
        return true;
    return brute_moves(subject->sample, event, subject->device);
}

static void check_counts(const struct subject *subject)
{
    struct device_summary expected = {0};
    for (size_t i = subject->first; i < subject->last; i++) {
        const struct sample_event *event = &subject->sample->events.items[i];
        if (event->failed && event->device == subject->device)
            expected.failures++;
        if (is_counted(subject, i))
            expected.events++;
        int64_t jump = level_at(subject, i + 1) - level_at(subject, i) - event->bytes;
        if (brute_moves(subject->sample, i, subject->device) && jump != 0) {
            expected.jumps++;
            expected.jumped += jump;
        }
    }
    assert_int_equal(subject->summary->events, expected.events);
    assert_int_equal(subject->summary->failures, expected.failures);
    assert_int_equal(subject->summary->jumps, expected.jumps);
    assert_int_equal(subject->summary->jumped, expected.jumped);
}

static int64_t start_of_memory(const struct sample *sample)
{
    return MAXIMUM(sample->window.from, brute_extent(sample).from);
}

/* On the trace's clock. */
static int64_t time_of_peak(const struct subject *subject, size_t peak_position)
{
    const struct sample_event *events = subject->sample->events.items;
    if (peak_position > subject->first)
        return events[peak_position - 1].time;
    for (size_t i = subject->first; i < subject->last; i++)
        if (is_counted(subject, i))
            return events[i].time;
    return start_of_memory(subject->sample);
}

static void check_peak(const struct subject *subject)
{
    const struct sample *sample = subject->sample;
    size_t position = brute_peak_position(sample, subject->device, subject->first, subject->last);
    int64_t peak = level_at(subject, position);
    int64_t time = time_of_peak(subject, position);
    assert_int_equal(subject->summary->peak_position, position);
    assert_int_equal(subject->summary->peak, peak);
    assert_int_equal(subject->summary->peak_time, time - brute_origin(sample));
    assert_int_equal(summary_rise(subject->summary), peak - level_at(subject, subject->first));

    size_t fall = position;
    while (fall < subject->last && level_at(subject, fall + 1) == peak)
        fall++;
    int64_t held = fall < subject->last ? sample->events.items[fall].time - time : UNKNOWN;
    assert_int_equal(subject->summary->peak_held, held);
}

static void check_reserved(const struct subject *subject)
{
    int64_t first = UNKNOWN;
    int64_t highest = 0;
    for (size_t position = subject->first; position <= subject->last; position++) {
        int64_t reserved = brute_reserved(subject->sample, subject->device, position);
        if (first == UNKNOWN)
            first = reserved;
        highest = MAXIMUM(highest, reserved);
    }
    assert_int_equal(subject->summary->first_reserved, first);
    assert_int_equal(subject->summary->peak_reserved, highest > 0 ? highest : UNKNOWN);
}

static void check_spark(const struct subject *subject)
{
    const struct sample *sample = subject->sample;
    int64_t start = start_of_memory(sample);
    int64_t end = MINIMUM(sample->window.to, brute_extent(sample).to);
    int64_t length = MAXIMUM(end - start, 0) / SPARK_LENGTH + 1;
    for (int64_t part = 0; part < SPARK_LENGTH; part++) {
        size_t first = MINIMUM(brute_position(sample, start + part * length), subject->last);
        size_t last = MINIMUM(brute_position(sample, start + (part + 1) * length), subject->last);
        size_t highest = brute_peak_position(sample, subject->device, first, last);
        assert_int_equal(subject->summary->spark[part], level_at(subject, highest));
    }
}

static void check_figures(struct sample *sample)
{
    ARRAY_EACH (summary, sample->summary.devices) {
        struct subject subject = {
            .sample = sample,
            .summary = summary,
            .device = sample_device_named(summary->name),
            .first = brute_position(sample, sample->window.from),
            .last = brute_position(sample, sample->window.to + 1),
        };
        assert_string_equal(sample->trace.devices.items[summary->number].name, summary->name);
        assert_int_equal(summary->absolute, brute_has_totals(sample, subject.device));
        assert_int_equal(summary->baseline, level_at(&subject, subject.first));
        assert_int_equal(summary->end, level_at(&subject, subject.last));
        check_counts(&subject);
        check_peak(&subject);
        check_reserved(&subject);
        check_spark(&subject);
    }
}

static void each_figure_matches_brute_force(void **state)
{
    sample_check_random(check_figures);
}

static bool must_be_listed(const struct sample *sample, enum sample_device device)
{
    if (sample->device_choice && !strstr(sample->device_choice, sample_device_names[device]))
        return false;
    ARRAY_EACH (event, sample->events)
        if (event->device == device)
            return true;
    for (size_t i = 0; i < brute_position(sample, sample->window.to + 1); i++)
        if (brute_device(sample, i) == device)
            return true;
    return false;
}

static void check_devices(struct sample *sample)
{
    size_t listed = 0;
    for (enum sample_device device = 0; device < SAMPLE_DEVICE_COUNT; device++) {
        if (!must_be_listed(sample, device))
            continue;
        assert_true(listed < sample->summary.devices.count);
        assert_string_equal(sample->summary.devices.items[listed].name, sample_device_names[device]);
        listed++;
    }
    assert_int_equal(sample->summary.devices.count, listed);
}

static void the_chosen_devices_are_listed_with_the_cpu_and_shared_last(void **state)
{
    sample_check_random(check_devices);
}

static void check_duration(struct sample *sample)
{
    int64_t first = UNKNOWN;
    int64_t duration = 0;
    ARRAY_EACH (event, sample->events) {
        if (event->failed || event->time < sample->window.from || event->time > sample->window.to)
            continue;
        if (first == UNKNOWN)
            first = event->time;
        duration = event->time - first;
    }
    assert_int_equal(sample->summary.duration, duration);
}

static void the_duration_spans_the_events_of_all_devices(void **state)
{
    sample_check_random(check_duration);
}

static struct summary summary_of(struct device_summary *devices, size_t count)
{
    return (struct summary){.devices = {.items = devices, .count = count}};
}

static void shared_events_and_jumps_are_reported(void **state)
{
    struct device_summary devices[] = {
        {.name = "cuda:0", .key.type = DEVICE_TYPE_CUDA, .absolute = true, .events = 1200, .jumps = 3},
        {.name = "cuda:1",
         .key.type = DEVICE_TYPE_CUDA,
         .absolute = true,
         .events = 5,
         .jumps = 1,
         .jumped = 512},
        {.name = "cpu", .absolute = false, .events = 9},
    };
    struct summary summary = summary_of(devices, COUNT_OF(devices));
    summary.shared_events = 1;
    finding_list findings = {0};
    summary_describe(&summary, &findings);
    assert_int_equal(findings.count, 3);
    sample_assert_finding(
        &findings.items[0], SEVERITY_NOTE,
        "cpu: 1 event of shared or mapped memory (a total of 0 in mid-run) went to the device shared");
    sample_assert_finding(
        &findings.items[1], SEVERITY_NOTE,
        "cuda:0: at 3 of 1,200 events the total is not the one before plus Bytes; levels follow the totals");
    sample_assert_finding(
        &findings.items[2], SEVERITY_WARNING,
        "cuda:1: at 1 of 5 events the total is not the one before plus Bytes; levels follow the totals");
    findings_free(&findings);
}

static void the_leader_is_the_first_fullest_accelerator_or_else_the_cpu(void **state)
{
    struct device_summary devices[] = {
        {.key = {.type = DEVICE_TYPE_CUDA, .id = 0}, .peak = 10},
        {.key = {.type = DEVICE_TYPE_CUDA, .id = 1}, .peak = 20},
        {.key = {.type = DEVICE_TYPE_CUDA, .id = 2}, .peak = 20},
        {.key = {.type = DEVICE_TYPE_CPU}, .peak = 99},
    };
    struct summary all = summary_of(devices, 4);
    struct summary cpu_only = summary_of(&devices[3], 1);
    struct summary empty = {0};
    assert_ptr_equal(summary_leader(&all), &devices[1]);
    assert_ptr_equal(summary_leader(&cpu_only), &devices[3]);
    assert_null(summary_leader(&empty));
}

static void devices_pair_by_their_place_and_the_cpu_with_the_cpu(void **state)
{
    struct device_summary two_gpus[] = {
        {.key = {.type = DEVICE_TYPE_CUDA, .id = 0}},
        {.key = {.type = DEVICE_TYPE_CUDA, .id = 1}},
        {.key = {.type = DEVICE_TYPE_CPU}},
    };
    struct device_summary one_gpu[] = {
        {.key = {.type = DEVICE_TYPE_CUDA, .id = 1}},
        {.key = {.type = DEVICE_TYPE_CPU}},
    };
    struct summary larger = summary_of(two_gpus, 3);
    struct summary smaller = summary_of(one_gpu, 2);
    struct summary without_cpu = summary_of(one_gpu, 1);
    struct summary empty = {0};
    assert_ptr_equal(summary_counterpart(&smaller, &larger, &two_gpus[0]), &one_gpu[0]);
    assert_ptr_equal(summary_counterpart(&smaller, &larger, &two_gpus[2]), &one_gpu[1]);
    assert_null(summary_counterpart(&smaller, &larger, &two_gpus[1]));
    assert_null(summary_counterpart(&without_cpu, &larger, &two_gpus[1]));
    assert_null(summary_counterpart(&without_cpu, &larger, &two_gpus[2]));
    assert_null(summary_counterpart(&empty, &larger, &two_gpus[2]));
}

static void shared_is_listed_at_zero_only_if_it_is_named(void **state)
{
    const struct sample_event event = {.time = 1000, .bytes = 512, .total = 512};
    struct sample sample;
    sample_make(&sample, &event, 1, NULL, 0);
    trace_add_shared_device(&sample.trace);
    summary_measure(&sample.trace, WINDOW_WHOLE, "shared", &sample.summary);
    assert_int_equal(sample.summary.devices.count, 1);
    assert_string_equal(sample.summary.devices.items[0].name, "shared");
    assert_int_equal(sample.summary.devices.items[0].peak, 0);
    assert_false(summary_lacks_totals(&sample.summary.devices.items[0]));
    summary_free(&sample.summary);

    summary_measure(&sample.trace, WINDOW_WHOLE, NULL, &sample.summary);
    assert_int_equal(sample.summary.devices.count, 1);
    assert_string_equal(sample.summary.devices.items[0].name, "cuda:0");
    sample_free(&sample);
}

static void shared_never_leads_and_pairs_only_with_shared(void **state)
{
    struct device_summary devices[] = {
        {.key = {.type = DEVICE_TYPE_CUDA}, .peak = 1},
        {.key = {.type = DEVICE_TYPE_CPU}, .peak = 2},
        {.key = {.type = DEVICE_TYPE_SHARED}, .peak = 3},
    };
    struct summary all = summary_of(devices, 3);
    struct summary without_shared = summary_of(devices, 2);
    struct summary without_gpu = summary_of(&devices[1], 2);
    assert_ptr_equal(summary_leader(&all), &devices[0]);
    assert_ptr_equal(summary_leader(&without_gpu), &devices[1]);
    assert_ptr_equal(summary_counterpart(&without_gpu, &all, &devices[2]), &devices[2]);
    assert_null(summary_counterpart(&without_shared, &all, &devices[2]));
}

UNIT_SUITE(summary)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(each_figure_matches_brute_force),
        SAMPLE_TEST(the_chosen_devices_are_listed_with_the_cpu_and_shared_last),
        SAMPLE_TEST(the_duration_spans_the_events_of_all_devices),
        cmocka_unit_test(shared_events_and_jumps_are_reported),
        cmocka_unit_test(the_leader_is_the_first_fullest_accelerator_or_else_the_cpu),
        cmocka_unit_test(devices_pair_by_their_place_and_the_cpu_with_the_cpu),
        cmocka_unit_test(shared_is_listed_at_zero_only_if_it_is_named),
        cmocka_unit_test(shared_never_leads_and_pairs_only_with_shared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
