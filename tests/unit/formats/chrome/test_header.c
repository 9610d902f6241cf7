/* What the header of a Chrome trace says of its job, and an export's mark of its cycles. */
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <stdlib.h>

/* The caller frees the trace. */
static struct trace load_with(const char *members)
{
    char *text = alloc_printf(FILE_WITH("%s,", ON_GPU(1, 8, 8) ON_CPU(1, 8, 8) ON_CPU(6, 8, 16)), members);
    struct trace trace = spelled_load(text);
    free(text);
    return trace;
}

static void the_header_gives_the_size_of_the_job_the_clock_and_the_product(void **state)
{
    struct trace trace = load_with(
        "'distributedInfo': {'rank': 3, 'world_size': 8}, 'baseTimeNanoseconds': 1700000000000000001,"
        "'deviceProperties': [{'id': 1, 'name': 'T4', 'totalGlobalMem': 1}, {'id': 0, 'name': 'H100', "
        "'totalGlobalMem': 2}]");
    assert_int_equal(trace.world_size, 8);
    assert_int_equal(trace.clock_base, INT64_C(1700000000000000001));
    assert_int_equal(trace.memory.start, MICROSECOND);
    assert_string_equal(trace.devices.items[0].product, "H100");
    assert_string_equal(trace.devices.items[1].product, "");
    trace_free(&trace);
}

static void figures_that_are_absent_or_absurd_stay_unknown(void **state)
{
    struct trace trace = load_with(
        "'distributedInfo': {'rank': 3, 'world_size': null}, 'baseTimeNanoseconds': 4000000000000000001,"
        "'deviceProperties': [{'id': 0, 'totalGlobalMem': 2}]");
    assert_int_equal(trace.rank, 3);
    assert_int_equal(trace.world_size, UNKNOWN);
    assert_int_equal(trace.clock_base, 0);
    assert_null(trace.host);
    assert_string_equal(trace.devices.items[0].product, "");
    trace_free(&trace);
}

static void a_long_product_is_cut_between_characters(void **state)
{
    char *members =
        alloc_printf("'deviceProperties': [{'id': 0, 'totalGlobalMem': 2, 'name': '%0*d\xc3\xa9'}]",
                     DEVICE_PRODUCT_SIZE - 2, 0);
    struct trace trace = load_with(members);
    assert_int_equal(strlen(trace.devices.items[0].product), DEVICE_PRODUCT_SIZE - 2);
    trace_free(&trace);
    free(members);
}

static struct trace load_with_second_cycle(const char *second)
{
    char *members = alloc_printf("'tracepeak': {'schema': 1, 'complete': true, 'cycles': [{'number': 2, "
                                 "'start_ns': 1000, 'end_ns': 2000}, %s]}",
                                 second);
    struct trace trace = load_with(members);
    free(members);
    return trace;
}

static void an_exports_cycles_give_its_levels(void **state)
{
    struct trace trace =
        load_with_second_cycle("{'number': 4, 'start_ns': 5000, 'end_ns': 7000, 'continues': false}");
    assert_true(trace_is_complete(&trace));
    assert_int_equal(trace_cycle_number(&trace, 4999), 2);
    assert_int_equal(trace_cycle_number(&trace, 5000), 4);
    spelled_assert_levels(&trace, "cuda:0=8 cpu=8 cpu=8 ");
    trace_free(&trace);

    trace = load_with_second_cycle("{'number': 3, 'start_ns': 2000, 'end_ns': 7000, 'continues': true}");
    spelled_assert_levels(&trace, "cuda:0=8 cpu=8 cpu=16 ");
    trace_free(&trace);
}

static void a_cycle_that_makes_no_sense_leaves_an_export_incomplete(void **state)
{
    static const char *const cycles[] = {
        "null",
        "{'start_ns': 5000, 'end_ns': 7000}",
        "{'number': 3, 'start_ns': 5000}",
        "{'number': 3, 'start_ns': 5000, 'end_ns': 4999}",
        "{'number': 3, 'start_ns': 1999, 'end_ns': 7000}",
        "{'number': 3, 'start_ns': 5000, 'end_ns': 4000000000000000001}",
    };
    for (size_t i = 0; i < COUNT_OF(cycles); i++) {
        struct trace trace = load_with_second_cycle(cycles[i]);
        assert_false(trace_is_complete(&trace));
        assert_int_equal(trace.cycles.count, 1);
        trace_free(&trace);
    }
}

UNIT_SUITE(header)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_header_gives_the_size_of_the_job_the_clock_and_the_product),
        cmocka_unit_test(figures_that_are_absent_or_absurd_stay_unknown),
        cmocka_unit_test(a_long_product_is_cut_between_characters),
        cmocka_unit_test(an_exports_cycles_give_its_levels),
        cmocka_unit_test(a_cycle_that_makes_no_sense_leaves_an_export_incomplete),
    };
    return cmocka_run_group_tests_name("header", tests, NULL, NULL);
}
