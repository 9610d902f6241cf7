#include "unit/suite.h"
#include "unit/time/scene.h"
#include "unit/time/timing_rows.h"

static int64_t count_cpu_time(const struct scene *scene, const char *section, enum timing_state state)
{
    int64_t cpu = 0;
    for (int64_t time = scene->from; time < scene->to; time++) {
        for (int thread = 0; thread < SCENE_THREADS; thread++) {
            const struct scene_span *call = scene_innermost_call(scene, thread, time);
            if (call && scene_is_in(call, section) && call->state == state)
                cpu++;
        }
    }
    return cpu;
}

static bool is_kernel(const struct scene_span *span)
{
    return span->kind == SCENE_KERNEL;
}

/* The instants at which any of the section's chosen spans runs. */
static int64_t count_covered(const struct scene *scene, const char *section, enum timing_state state,
                             bool (*is_chosen)(const struct scene_span *span))
{
    int64_t covered = 0;
    for (int64_t time = scene->from; time < scene->to; time++) {
        ARRAY_EACH (span, scene->spans) {
            if (scene_covers(span, time) && is_chosen(span) && scene_is_in(span, section) &&
                span->state == state) {
                covered++;
                break;
            }
        }
    }
    return covered;
}

/* An instant at which cold and warm work both run has the state of the work that started first. */
static int64_t count_busy_time(const struct scene *scene, enum timing_state state)
{
    int64_t busy = 0;
    for (int64_t time = scene->from; time < scene->to; time++) {
        ARRAY_EACH (span, scene->spans) {
            if (!is_kernel(span) || !scene_covers(span, time))
                continue;
            if (span->state == state)
                busy++;
            break;
        }
    }
    return busy;
}

static void check_whole_run(const struct scene *scene, enum timing_state state)
{
    const struct total_time *row = timing_rows_total(&scene->timing, SCENE_ALL, state);
    if (!scene_has_state(scene, state)) {
        assert_null(row);
        return;
    }
    assert_non_null(row);
    assert_int_equal(row->wall, scene_wall_time(scene, state));
    assert_int_equal(row->cpu, count_cpu_time(scene, SCENE_ALL, state));
    assert_int_equal(row->gpu_busy, scene->has_kernels ? count_busy_time(scene, state) : UNKNOWN);
    assert_int_equal(row->record, UNKNOWN);
    assert_int_equal(row->details, NAME_NONE);
}

static void check_whole_runs(struct scene *scene)
{
    check_whole_run(scene, STATE_COLD);
    check_whole_run(scene, STATE_WARM);
}

static void the_whole_run_sums_threads_and_counts_overlapping_gpu_work_once(void **state)
{
    (void)state;
    scene_check_random(check_whole_runs);
}

static void check_section(const struct scene *scene, const char *section, enum timing_state state)
{
    int64_t wall = count_covered(scene, section, state, scene_is_call);
    int64_t gpu_busy = count_covered(scene, section, state, is_kernel);
    const struct total_time *row = timing_rows_total(&scene->timing, section, state);
    if (!scene_has_state(scene, state) || (wall == 0 && gpu_busy == 0)) {
        assert_null(row);
        return;
    }
    assert_non_null(row);
    assert_int_equal(row->wall, wall);
    assert_int_equal(row->cpu, count_cpu_time(scene, section, state));
    assert_int_equal(row->gpu_busy, scene->has_kernels ? gpu_busy : UNKNOWN);
}

static void check_sections(struct scene *scene)
{
    for (const char *const *section = scene_section_names; *section; section++) {
        check_section(scene, *section, STATE_COLD);
        check_section(scene, *section, STATE_WARM);
    }
}

static void a_section_has_the_union_of_its_spans_and_of_the_work_that_it_launched(void **state)
{
    (void)state;
    scene_check_random(check_sections);
}

static void a_window_beside_the_work_gives_one_warm_total_of_nothing(void **state)
{
    (void)state;
    const struct scene_span span = {.kind = SCENE_OPERATOR, .start = 10, .end = 20, .name = "aten::mm"};
    struct scene scene;
    scene_make(&scene, &span, 1, (struct window){.from = 30, .to = 40});
    assert_int_equal(scene.timing.totals.count, 1);
    assert_int_equal(scene.timing.totals.items[0].state, STATE_WARM);
    assert_int_equal(scene.timing.totals.items[0].wall, 0);
    assert_int_equal(scene.timing.phases.count, 0);
    assert_int_equal(scene.timing.operators.count, 0);
    scene_free(&scene);
}

UNIT_SUITE(section_times)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_whole_run_sums_threads_and_counts_overlapping_gpu_work_once),
        SCENE_TEST(a_section_has_the_union_of_its_spans_and_of_the_work_that_it_launched),
        cmocka_unit_test(a_window_beside_the_work_gives_one_warm_total_of_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
