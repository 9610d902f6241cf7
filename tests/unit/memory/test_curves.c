#include "base/order.h"
#include "memory/curves.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

#include <stdlib.h>

#define MARKED_NAME "aten::add"

/* A sample's window, seen along one axis. */
struct axis_view {
    const struct sample *sample;
    struct curve_request request;
    size_t first; /* the positions at the window's start and end */
    size_t last;
    double start; /* the places at which the lines start and end */
    double end;
};

static double count_allocations(const struct axis_view *view, size_t position)
{
    double count = 0;
    for (size_t i = view->first; i < MINIMUM(position, view->last); i++)
        if (view->sample->events.items[i].bytes > 0 && !view->sample->events.items[i].failed)
            count++;
    return count;
}

/* Of a time, at which the sweep has reached that position. */
static double place_of(const struct axis_view *view, int64_t time, size_t position)
{
    if (view->request.axis == AXIS_TIME)
        return (double)(time - brute_origin(view->sample));
    if (view->request.axis == AXIS_STEP)
        return brute_place_among_steps(view->sample, time);
    return count_allocations(view, position);
}

static void add_point(series *points, double x, int64_t y)
{
    *ARRAY_PUSH(*points) = (struct point){.x = x, .y = y};
}

static void add_reserved(const struct axis_view *view, series *points, double x, int64_t reserved)
{
    if (view->request.reserved && reserved > 0)
        add_point(points, x, reserved);
}

/* With a point for every event. */
static struct curve whole_curve(const struct axis_view *view, enum sample_device device)
{
    const struct sample *sample = view->sample;
    struct curve curve = {0};
    add_point(&curve.allocated, view->start, brute_level(sample, device, view->first));
    add_reserved(view, &curve.reserved, view->start, brute_reserved(sample, device, view->first));
    for (size_t i = view->first; i < view->last; i++) {
        const struct sample_event *event = &sample->events.items[i];
        if (brute_device(sample, i) != device)
            continue;
        double x = place_of(view, event->time, i + 1);
        int64_t level = brute_level(sample, device, i + 1);
        int64_t reserved = brute_reserved(sample, device, i + 1);
        if (event->failed) {
            add_point(&curve.failures, x, level);
            continue;
        }
        add_point(&curve.allocated, x, level);
        if (curve.reserved.count == 0 || ARRAY_LAST(curve.reserved).y != reserved)
            add_reserved(view, &curve.reserved, x, reserved);
    }
    add_point(&curve.allocated, view->end, brute_level(sample, device, view->last));
    add_reserved(view, &curve.reserved, view->end, brute_reserved(sample, device, view->last));
    return curve;
}

/* Frees `whole`. Thinning has a test of its own, so it may serve here. */
static void assert_is_thinned(const series *actual, series whole, size_t columns)
{
    series_fit(&whole, columns);
    assert_int_equal(actual->count, whole.count);
    for (size_t i = 0; i < whole.count; i++) {
        assert_true(actual->items[i].x == whole.items[i].x);
        assert_int_equal(actual->items[i].y, whole.items[i].y);
    }
    free(whole.items);
}

static void check_curve(const struct axis_view *view, enum sample_device device, const struct curve *curve)
{
    const struct sample *sample = view->sample;
    size_t peak = brute_peak_position(sample, device, view->first, view->last);
    double peak_x = view->start;
    if (peak > view->first)
        peak_x = place_of(view, sample->events.items[peak - 1].time, peak);
    assert_true(curve->peak.x == peak_x);
    assert_int_equal(curve->peak.y, brute_level(sample, device, peak));

    struct curve whole = whole_curve(view, device);
    assert_is_thinned(&curve->allocated, whole.allocated, view->request.columns);
    assert_is_thinned(&curve->reserved, whole.reserved, view->request.columns);
    assert_is_thinned(&curve->failures, whole.failures, view->request.columns);
}

/* A failed request may come before the first allocation. The axis has by then moved on to the step of that
 * allocation and does not go back, so this tells the samples in which the step axis is exact. */
static bool starts_with_an_allocation_or_free(const struct sample *sample)
{
    return sample->events.items[0].time >= brute_extent(sample).from;
}

static void check_marks(const struct axis_view *view, const struct curves *curves)
{
    const struct sample *sample = view->sample;
    size_t count = 0;
    ARRAY_EACH (span, sample->spans) {
        bool in_window = span->start >= sample->window.from && span->start <= sample->window.to;
        if (!in_window || strcmp(span->name, MARKED_NAME) != 0)
            continue;
        assert_true(count < curves->marks.count);
        const struct mark *mark = &curves->marks.items[count];
        assert_string_equal(mark->name, MARKED_NAME);
        assert_true(mark->from == place_of(view, span->start, brute_position(sample, span->start)));
        assert_true(mark->to == place_of(view, span->end, brute_position(sample, span->end)));
        count++;
    }
    assert_int_equal(curves->marks.count, count);
}

static struct axis_view view_along(struct sample *sample, enum axis_kind axis)
{
    struct axis_view view = {
        .sample = sample,
        .request = {.axis = axis, .mark = MARKED_NAME},
        .first = brute_position(sample, sample->window.from),
        .last = brute_position(sample, sample->window.to + 1),
    };
    /* Enough columns that a series is thinned only once, at its end. */
    view.request.columns = 8 + random_below(&sample->random, 200);
    view.request.reserved = random_below(&sample->random, 4) > 0;

