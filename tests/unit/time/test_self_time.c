#include "unit/suite.h"
#include "unit/time/scene.h"
#include "unit/time/timing_rows.h"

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

UNIT_SUITE(self_time)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(self_time_goes_to_the_last_start_and_a_total_counts_an_instant_once),
        cmocka_unit_test(a_recursive_call_counts_once_in_the_total),
        cmocka_unit_test(frames_and_launches_leave_their_time_to_the_operator_around_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
