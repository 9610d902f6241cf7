#include "time/launches.h"

#include "base/units.h"
#include "unit/suite.h"
#include "unit/time/gpu_scene.h"

/* The table of recent launches */

static void a_launch_comes_back_as_it_was_last_added(void **state)
{
    (void)state;
    enum { HIGHEST_ROW = INT32_MAX - 1 };
    struct launches launches = {0};
    launches_add(&launches, 7, (struct launch){.row = 1, .early = true});
    launches_add(&launches, 7, (struct launch){.row = 0, .early = false});
    launches_add(&launches, -3, (struct launch){.row = HIGHEST_ROW, .early = true});

    struct launch launch = {0};
    assert_true(launches_find(&launches, -3, &launch));
    assert_int_equal(launch.row, HIGHEST_ROW);
    assert_true(launch.early);
    assert_true(launches_find(&launches, 7, &launch));
    assert_int_equal(launch.row, 0);
    assert_false(launch.early);
    assert_false(launches_find(&launches, 8, &launch));
    launches_free(&launches);
}

static void recent_launches_are_kept_and_those_twice_as_old_are_not(void **state)
{
    (void)state;
    enum { KEPT = 65536 };
    struct launches launches = {0};
    struct launch launch = {0};
    for (int64_t newest = 0; newest < 3 * KEPT; newest++) {
        launches_add(&launches, newest, launch);
        if (newest >= KEPT)
            assert_true(launches_find(&launches, newest - KEPT, &launch));
        assert_false(launches_find(&launches, newest - 2 * KEPT, &launch));
    }
    launches_free(&launches);
}

/* The work that a span launched, against brute force */

static bool has_kernel(const struct scene *scene, const struct scene_span *launch)
{
    ARRAY_EACH (span, scene->spans)
        if (span->kind == SCENE_KERNEL && span->launch == launch)
            return true;
    return false;
}

static struct launch_counts count_launches(const struct scene *scene)
{
    struct launch_counts counts = {0};
    ARRAY_EACH (span, scene->spans) {
        if (strcmp(span->name, "cudaLaunchKernel") != 0 || span->correlation == 0)
            continue;
        if (span->start < scene->window.from || span->start > scene->window.to)
            continue;
        counts.all++;
        if (!has_kernel(scene, span))
            counts.without_work++;
    }
    return counts;
}

/* Every span's range is a launcher, so that they nest, cross and tie. */
static void check_launchers(struct scene *scene)
{
    struct launcher *all = alloc_zeroed(scene->spans.count, sizeof *all);
    launcher_list launchers = {0};
    for (size_t i = 0; i < scene->spans.count; i++) {
        const struct scene_span *span = &scene->spans.items[scene->spans.count - 1 - i];
        all[i].range = (struct time_range){.from = span->start, .to = span->end};
        *ARRAY_PUSH(launchers) = &all[i];
    }
    struct launch_counts counts = launches_measure_work(&scene->trace, scene->window, &launchers);
    struct launch_counts expected_counts = count_launches(scene);
    assert_int_equal(counts.all, expected_counts.all);
    assert_int_equal(counts.without_work, expected_counts.without_work);

    for (size_t i = 0; i < scene->spans.count; i++) {
        struct gpu_work expected = gpu_scene_launched_in(scene, all[i].range.from, all[i].range.to);
        assert_int_equal(all[i].work.length, expected.busy);
        assert_int_equal(all[i].work.until, expected.end);
    }
    free(launchers.items);
    free(all);
}

static void each_span_has_the_work_that_was_launched_in_it(void **state)
{
    (void)state;
    scene_check_random(check_launchers);
}

static void it_does_when_the_host_runs_ahead_or_the_gpus_clock_lags(void **state)
{
    (void)state;
    gpu_scene_check_random(check_launchers);
}

/* Single cases */

typedef ARRAY(struct scene_span) span_list;

/* It lasts one nanosecond. */
static void add_span(span_list *spans, enum scene_kind kind, const char *name, int64_t start,
                     int64_t correlation)
{
    *ARRAY_PUSH(*spans) = (struct scene_span){
        .kind = kind,
        .name = name,
        .start = start,
        .end = start + 1,
        .correlation = correlation,
    };
}

/* Frees the spans. */
static struct launch_counts measure(span_list *spans, struct launcher *launcher)
{
    struct trace trace;
    scene_load(&trace, spans->items, spans->count);
    launcher_list launchers = {.items = &launcher, .count = 1};
    struct launch_counts counts = launches_measure_work(&trace, WINDOW_WHOLE, &launchers);
    trace_free(&trace);
    free(spans->items);
    return counts;
}