    struct window extent = brute_extent(sample);
    int64_t start = MAXIMUM(sample->window.from, extent.from);
    int64_t end = MAXIMUM(start, MINIMUM(sample->window.to, extent.to));
    if (view.last > view.first)
        end = MAXIMUM(end, sample->events.items[view.last - 1].time);
    view.start = place_of(&view, start, view.first);
    view.end = place_of(&view, end, view.last);
    return view;
}

static void check_axis(struct sample *sample, enum axis_kind axis)
{
    struct axis_view view = view_along(sample, axis);
    struct curves curves = {0};
    finding_list findings = {0};
    struct error error;
    assert_true(curves_measure(&sample->trace, sample->window, &sample->summary, &view.request, &curves,
                               &findings, &error));

    double from = view.start;
    if (view.last > view.first)
        from = MINIMUM(from, place_of(&view, sample->events.items[view.first].time, view.first));
    assert_true(curves.from == from);
    assert_true(curves.to == view.end);
    assert_int_equal(curves.devices.count, sample->summary.devices.count);
    for (size_t i = 0; i < curves.devices.count; i++)
        check_curve(&view, sample_device_named(sample->summary.devices.items[i].name),
                    &curves.devices.items[i]);
    check_marks(&view, &curves);
    assert_int_equal(findings.count, curves.marks.count == 0 ? 1 : 0);
    curves_free(&curves);
    findings_free(&findings);
}

static void check_time_axis(struct sample *sample)
{
    check_axis(sample, AXIS_TIME);
}

static void check_step_axis(struct sample *sample)
{
    if (brute_step_count(sample) > 0 && starts_with_an_allocation_or_free(sample))
        check_axis(sample, AXIS_STEP);
}

static void check_event_axis(struct sample *sample)
{
    check_axis(sample, AXIS_EVENTS);
}

static void curves_over_time_match_brute_force(void **state)
{
    sample_check_random(check_time_axis);
}

static void curves_over_steps_match_brute_force(void **state)
{
    sample_check_random(check_step_axis);
}

static void curves_over_allocations_match_brute_force(void **state)
{
    sample_check_random(check_event_axis);
}

struct outcome {
    bool measured;
    size_t mark_count;
    finding_list findings;
    struct error error;
};

/* Measures a trace of one event and that many spans called "tick". */
static struct outcome measure_ticks(size_t tick_count, struct curve_request request)
{
    const struct sample_event event = {.time = 1000, .bytes = 512, .total = 512};
    struct sample_span *ticks = alloc_zeroed(tick_count, sizeof *ticks);
    for (size_t i = 0; i < tick_count; i++) {
        int64_t start = 1000 + (int64_t)i;
        ticks[i] =
            (struct sample_span){.start = start, .end = start + 1, .category = "cpu_op", .name = "tick"};
    }
    struct sample sample;
    sample_make(&sample, &event, 1, ticks, tick_count);
    free(ticks);
    summary_measure(&sample.trace, WINDOW_WHOLE, NULL, &sample.summary);

    struct outcome outcome = {0};
    struct curves curves = {0};
    outcome.measured = curves_measure(&sample.trace, WINDOW_WHOLE, &sample.summary, &request, &curves,
                                      &outcome.findings, &outcome.error);
    outcome.mark_count = curves.marks.count;
    curves_free(&curves);
    sample_free(&sample);
    return outcome;
}

static void the_step_axis_is_refused_without_steps(void **state)
{
    struct outcome outcome = measure_ticks(1, (struct curve_request){.axis = AXIS_STEP, .columns = 10});
    assert_false(outcome.measured);
    assert_string_equal(outcome.error.cause, "it has no steps for --x step");
    assert_string_equal(outcome.error.remedy, "record the steps of an optimizer of torch.optim, or with "
                                              "schedule= and call prof.step(), or use --x events");
}

static void a_mark_that_matches_nothing_is_a_warning(void **state)
{
    struct outcome outcome = measure_ticks(1, (struct curve_request){.columns = 10, .mark = "tock"});
    assert_true(outcome.measured);
    assert_int_equal(outcome.findings.count, 1);
    sample_assert_finding(&outcome.findings.items[0], SEVERITY_WARNING,
                          "no host span matches --mark 'tock'; `tracepeak time` lists the names");
    findings_free(&outcome.findings);
}

static void marks_stop_at_two_thousand_with_a_warning(void **state)
{
    struct outcome outcome = measure_ticks(2001, (struct curve_request){.columns = 10, .mark = "t*"});
    assert_int_equal(outcome.mark_count, 2000);
    assert_int_equal(outcome.findings.count, 1);
    sample_assert_finding(
        &outcome.findings.items[0], SEVERITY_WARNING,
        "--mark shades only the first 2000 matching spans; narrow the pattern or the window");
    findings_free(&outcome.findings);
}

UNIT_SUITE(curves)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(curves_over_time_match_brute_force),
        SAMPLE_TEST(curves_over_steps_match_brute_force),
        SAMPLE_TEST(curves_over_allocations_match_brute_force),
        cmocka_unit_test(the_step_axis_is_refused_without_steps),
        cmocka_unit_test(a_mark_that_matches_nothing_is_a_warning),
        cmocka_unit_test(marks_stop_at_two_thousand_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
