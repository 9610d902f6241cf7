#include "formats/logs/entry.h"

#include "unit/suite.h"

static struct vulkan_block start_block(const char *prefix)
{
    struct vulkan_block block = {0};
    vulkan_block_start(&block, slice_of(prefix));
    return block;
}

static void assert_row(const char *prefix, const char *line, const char *name, int64_t count, int64_t total)
{
    struct vulkan_block block = start_block(prefix);
    assert_null(vulkan_block_add_line(&block, slice_of(line)));
    assert_int_equal(block.entry.format, LOG_VULKAN);
    assert_int_equal(block.entry.rows.count, 1);
    const struct log_row *row = &block.entry.rows.items[0];
    assert_string_equal(names_text(&block.entry.names, row->name), name);
    assert_int_equal(row->count, count);
    assert_int_equal(row->total, total);
    vulkan_block_free(&block);
}

static void a_total_is_the_count_times_the_mean_rounded_once(void **state)
{
    assert_row("", "ADD: 12 x 31.5 us", "ADD", 12, 378000);
    assert_row("", "ADD:   2   x  1.25 ms (3 GFLOPS/s)", "ADD", 2, 2500000);
    assert_row("", "ADD: 1000 x 0.0004 us", "ADD", 1000, 400);
    assert_row("", "ADD: 1 x 0.0005 us", "ADD", 1, 1);
}

static void a_written_total_wins_over_the_product(void **state)
{
    assert_row("", "ADD: 3 x 1.3 us = 4 us", "ADD", 3, 4000);
    assert_row("", "ADD: 3 x 333 us = 1 ms (5 GFLOPS/s)", "ADD", 3, 1000000);
}

static void a_name_runs_to_the_last_colon_and_is_repaired(void **state)
{
    assert_row("", "MUL_MAT f16: m=4 : 1 x 1 us", "MUL_MAT f16: m=4", 1, 1000);
    assert_row("", "A\xff: 1 x 1 us", "A\xef\xbf\xbd", 1, 1000);
}

static void a_prefix_is_dropped_if_it_ends_like_that_of_the_heading(void **state)
{
    assert_row("[1.25] ", "[7.50] ADD: 1 x 1 us", "ADD", 1, 1000);
    assert_row("[1.25] ", "MUL_MAT: 1 x 1 us", "MUL_MAT", 1, 1000);
    assert_row("a prefix that is longer than the line ", "ADD: 1 x 1 us", "ADD", 1, 1000);

    struct vulkan_block block = start_block("[1.25] ");
    assert_true(vulkan_block_ends_at(&block, slice_of("[7.50] Total time: 5 us.")));
    assert_false(vulkan_block_ends_at(&block, slice_of("[7.50] ADD: 1 x 1 us")));
    vulkan_block_free(&block);
}

static void other_output_is_passed_over(void **state)
{
    static const char *const lines[] = {"",      "---",  "loading model: 80% done", "ADD:1 x 1 us",
                                        "ADD: ", "3 x 4"};
    struct vulkan_block block = start_block("");
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_null(vulkan_block_add_line(&block, slice_of(lines[i])));
    assert_int_equal(block.entry.rows.count, 0);
    vulkan_block_free(&block);
}

static void a_damaged_row_is_a_fault_and_adds_nothing(void **state)
{
    static const char *const lines[] = {
        "ADD: many x 1 us",       "ADD: -1 x 1 us",
        "ADD: 2147483648 x 1 us", "ADD: 1 x",
        "ADD: 1 x 1 s",           "ADD: 1 x -1 us",
        "ADD: 1 x 1 us =",        "ADD: 1 x 1 us = 1",
        "ADD: 1 x 1 us and more", "ADD: 2000000000 x 1000 ms", /* 63 years */
    };
    struct vulkan_block block = start_block("");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *fault = vulkan_block_add_line(&block, slice_of(lines[i]));
        assert_non_null(fault);
        assert_string_equal(fault, "a row should read NAME: COUNT x MEAN us");
    }
    assert_int_equal(block.entry.rows.count, 0);
    vulkan_block_free(&block);
}

UNIT_SUITE(vulkan_block)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_total_is_the_count_times_the_mean_rounded_once),
        cmocka_unit_test(a_written_total_wins_over_the_product),
        cmocka_unit_test(a_name_runs_to_the_last_colon_and_is_repaired),
        cmocka_unit_test(a_prefix_is_dropped_if_it_ends_like_that_of_the_heading),
        cmocka_unit_test(other_output_is_passed_over),
        cmocka_unit_test(a_damaged_row_is_a_fault_and_adds_nothing),
    };
    return cmocka_run_group_tests_name("vulkan_block", tests, NULL, NULL);
}