static void a_call_into_the_driver_within_the_runtimes_is_one_launch(void **state)
{
    (void)state;
    span_list spans = {0};
    add_span(&spans, SCENE_LAUNCH, "cudaLaunchKernel", 10, 1);
    add_span(&spans, SCENE_LAUNCH, "cuLaunchKernel", 10, 1);
    add_span(&spans, SCENE_KERNEL, "gemm", 20, 1);
    struct launcher launcher = {.range = {.from = 10, .to = 11}};
    struct launch_counts counts = measure(&spans, &launcher);
    assert_int_equal(counts.all, 1);
    assert_int_equal(counts.without_work, 0);
    assert_int_equal(launcher.work.length, 1);
}

static void it_is_with_another_threads_launch_between_the_two(void **state)
{
    (void)state;
    span_list spans = {0};
    add_span(&spans, SCENE_LAUNCH, "cudaLaunchKernel", 10, 1);
    ARRAY_LAST(spans).end = 15;
    add_span(&spans, SCENE_LAUNCH, "cudaLaunchKernel", 11, 2);
    ARRAY_LAST(spans).thread = 1;
    add_span(&spans, SCENE_LAUNCH, "cuLaunchKernel", 13, 1);
    add_span(&spans, SCENE_KERNEL, "gemm", 20, 1);
    add_span(&spans, SCENE_KERNEL, "gemm", 30, 2);
    struct launcher launcher = {.range = {.from = 10, .to = 11}};
    struct launch_counts counts = measure(&spans, &launcher);
    assert_int_equal(counts.all, 2);
    assert_int_equal(counts.without_work, 0);
    assert_int_equal(launcher.work.length, 1);
    assert_int_equal(launcher.work.until, 21);
}

static void a_copy_brings_its_work_but_need_not_have_any(void **state)
{
    (void)state;
    span_list spans = {0};
    add_span(&spans, SCENE_LAUNCH, "cudaMemcpyAsync", 10, 1);
    add_span(&spans, SCENE_LAUNCH, "cudaMemcpyAsync", 12, 2);
    add_span(&spans, SCENE_LAUNCH, "cudaLaunchHostFunc", 14, 3);
    add_span(&spans, SCENE_KERNEL, "copy", 50, 1);
    struct launcher launcher = {.range = {.from = 10, .to = 20}};
    struct launch_counts counts = measure(&spans, &launcher);
    assert_int_equal(counts.all, 0);
    assert_int_equal(counts.without_work, 0);
    assert_int_equal(launcher.work.until, 51);
}

static void a_run_of_more_launches_than_are_remembered_loses_no_work(void **state)
{
    (void)state;
    enum { LAUNCHES = 2 * LAUNCHES_REMEMBERED + 1000, QUEUED = 1000 };
    span_list spans = {0};
    for (int64_t i = 1; i <= LAUNCHES; i++) {
        add_span(&spans, SCENE_LAUNCH, "cudaLaunchKernel", i, i);
        add_span(&spans, SCENE_KERNEL, "gemm", i + QUEUED, i);
    }
    struct launcher last_ten = {.range = {.from = LAUNCHES - 9, .to = LAUNCHES + 1}};
    struct launch_counts counts = measure(&spans, &last_ten);
    assert_int_equal(counts.all, LAUNCHES);
    assert_int_equal(counts.without_work, 0);
    assert_int_equal(last_ten.work.length, 10);
}

/* Each launch is found by looking ahead, and there are more than one look may take in. */
static void a_gpu_clock_that_lags_throughout_a_long_run_loses_no_work(void **state)
{
    (void)state;
    enum { LAUNCHES = 20000, PERIOD = 10, LAG = 25 };
    span_list spans = {0};
    for (int64_t i = 1; i <= LAUNCHES; i++) {
        add_span(&spans, SCENE_LAUNCH, "cudaLaunchKernel", i * PERIOD + LAG, i);
        add_span(&spans, SCENE_KERNEL, "gemm", i * PERIOD, i);
    }
    struct launcher all = {.range = {.from = 0, .to = SECOND}};
    struct launch_counts counts = measure(&spans, &all);
    assert_int_equal(counts.all, LAUNCHES);
    assert_int_equal(counts.without_work, 0);
    assert_int_equal(all.work.length, LAUNCHES);
}

UNIT_SUITE(launches)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_comes_back_as_it_was_last_added),
        cmocka_unit_test(recent_launches_are_kept_and_those_twice_as_old_are_not),
        SCENE_TEST(each_span_has_the_work_that_was_launched_in_it),
        GPU_SCENE_TEST(it_does_when_the_host_runs_ahead_or_the_gpus_clock_lags),
        cmocka_unit_test(a_call_into_the_driver_within_the_runtimes_is_one_launch),
        cmocka_unit_test(it_is_with_another_threads_launch_between_the_two),
        cmocka_unit_test(a_copy_brings_its_work_but_need_not_have_any),
        cmocka_unit_test(a_run_of_more_launches_than_are_remembered_loses_no_work),
        cmocka_unit_test(a_gpu_clock_that_lags_throughout_a_long_run_loses_no_work),
    };
    return cmocka_run_group_tests_name("launches", tests, NULL, NULL);
}
