#include "base/unknown.h"
#include "unit/jobs/staged.h"
#include "unit/suite.h"
#include "views/figures/explain.h"

enum { LAYER_COUNT = 4 };

static const struct window_request whole_run = {.from = UNKNOWN, .to = UNKNOWN, .step = UNKNOWN};

/* Adds a run with two named layers, and nothing in the two around them. */
static void add_run(struct staged *staged, enum grouping by, const char *lower, const char *upper)
{
    struct run_explanation *explanation =
        &staged_add_peak(staged, lower, staged->result.all.count, 30)->explanation;
    *explanation = (struct run_explanation){
        .device_count = 1,
        .devices = alloc_zeroed(1, sizeof *explanation->devices),
        .holdings = alloc_zeroed(1, sizeof *explanation->holdings),
        .layers = alloc_zeroed(1, sizeof *explanation->layers),
        .layers_by = by,
    };
    explanation->devices[0] = (struct explanation){.found = true, .level = 30};
    explanation->layers[0] =
        (struct layers){.count = LAYER_COUNT, .names = {"older", lower, upper, "rest"}, .to = 1};
    *ARRAY_PUSH(explanation->layers[0].columns) = (struct layer_column){.level = 30, .bytes = {0, 10, 20, 0}};
}

static struct timeline compose(struct staged *staged)
{
    struct explain_figure_options options = {.heading.window = &whole_run};
    struct timeline figure = {0};
    struct error error;
    assert_true(explain_figure_compose(staged_arrange(staged), &options, &figure, &error));
    return figure;
}

static void an_owner_keeps_its_colour_wherever_it_lies_between_two_greys(void **state)
{
    struct staged staged = {0};
    add_run(&staged, BY_OP, "a", "b");
    add_run(&staged, BY_OP, "b", "a");
    struct timeline figure = compose(&staged);
    const uint32_t first[LAYER_COUNT] = {0xb8bec6, 0x0072b2, 0xd55e00, 0xdfe2e6};
    const uint32_t second[LAYER_COUNT] = {0xb8bec6, 0xd55e00, 0x0072b2, 0xdfe2e6};
    assert_memory_equal(figure.panels.items[0].stack.colours, first, sizeof first);
    assert_memory_equal(figure.panels.items[1].stack.colours, second, sizeof second);
    timeline_free(&figure);
    staged_free(&staged);
}

static void roles_have_their_own_colours_and_empty_layers_no_legend(void **state)
{
    struct staged staged = {0};
    add_run(&staged, BY_ROLE, "activations", "optimizer temporaries");
    struct timeline figure = compose(&staged);
    const legend *entries = &figure.panels.items[0].entries;
    assert_int_equal(entries->count, 2);
    assert_int_equal(entries->items[0].pen.colour, palette_role_colour(ROLE_ACTIVATIONS));
    assert_int_equal(entries->items[1].pen.colour, palette_role_colour(ROLE_OPTIMIZER_TEMPORARIES));
    timeline_free(&figure);
    staged_free(&staged);
}

UNIT_SUITE(explain_figure)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_owner_keeps_its_colour_wherever_it_lies_between_two_greys),
        cmocka_unit_test(roles_have_their_own_colours_and_empty_layers_no_legend),
    };
    return cmocka_run_group_tests_name("explain_figure", tests, NULL, NULL);
}
