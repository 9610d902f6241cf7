#include "base/units.h"
#include "unit/suite.h"
#include "unit/time/scene.h"
#include "unit/time/timing_rows.h"

#include <stdlib.h>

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

static void check_row(const struct scene *scene, const struct timing *timing, row_namer *name_of,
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

static void check_section(const struct scene *scene, const struct timing *timing, row_namer *name_of,
                          const char *section)
{
    check_row(scene, timing, name_of, section, NO_OPERATOR);
    check_row(scene, timing, name_of, section, NO_LAUNCH);
    for (const char *const *name = scene_operator_names; *name; name++)
        check_row(scene, timing, name_of, section, *name);
    for (const char *const *name = scene_kernel_names; *name; name++)
        check_row(scene, timing, name_of, section, *name);
}

static void check_sections(const struct scene *scene, const struct timing *timing, row_namer *name_of)
{
    check_section(scene, timing, name_of, SCENE_ALL);
    for (const char *const *section = scene_section_names; *section; section++)
        check_section(scene, timing, name_of, *section);
}

static void check_by_operator(struct scene *scene)
{
    check_sections(scene, &scene->timing, launcher_name);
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
    check_sections(scene, &timing, own_name);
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

UNIT_SUITE(gpu_time)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(work_goes_to_the_operator_and_the_section_that_launched_it),
        SCENE_TEST(work_by_its_own_name_stays_in_the_section_that_launched_it),
        cmocka_unit_test(work_waits_less_than_a_second_for_its_launch),
        cmocka_unit_test(work_waits_for_fewer_than_8192_other_launches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
