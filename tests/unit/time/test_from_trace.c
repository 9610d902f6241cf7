#include "base/units.h"
#include "unit/model/recording.h"
#include "unit/suite.h"
#include "unit/time/scene.h"
#include "unit/time/timing_rows.h"

#include <stdlib.h>

/* Self time on the CPU */

#define ALL_STEPS "ProfilerStep*"

static bool is_call_of(const struct scene_span *span, const char *name)
{
    if (span->kind == SCENE_STEP)
        return strcmp(name, ALL_STEPS) == 0;
    return scene_is_call(span) && strcmp(span->name, name) == 0;
}

static const struct scene_span *outermost_call_of(const struct scene *scene, const char *name, int thread,
                                                  int64_t time)
{
    ARRAY_EACH (span, scene->spans) {
        if (span->thread == thread && scene_covers(span, time) && is_call_of(span, name))
            return span;
    }
    return NULL;
}

static struct operator_time count_row(const struct scene *scene, const char *section, const char *name)
{
    struct operator_time row = {0};
    ARRAY_EACH (span, scene->spans) {
        if (is_call_of(span, name) && scene_is_in(span, section) && scene_counts(scene, span))
            row.count++;
    }
    for (int64_t time = scene->from; time < scene->to; time++) {
        for (int thread = 0; thread < SCENE_THREADS; thread++) {
            const struct scene_span *inner = scene_innermost_call(scene, thread, time);
            if (inner && is_call_of(inner, name) && scene_is_in(inner, section))
                row.self++;
            const struct scene_span *outer = outermost_call_of(scene, name, thread, time);
            if (outer && scene_is_in(outer, section))
                row.total++;
        }
    }
    return row;
}

static void check_row(const struct scene *scene, const char *section, const char *name)
{
    struct operator_time expected = count_row(scene, section, name);
    const struct operator_time *row = timing_rows_cpu(&scene->timing, section, name);
    if (expected.count == 0) {
        assert_null(row);
        return;
    }
    assert_non_null(row);
    assert_int_equal(row->count, expected.count);
    assert_int_equal(row->self, expected.self);
    assert_int_equal(row->total, expected.total);
}

static void check_section(const struct scene *scene, const char *section)
{
    check_row(scene, section, ALL_STEPS);
    for (const char *const *name = scene_phase_names; *name; name++)
        check_row(scene, section, *name);
    for (const char *const *name = scene_operator_names; *name; name++)
        check_row(scene, section, *name);
}

static void check_sections(struct scene *scene)
{
    check_section(scene, SCENE_ALL);
    for (const char *const *section = scene_section_names; *section; section++)
        check_section(scene, *section);
}

static void self_time_goes_to_the_last_start_and_a_total_counts_an_instant_once(void **state)
{
    (void)state;
    scene_check_random(check_sections);
}

static void a_recursive_call_counts_once_in_the_total(void **state)
{
    (void)state;
    const struct scene_span spans[] = {
        {.kind = SCENE_OPERATOR, .start = 10, .end = 50, .name = "aten::add"},
        {.kind = SCENE_OPERATOR, .start = 15, .end = 45, .name = "aten::mm"},
        {.kind = SCENE_OPERATOR, .start = 20, .end = 23, .name = "aten::add"},
    };
    struct scene scene;
    scene_make(&scene, spans, COUNT_OF(spans), WINDOW_WHOLE);
    const struct operator_time *add = timing_rows_cpu(&scene.timing, SCENE_ALL, "aten::add");
    assert_non_null(add);
    assert_int_equal(add->count, 2);
    assert_int_equal(add->self, 40 - 30 + 3);
    assert_int_equal(add->total, 40);
    scene_free(&scene);
}

static void frames_and_launches_leave_their_time_to_the_operator_around_them(void **state)
{
    (void)state;
    const struct scene_span spans[] = {
        {.kind = SCENE_OPERATOR, .start = 10, .end = 50, .name = "aten::mm"},
        {.kind = SCENE_FRAME, .start = 15, .end = 20, .name = "hooks.py(3): log"},
        {.kind = SCENE_LAUNCH, .start = 30, .end = 40, .name = "cudaLaunchKernel", .correlation = 1},
    };
    struct scene scene;
    scene_make(&scene, spans, COUNT_OF(spans), WINDOW_WHOLE);
    /* One row in its section, and one in the whole run. */
    assert_int_equal(scene.timing.operators.count, 2);
    assert_int_equal(scene.timing.operators.items[0].self, 40);
    scene_free(&scene);
}

/* First calls with new shapes */

static bool is_call_with(const struct scene_span *span, const char *name, const char *shapes)
{
    return span->shapes && strcmp(span->name, name) == 0 && strcmp(span->shapes, shapes) == 0;
}

