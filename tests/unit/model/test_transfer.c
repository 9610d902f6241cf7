#include "model/split.h"
#include "model/transfer.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <inttypes.h>

#define TWO_PROCESSES                                                                                        \
    MEMORY_OF(7, 1, 11, 8, 8)                                                                                \
    MEMORY_OF(8, 1, 12, 100, 100)                                                                            \
    MEMORY_OF(8, 0, 13, 5, 5)                                                                                \
    MEMORY_OF(7, 1, 14, 8, 16)                                                                               \
    SPAN_OF(7, "user_annotation", "ProfilerStep#1", 10, 10)                                                  \
    SPAN_OF(8, "user_annotation", "ProfilerStep#4", 11, 10)                                                  \
    SPAN_OF(8, "cpu_op", "aten::mm", 12, 2)                                                                  \
    SPAN_OF(8, "cuda_runtime", "cudaLaunchKernel", 13, 1) SPAN_OF(0, "kernel", "gemm", 15, 1)

/* `expected` has "PROCESS NAME START-END;" for each span. Closes the cursor. */
static void assert_spans(const struct trace *trace, struct cursor *cursor, const char *expected)
{
    struct buffer actual = {0};
    const struct record *span;
    while ((span = cursor_next(cursor))) {
        struct slice process = trace_thread_name(trace, span->thread).process;
        buffer_printf(&actual, "%.*s %s", (int)process.length, process.data, trace_span_name(trace, span));
        if (span->span.shapes != NAME_NONE)
            buffer_add(&actual, names_text(&trace->shapes, span->span.shapes));
        buffer_printf(&actual, " %" PRId64 "-%" PRId64 ";", span->time / MICROSECOND,
                      span->span.end / MICROSECOND);
    }
    cursor_close(cursor);
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
}

static struct trace part_of(struct trace *whole, uint32_t process)
{
    struct trace part = {0};
    struct error error;
    struct split *split = split_open(whole);
    assert_true(split_take(split, process, &part, &error));
    split_close(split);
    return part;
}

static void transfer_text(struct builder *builder, const char *quoted, int64_t shift)
{
    struct trace from = spelled_load(quoted);
    struct transfer_request request = transfer_everything(&from, shift * MICROSECOND);
    struct error error;
    assert_true(transfer_records(builder, &from, request, &error));
    trace_free(&from);
}

#define SHAPED(name, ts, shapes)                                                                             \
    "{'ph':'X','cat':'cpu_op','name':'" name "','pid':7,'tid':1,'ts':" #ts                                   \
    ",'dur':1,'args':{'Input Dims':" shapes "}},"

static void records_are_shifted_and_get_the_numbers_of_the_new_trace(void **state)
{
    struct trace trace = {0};
    struct builder *builder = builder_new(&trace);
    transfer_text(builder, FILE_OF(ON_CPU(1, 5, 5) SHAPED("add", 1, "[[1]]")), 0);
    transfer_text(builder,
                  FILE_OF(ON_GPU(1, 8, 8) ON_CPU(2, 1, 6) SHAPED("mm", 1, "[[2]]") SHAPED("add", 3, "[[1]]")
                              SPAN_OF(0, "kernel", "gemm", 4, 1)),
                  100);
    struct error error;
    assert_true(builder_finish(builder, &error));
    builder_free(builder);

    spelled_assert_levels(&trace, "cpu=5 cuda:0=8 cpu=6 ");
    assert_spans(&trace, trace_open_host_spans(&trace),
                 "7 add[[1]] 1-2;7 mm[[2]] 101-102;7 add[[1]] 103-104;");
    assert_spans(&trace, trace_open_gpu_spans(&trace), "0 gemm 104-105;");
    assert_int_equal(trace.memory.end, 102 * MICROSECOND);
    assert_int_equal(trace.work.end, 105 * MICROSECOND);
    assert_int_equal(trace.event_count, 9);
    trace_free(&trace);
}

static void a_process_has_only_its_own_devices_levels_and_steps(void **state)
{
    struct trace whole = spelled_load(FILE_OF(TWO_PROCESSES));
    assert_int_equal(names_count(&whole.processes), 2);
    assert_true(whole.has.work_of_several_processes);

    struct trace part = part_of(&whole, 0);
    assert_int_equal(part.devices.count, 1);
    spelled_assert_levels(&part, "cuda:0=8 cuda:0=16 ");
    assert_spans(&part, trace_open_host_spans(&part), "7 ProfilerStep#1 10-20;");
    assert_false(part.has.work_of_several_processes);
    trace_free(&part);

    part = part_of(&whole, 1);
    spelled_assert_levels(&part, "cuda:0=100 cpu=5 ");
    assert_spans(&part, trace_open_host_spans(&part), "8 ProfilerStep#4 11-21;8 aten::mm 12-14;");
    trace_free(&part);
    trace_free(&whole);
}

static void a_process_gets_neither_the_gpu_work_nor_the_rank_of_its_file(void **state)
{
    struct trace whole = spelled_load(FILE_WITH("'distributedInfo':{'rank':0},", TWO_PROCESSES));
    struct trace part = part_of(&whole, 1);
    assert_false(part.has.gpu_work);
    assert_false(part.has.launches);
    assert_true(part.has.unassigned_gpu_work);
    assert_int_equal(part.rank, UNKNOWN);
    trace_free(&part);
    trace_free(&whole);
}

static void an_event_without_a_process_goes_with_the_first(void **state)
{
    struct trace whole = spelled_load(FILE_OF(
        TWO_PROCESSES "{'name':'[memory]','ts':15,'args':{'Device Type':1,'Device Id':0,'Bytes':1}},"));
    struct trace first = part_of(&whole, 0);
    struct trace second = part_of(&whole, 1);
    spelled_assert_levels(&first, "cuda:0=8 cuda:0=16 cuda:0=17 ");
    spelled_assert_levels(&second, "cuda:0=100 cpu=5 ");
    trace_free(&first);
    trace_free(&second);
    trace_free(&whole);
}

static void a_process_has_the_cycles_and_the_damage_of_the_whole(void **state)
{
    struct trace whole = spelled_join(TEXTS(FILE_OF(TWO_PROCESSES), "[" MEMORY_OF(8, 0, 50, 5, 10) "{'na"));
    struct trace part = part_of(&whole, 1);
    assert_int_equal(part.cycles.count, 2);
    spelled_assert_levels(&part, "cuda:0=100 cpu=5 cpu=5 ");
    assert_false(trace_is_complete(&part));
    trace_free(&part);
    trace_free(&whole);
}

UNIT_SUITE(transfer)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_are_shifted_and_get_the_numbers_of_the_new_trace),
        cmocka_unit_test(a_process_has_only_its_own_devices_levels_and_steps),
        cmocka_unit_test(a_process_gets_neither_the_gpu_work_nor_the_rank_of_its_file),
        cmocka_unit_test(an_event_without_a_process_goes_with_the_first),
        cmocka_unit_test(a_process_has_the_cycles_and_the_damage_of_the_whole),
    };
    return cmocka_run_group_tests_name("transfer", tests, NULL, NULL);
}
