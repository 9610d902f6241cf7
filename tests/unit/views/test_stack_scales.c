#include "unit/suite.h"
#include "views/figures/stack_scales.h"

enum { MOST_RUNS = 3 };

/* A run that holds `base` from before the trace, and from halfway `rise` more. */
struct run_shape {
    int64_t base;
    int64_t rise;
    int64_t rest;  /* what its last layer adds then */
    double length; /* 0 stands for 100 */
    int64_t capacity;
    bool on_host;
    bool relative;
    bool ends_in_gap;
};

/* A list that ends with one without a rise. */
#define RUNS(...) ((const struct run_shape[]){__VA_ARGS__, {0}})

static struct layers layers_of(const struct run_shape *run)
{
    struct layers layers = {.count = 3, .to = run->length > 0 ? run->length : 100};
    *ARRAY_PUSH(layers.columns) = (struct layer_column){.level = run->base, .bytes = {run->base}};
    *ARRAY_PUSH(layers.columns) = (struct layer_column){.x = layers.to / 2,
                                                        .level = run->base + run->rise + run->rest,
                                                        .bytes = {run->base, run->rise, run->rest}};
    if (run->ends_in_gap)
        *ARRAY_PUSH(layers.columns) = (struct layer_column){.x = layers.to - 1, .is_gap = true};
    return layers;
}

/* `expected` has a line "BOTTOM..TOP over END" for each panel, with what was added to its remark. */
static void assert_scales(const struct run_shape *runs, const char *expected)
{
    struct timeline figure = {0};
    struct layers layers[MOST_RUNS];
    bool on_accelerator[MOST_RUNS] = {false};
    size_t count = 0;
    for (; runs[count].rise > 0; count++) {
        const struct run_shape *run = &runs[count];
        layers[count] = layers_of(run);
        on_accelerator[count] = !run->on_host;
        struct stack stack = {.layers = &layers[count], .offset = run->relative ? run->base : 0};
        stack.moment.y = run->base + run->rise + run->rest - stack.offset;
        *ARRAY_PUSH(figure.panels) = (struct panel){.remark = "", .capacity = run->capacity, .stack = stack};
    }
    stack_scales_set(&figure, on_accelerator);

    struct buffer actual = {0};
    ARRAY_EACH (panel, figure.panels)
        buffer_printf(&actual, "%d..%d over %g%s\n", (int)panel->bottom, (int)panel->top, panel->range.to,
                      panel->remark);
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    timeline_free(&figure);
    for (size_t i = 0; i < count; i++)
        layers_free(&layers[i]);
}

static void an_axis_holds_zero_every_edge_and_the_capacity(void **state)
{
    assert_scales(RUNS({.base = 100, .rise = 200}), "0..300 over 100\n");
    assert_scales(RUNS({.rise = 200, .rest = -250}), "-50..200 over 100\n");
    assert_scales(RUNS({.rise = 200, .capacity = 210}), "0..210 over 100\n");
}

static void a_base_of_over_a_third_is_cut_to_a_stump(void **state)
{
    assert_scales(RUNS({.base = 61, .rise = 120}), "51..181 over 100; the axis starts at 51 B\n");
    assert_scales(RUNS({.base = 800, .rise = 120, .ends_in_gap = true}),
                  "790..920 over 100; the axis starts at 790 B\n");
    assert_scales(RUNS({.base = 800, .rise = 120, .relative = true}), "0..120 over 100\n");
}

static void runs_of_a_like_size_share_both_axes(void **state)
{
    assert_scales(RUNS({.rise = 100, .length = 25}, {.rise = 400}), "0..400 over 100\n0..400 over 100\n");
}

static void a_run_under_a_quarter_of_the_largest_or_longest_has_its_own_axis(void **state)
{
    assert_scales(RUNS({.rise = 99}, {.rise = 400}, {.rise = 300, .length = 24}),
                  "0..99 over 100; on a scale of its own\n"
                  "0..400 over 100\n"
                  "0..400 over 24\n");
}

static void runs_on_distant_bases_share_only_the_height_of_a_byte(void **state)
{
    assert_scales(RUNS({.rise = 200}, {.base = 800, .rise = 120}),
                  "0..200 over 100\n"
                  "790..990 over 100; the axis starts at 790 B\n");
}

static void the_host_does_not_share_the_levels_of_accelerators(void **state)
{
    assert_scales(RUNS({.rise = 400}, {.rise = 20, .on_host = true}, {.rise = 30, .on_host = true}),
                  "0..400 over 100\n"
                  "0..30 over 100\n"
                  "0..30 over 100\n");
}

UNIT_SUITE(stack_scales)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_axis_holds_zero_every_edge_and_the_capacity),
        cmocka_unit_test(a_base_of_over_a_third_is_cut_to_a_stump),
        cmocka_unit_test(runs_of_a_like_size_share_both_axes),
        cmocka_unit_test(a_run_under_a_quarter_of_the_largest_or_longest_has_its_own_axis),
        cmocka_unit_test(runs_on_distant_bases_share_only_the_height_of_a_byte),
        cmocka_unit_test(the_host_does_not_share_the_levels_of_accelerators),
    };
    return cmocka_run_group_tests_name("stack_scales", tests, NULL, NULL);
}