static bool starts_inside_its_like(const struct scene *scene, const struct scene_span *span)
{
    for (const struct scene_span *outer = scene->spans.items; outer < span; outer++)
        if (outer->thread == span->thread && strcmp(outer->name, span->name) == 0 && outer->end > span->start)
            return true;
    return false;
}

static void count_calls_with(const struct scene *scene, const char *name, const char *shapes,
                             struct shape_time *row)
{
    const struct scene_span *first = NULL;
    bool in_window = false;
    ARRAY_EACH (span, scene->spans) {
        if (!is_call_with(span, name, shapes) || starts_inside_its_like(scene, span))
            continue;
        if (!first)
            first = span;
        if (!scene_counts(scene, span))
            continue;
        in_window = true;
        if (span == first) {
            row->first_calls++;
            row->first += scene_length(scene, span);
        } else {
            row->steady_calls++;
            row->steady += scene_length(scene, span);
        }
    }
    if (in_window)
        row->shapes++;
}

static void check_operator(const struct scene *scene, const char *name)
{
    struct shape_time expected = {0};
    for (const char *const *shapes = scene_shapes; *shapes; shapes++)
        count_calls_with(scene, name, *shapes, &expected);

    const struct shape_time *row = timing_rows_shapes(&scene->timing, name);
    if (expected.shapes == 0) {
        assert_null(row);
        return;
    }
    assert_non_null(row);
    assert_int_equal(row->shapes, expected.shapes);
    assert_int_equal(row->first_calls, expected.first_calls);
    assert_int_equal(row->first, expected.first);
    assert_int_equal(row->steady_calls, expected.steady_calls);
    assert_int_equal(row->steady, expected.steady);
}

static void check_operators(struct scene *scene)
{
    for (const char *const *name = scene_operator_names; *name; name++)
        check_operator(scene, *name);
}

static void a_call_is_first_only_if_its_shapes_are_new_to_the_whole_trace(void **state)
{
    (void)state;
    scene_check_random(check_operators);
}

static void an_annotation_with_shapes_gets_no_row(void **state)
{
    (void)state;
    const struct scene_span span = {
        .kind = SCENE_PHASE, .start = 1, .end = 5, .name = "load", .shapes = "[[4]]"};
    struct scene scene;
    scene_make(&scene, &span, 1, WINDOW_WHOLE);
    assert_true(scene.trace.has.shapes);
    assert_int_equal(scene.timing.shapes.count, 0);
    scene_free(&scene);
}

/* Time on the GPU */

#define NO_OPERATOR "(outside any operator)"
#define NO_LAUNCH "(launched before the trace)"

/* Gives the name of the row that a kernel's time belongs to. */
typedef const char *row_namer(const struct scene *scene, const struct scene_span *kernel);

static const char *launcher_name(const struct scene *scene, const struct scene_span *kernel)
{
    const struct scene_span *launch = kernel->launch;
    if (!launch)
        return NO_LAUNCH;
    const char *name = NO_OPERATOR;
    for (const struct scene_span *span = scene->spans.items; span < launch; span++) {
        if (span->kind == SCENE_OPERATOR && span->thread == launch->thread &&
            scene_covers(span, launch->start))
            name = span->name;
    }
    return name;
}

static const char *own_name(const struct scene *scene, const struct scene_span *kernel)
{
    (void)scene;
    return kernel->name;
}

static void check_gpu_row(const struct scene *scene, const struct timing *timing, row_namer *name_of,
                          const char *section, const char *name)
{
    int64_t count = 0;
    int64_t time = 0;
    ARRAY_EACH (span, scene->spans) {
        if (span->kind != SCENE_KERNEL || !scene_is_in(span, section) || !scene_counts(scene, span))
            continue;
        if (strcmp(name_of(scene, span), name) == 0) {
            count++;
            time += scene_length(scene, span);
        }
    }
    const struct operator_time *row = timing_rows_gpu(timing, section, name);
    if (count == 0) {
        assert_null(row);
        return;
    }
    assert_non_null(row);
    assert_int_equal(row->count, count);
    assert_int_equal(row->self, time);
    assert_int_equal(row->total, time);
}

static void check_gpu_section(const struct scene *scene, const struct timing *timing, row_namer *name_of,
                              const char *section)
{
    check_gpu_row(scene, timing, name_of, section, NO_OPERATOR);
    check_gpu_row(scene, timing, name_of, section, NO_LAUNCH);
    for (const char *const *name = scene_operator_names; *name; name++)
        check_gpu_row(scene, timing, name_of, section, *name);
    for (const char *const *name = scene_kernel_names; *name; name++)
        check_gpu_row(scene, timing, name_of, section, *name);
}

static void check_gpu_sections(const struct scene *scene, const struct timing *timing, row_namer *name_of)
{
    check_gpu_section(scene, timing, name_of, SCENE_ALL);
    for (const char *const *section = scene_section_names; *section; section++)
        check_gpu_section(scene, timing, name_of, *section);
}

