#include "unit/suite.h"
#include "unit/time/scene.h"
#include "unit/time/timing_rows.h"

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

UNIT_SUITE(shape_times)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_call_is_first_only_if_its_shapes_are_new_to_the_whole_trace),
        cmocka_unit_test(an_annotation_with_shapes_gets_no_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
