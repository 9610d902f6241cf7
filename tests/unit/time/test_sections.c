#include "unit/suite.h"
#include "unit/time/scene.h"
#include "unit/time/timing_rows.h"

/* The totals of each section */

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

/* The wall time of each phase */

static int64_t count_share(const struct scene *scene, const char *phase, enum timing_state state)
{
    int64_t share = 0;
    for (int64_t time = scene->from; time < scene->to; time++) {
        const struct scene_span *owner = scene_wall_owner(scene, time);
        const char *owner_name = owner ? owner->section : PHASE_UNACCOUNTED;
        if (strcmp(owner_name, phase) == 0 && scene_state_at(scene, time) == state)
            share++;
    }
    return share;
}

static int64_t count_calls(const struct scene *scene, const char *phase, enum timing_state state)
{
    int64_t calls = 0;
    ARRAY_EACH (span, scene->spans) {
        if (span->outermost && strcmp(span->name, phase) == 0 && span->state == state &&
            scene_counts(scene, span))
            calls++;
    }
    return calls;
}

static void check_phase(const struct scene *scene, const char *phase, enum timing_state state)
{
    int64_t share = count_share(scene, phase, state);
    int64_t calls = count_calls(scene, phase, state);
    const struct phase_time *row = timing_rows_phase(&scene->timing, phase, state);
    if (!scene_has_state(scene, state) || (share == 0 && calls == 0)) {
        assert_null(row);
        return;
    }
    assert_non_null(row);
    assert_int_equal(row->total, share);
    assert_int_equal(row->record, UNKNOWN);

    bool is_span = phase[0] != '(';
    assert_int_equal(row->count, is_span ? calls : UNKNOWN);
    assert_float_equal(row->share * (double)scene_wall_time(scene, state), (double)share, 1e-4);
}

static void check_phases(struct scene *scene)
{
    for (const char *const *phase = scene_section_names; *phase; phase++) {
        check_phase(scene, *phase, STATE_COLD);
        check_phase(scene, *phase, STATE_WARM);
    }
    check_phase(scene, PHASE_UNACCOUNTED, STATE_COLD);
    check_phase(scene, PHASE_UNACCOUNTED, STATE_WARM);
}

static void each_instant_goes_to_the_strongest_phase(void **state)
{
    (void)state;
    scene_check_random(check_phases);
}

static void assert_phase_time(const struct scene *scene, const char *phase, enum timing_state state,
                              int64_t time)
{
    const struct phase_time *row = timing_rows_phase(&scene->timing, phase, state);
    assert_non_null(row);
    assert_int_equal(row->total, time);
}

static void the_main_thread_wins_then_other_threads_then_backward(void **state)
{
    (void)state;
    const struct scene_span spans[] = {
        {.kind = SCENE_OPERATOR, .thread = 0, .start = 10, .end = 100, .name = "aten::mm"},
        {.kind = SCENE_OPERATOR, .thread = 1, .start = 20, .end = 80, .name = SCENE_BACKWARD_OPERATOR},
        {.kind = SCENE_PHASE, .thread = 2, .start = 30, .end = 45, .name = "load"},
        {.kind = SCENE_PHASE, .thread = 0, .start = 40, .end = 43, .name = "train"},
        {.kind = SCENE_OPERATOR, .thread = 0, .start = 107, .end = 108, .name = "aten::add"},
    };
    struct scene scene;
    scene_make(&scene, spans, COUNT_OF(spans), WINDOW_WHOLE);
    assert_phase_time(&scene, "train", STATE_WARM, 3);
    assert_phase_time(&scene, "load", STATE_WARM, 15 - 3);
    assert_phase_time(&scene, SCENE_BACKWARD, STATE_WARM, 60 - 15);
    assert_phase_time(&scene, SCENE_FORWARD, STATE_WARM, 90 - 60 + 1);
    assert_phase_time(&scene, PHASE_UNACCOUNTED, STATE_WARM, 7);
    scene_free(&scene);
}

static void a_phase_across_the_end_of_step_0_is_cold_and_then_warm(void **state)
{
    (void)state;
    const struct scene_span spans[] = {
        {.kind = SCENE_STEP, .start = 10, .end = 20, .name = "ProfilerStep#0"},
        {.kind = SCENE_PHASE, .start = 17, .end = 25, .name = "train"},
    };
    struct scene scene;
    scene_make(&scene, spans, COUNT_OF(spans), WINDOW_WHOLE);
    assert_phase_time(&scene, "train", STATE_COLD, 3);
    assert_phase_time(&scene, "train", STATE_WARM, 5);
    scene_free(&scene);
}

static void without_steps_only_the_first_of_several_calls_is_cold(void **state)
{
    (void)state;
    const struct scene_span spans[] = {
        {.kind = SCENE_PHASE, .start = 10, .end = 12, .name = "load"},
        {.kind = SCENE_PHASE, .start = 12, .end = 32, .name = "train"},
        {.kind = SCENE_PHASE, .start = 32, .end = 37, .name = "train"},
    };
    struct scene scene;
    scene_make(&scene, spans, COUNT_OF(spans), WINDOW_WHOLE);
    assert_phase_time(&scene, "load", STATE_WARM, 2);
    assert_phase_time(&scene, "train", STATE_COLD, 20);
    assert_phase_time(&scene, "train", STATE_WARM, 5);
    scene_free(&scene);
}

UNIT_SUITE(sections)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_whole_run_sums_threads_and_counts_overlapping_gpu_work_once),
        SCENE_TEST(a_section_has_the_union_of_its_spans_and_of_the_work_that_it_launched),
        cmocka_unit_test(a_window_beside_the_work_gives_one_warm_total_of_nothing),
        SCENE_TEST(each_instant_goes_to_the_strongest_phase),
        cmocka_unit_test(the_main_thread_wins_then_other_threads_then_backward),
        cmocka_unit_test(a_phase_across_the_end_of_step_0_is_cold_and_then_warm),
        cmocka_unit_test(without_steps_only_the_first_of_several_calls_is_cold),
    };
    return cmocka_run_group_tests_name("sections", tests, NULL, NULL);
}