static void check_by_operator(struct scene *scene)
{
    check_gpu_sections(scene, &scene->timing, launcher_name);
}

static void work_goes_to_the_operator_and_the_section_that_launched_it(void **state)
{
    (void)state;
    scene_check_random(check_by_operator);
}

static void check_by_kernel(struct scene *scene)
{
    struct timing timing;
    scene_time_by_kernel(&scene->trace, scene->window, &timing);
    check_gpu_sections(scene, &timing, own_name);
    timing_free(&timing);
}

static void work_by_its_own_name_stays_in_the_section_that_launched_it(void **state)
{
    (void)state;
    scene_check_random(check_by_kernel);
}

/* Whether a kernel finds its launch, which comes `delay` after the kernel's start and after `between` others.
 */
static bool finds_late_launch(int64_t delay, int64_t between)
{
    enum { START = 10, LATE = 1 };
    ARRAY(struct scene_span) spans = {0};
    *ARRAY_PUSH(spans) = (struct scene_span){
        .kind = SCENE_KERNEL, .start = START, .end = START + 1, .name = "gemm", .correlation = LATE};

    struct scene_span launch = {.kind = SCENE_LAUNCH, .start = START + 1, .name = "cudaLaunchKernel"};
    launch.end = launch.start;
    for (int64_t i = 1; i <= between; i++) {
        launch.correlation = LATE + i;
        *ARRAY_PUSH(spans) = launch;
    }
    launch.start = START + delay;
    launch.end = launch.start;
    launch.correlation = LATE;
    *ARRAY_PUSH(spans) = launch;

    struct trace trace;
    struct timing timing;
    scene_load(&trace, spans.items, spans.count);
    scene_time_by_operator(&trace, WINDOW_WHOLE, &timing);
    bool found = timing_rows_gpu(&timing, SCENE_ALL, NO_OPERATOR) != NULL;
    bool given_up = timing_rows_gpu(&timing, SCENE_ALL, NO_LAUNCH) != NULL;
    assert_true(found != given_up);

    timing_free(&timing);
    trace_free(&trace);
    free(spans.items);
    return found;
}

static void work_waits_less_than_a_second_for_its_launch(void **state)
{
    (void)state;
    assert_true(finds_late_launch(SECOND - 1, 0));
    assert_false(finds_late_launch(SECOND, 0));
}

static void work_waits_for_fewer_than_8192_other_launches(void **state)
{
    (void)state;
    assert_true(finds_late_launch(100, 8191));
    assert_false(finds_late_launch(100, 8192));
}

/* Traces of several cycles */

static int64_t wall_time(struct trace *trace, struct window window)
{
    struct timing timing;
    scene_time_by_operator(trace, window, &timing);
    const struct total_time *cold = timing_rows_total(&timing, SCENE_ALL, STATE_COLD);
    const struct total_time *warm = timing_rows_total(&timing, SCENE_ALL, STATE_WARM);
    int64_t wall = cold ? cold->wall : 0;
    if (warm)
        wall += warm->wall;
    timing_free(&timing);
    return wall;
}

static void check_window(struct recording *recording, struct window window)
{
    int64_t instants = 0;
    ARRAY_EACH (step, recording->steps)
        for (int64_t time = step->start; time < step->end; time++)
            if (window.from <= time && time <= window.to)
                instants++;
    assert_int_equal(wall_time(&recording->trace, window), instants);
}

static void check_wall_time(struct recording *recording)
{
    check_window(recording, WINDOW_WHOLE);
    check_window(recording, recording_random_window(recording));
}

static void the_wall_time_leaves_out_the_gaps_between_cycles(void **state)
{
    recording_check_random(check_wall_time);
}

UNIT_SUITE(from_trace)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(self_time_goes_to_the_last_start_and_a_total_counts_an_instant_once),
        cmocka_unit_test(a_recursive_call_counts_once_in_the_total),
        cmocka_unit_test(frames_and_launches_leave_their_time_to_the_operator_around_them),
        SCENE_TEST(a_call_is_first_only_if_its_shapes_are_new_to_the_whole_trace),
        cmocka_unit_test(an_annotation_with_shapes_gets_no_row),
        SCENE_TEST(work_goes_to_the_operator_and_the_section_that_launched_it),
        SCENE_TEST(work_by_its_own_name_stays_in_the_section_that_launched_it),
        cmocka_unit_test(work_waits_less_than_a_second_for_its_launch),
        cmocka_unit_test(work_waits_for_fewer_than_8192_other_launches),
        RECORDING_TEST(the_wall_time_leaves_out_the_gaps_between_cycles),
    };
    return cmocka_run_group_tests_name("from_trace", tests, NULL, NULL);
}
