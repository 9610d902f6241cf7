#include "base/units.h"
#include "base/unknown.h"
#include "unit/jobs/staged.h"
#include "unit/suite.h"
#include "views/figures/plot.h"

static const struct window_request whole_run = {.from = UNKNOWN, .to = UNKNOWN, .step = UNKNOWN};

/* `expected` has a line for each axis: its title, and the entries of its legend or its rows. It frees
 * `staged`. */
static void expect_figure(struct staged *staged, enum plot_split split, const char *expected,
                          const char *expected_findings)
{
    ARRAY_EACH (run, staged->result.all)
        for (size_t i = 0; i < run->summary.devices.count; i++)
            *ARRAY_PUSH(run->curves.devices) = (struct curve){0};
    struct plot_options options = {.heading.window = &whole_run, .split = split};
    struct timeline figure = {0};
    finding_list findings = {0};
    struct error error;
    assert_true(plot_figure_compose(staged_arrange(staged), &options, &figure, &findings, &error));

    struct buffer actual = {0};
    ARRAY_EACH (panel, figure.panels) {
        buffer_add(&actual, panel->title);
        ARRAY_EACH (entry, panel->entries)
            buffer_printf(&actual, " | %s: %s", entry->label, entry->detail ? entry->detail : "a symbol");
        ARRAY_EACH (row, panel->rows)
            buffer_printf(&actual, " | %s, %s, %s", row->name, row->value, row->change);
        buffer_add(&actual, "\n");
    }
    assert_string_equal(buffer_text(&actual), expected);
    staged_expect_findings(&findings, expected_findings);
    buffer_free(&actual);
    timeline_free(&figure);
    staged_free(staged);
}

static void a_legend_sets_each_peak_against_the_first_runs(void **state)
{
    (void)state;
    struct staged staged = {0};
    staged_add_peak(&staged, "a", 0, 2 * GIB);
    staged_add_peak(&staged, "b", 1, 2 * GIB);
    staged_add_peak(&staged, "c", 2, GIB);
    staged_add_peak(&staged, "d", 3, 20 * GIB);
    expect_figure(&staged, SPLIT_NONE,
                  "CUDA | a: peak 2.00 GiB | b: peak 2.00 GiB (same) | c: peak 1.00 GiB (-1.00 GiB, -50.0%)"
                  " | d: peak 20.00 GiB (+18.00 GiB, 10×)\n",
                  "note: the peaks differ twentyfold or more\n");
}

static void a_minor_cpu_stays_one_strip_under_a_split(void **state)
{
    (void)state;
    struct staged staged = {0};
    staged_add_device(staged_add_peak(&staged, "a", 0, GIB), "cpu", KIB);
    staged_add_device(staged_add_peak(&staged, "b", 1, GIB), "cpu", 1);
    expect_figure(&staged, SPLIT_RUN, "CUDA: a | a: peak 1.00 GiB\nCUDA: b | b: peak 1.00 GiB (same)\nCPU\n",
                  "");
}

static void many_ranks_become_a_band_under_the_highest(void **state)
{
    (void)state;
    struct staged staged = {0};
    for (size_t i = 0; i < MANY_RUNS; i++)
        staged_add_peak(&staged, "low", i, GIB)->rank = (int64_t)i;
    staged_add_peak(&staged, "high", MANY_RUNS, 2 * GIB)->rank = MANY_RUNS;
    expect_figure(
        &staged, SPLIT_NONE,
        "CUDA | highest: high: peak 2.00 GiB | all 9 runs, lowest to highest: the lowest peak 1.00 GiB\n",
        "");
}

static void many_variants_get_a_row_each_and_a_failure_is_no_saving(void **state)
{
    (void)state;
    const char *const labels[] = {"a-rather-long-name-z", "a-rather-long-name-y", "a-rather-long-name-x",
                                  "a-rather-long-name-w", "a-rather-long-name-v", "a-rather-long-name-u",
                                  "a-rather-long-name-t", "a-rather-long-name-s", "a-rather-long-name-r"};
    struct staged staged = {0};
    staged_add_peak(&staged, labels[0], 0, 2 * GIB);
    staged_add_peak(&staged, labels[1], 1, GIB)->summary.devices.items[0].failures = 1;
    staged_add_peak(&staged, labels[2], 2, GIB)->complete = false;
    staged_add_peak(&staged, labels[3], 3, GIB);
    for (size_t i = 4; i < COUNT_OF(labels); i++)
        staged_add_peak(&staged, labels[i], i, 2 * GIB);
    expect_figure(
        &staged, SPLIT_NONE,
        "CUDA | out of memory: a symbol"
        " | z, 2.00 GiB,  | y, 1.00 GiB, out of memory | x, 1.00 GiB, incomplete | w, 1.00 GiB, -50.0%"
        " | v, 2.00 GiB, same | u, 2.00 GiB, same | t, 2.00 GiB, same | s, 2.00 GiB, same | r, 2.00 GiB, "
        "same\n",
        "");
}

static void a_page_draws_a_sweep_as_lines_in_order(void **state)
{
    struct staged staged = {0};
    for (size_t i = 0; i <= MANY_RUNS; i++) {
        struct run_result *run = staged_add_peak(&staged, "run", i, GIB);
        *ARRAY_PUSH(run->curves.devices) = (struct curve){0};
    }
    struct plot_options options = {.heading.window = &whole_run, .needs_axes = true};
    struct timeline figure = {0};
    finding_list findings = {0};
    struct error error;
    assert_true(plot_figure_compose(staged_arrange(&staged), &options, &figure, &findings, &error));
    const struct panel *panel = &figure.panels.items[0];
    assert_int_equal(panel->lines.count, MANY_RUNS + 1);
    for (size_t i = 0; i <= MANY_RUNS; i++) {
        assert_int_equal(panel->lines.items[i].role, LINE_LEVEL);
        assert_int_equal(panel->lines.items[i].pen.colour, palette_ramp(i, MANY_RUNS + 1));
    }
    findings_free(&findings);
    timeline_free(&figure);
    staged_free(&staged);
}

UNIT_SUITE(plot_figure)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_legend_sets_each_peak_against_the_first_runs),
        cmocka_unit_test(a_minor_cpu_stays_one_strip_under_a_split),
        cmocka_unit_test(many_ranks_become_a_band_under_the_highest),
        cmocka_unit_test(many_variants_get_a_row_each_and_a_failure_is_no_saving),
        cmocka_unit_test(a_page_draws_a_sweep_as_lines_in_order),
    };
    return cmocka_run_group_tests_name("plot_figure", tests, NULL, NULL);
}
