#include "jobs/worker_reader.h"
#include "unit/base/sandbox.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <inttypes.h>
#include <stdlib.h>

/* It must not move. */
struct reading {
    struct experiment experiment;
    struct worker_reader reader;
    struct trace trace; /* the latest that was given */
    struct error error;
};

/* Writes the texts to the files c1, c2 and so on. */
static void start_reading(struct reading *reading, const char *const *texts)
{
    *reading = (struct reading){0};
    struct run *run = experiment_add_run(&reading->experiment, 0, "job");
    for (int64_t number = 1; texts[number - 1]; number++) {
        char *path = alloc_printf("c%" PRId64, number);
        spelled_write(path, texts[number - 1]);
        experiment_add_file(run, path, number);
        free(path);
    }
    reading->reader = (struct worker_reader){.run = run, .options = {.wants = WANT_MEMORY, .threads = 1}};
}

static bool read_next(struct reading *reading, struct worker_origin *origin)
{
    assert_true(worker_reader_has_more(&reading->reader));
    trace_free(&reading->trace);
    return worker_reader_next(&reading->reader, &reading->trace, origin, &reading->error);
}

static void assert_next(struct reading *reading, struct worker_origin expected, const char *levels)
{
    struct worker_origin origin;
    assert_true(read_next(reading, &origin));
    assert_int_equal(origin.first_file, expected.first_file);
    assert_int_equal(origin.file_count, expected.file_count);
    assert_int_equal(origin.is_part, expected.is_part);
    spelled_assert_levels(&reading->trace, levels);
}

static void assert_ended(struct reading *reading)
{
    assert_false(worker_reader_has_more(&reading->reader));
    worker_reader_close(&reading->reader);
    trace_free(&reading->trace);
    experiment_free(&reading->experiment);
}

static void steps_tell_that_a_cycle_continues_even_if_they_are_not_wanted(void **state)
{
    struct reading reading;
    start_reading(&reading,
                  TEXTS(FILE_OF(STEP(1, 10, 5) ON_CPU(11, 8, 8)), FILE_OF(STEP(2, 20, 5) ON_CPU(21, 8, 16)),
                        FILE_OF(STEP(9, 30, 5) ON_CPU(31, 8, 24))));
    assert_next(&reading, (struct worker_origin){.file_count = 3}, "cpu=8 cpu=16 cpu=8 ");
    assert_ended(&reading);
}

#define AT_ADDRESS(ts, address, bytes, total)                                                                \
    "{'name':'[memory]','pid':7,'ts':" #ts ",'args':{'Device Type':0,'Device Id':-1,'Addr':" #address        \
    ",'Bytes':" #bytes ",'Total Allocated':" #total "}},"

static void addresses_tell_a_stale_free_even_if_they_are_not_wanted(void **state)
{
    struct reading reading;
    start_reading(&reading, TEXTS(FILE_OF(AT_ADDRESS(1, 16, 5, 5)),
                                  FILE_OF(AT_ADDRESS(8, 32, 8, 13) AT_ADDRESS(9, 16, -5, 8))));
    assert_next(&reading, (struct worker_origin){.file_count = 2}, "cpu=5 cpu=8 cpu=8 ");
    assert_ended(&reading);
}

static void a_rerun_under_the_same_name_is_a_trace_of_its_own(void **state)
{
    struct reading reading;
    start_reading(&reading, TEXTS(FILE_OF(ON_GPU(1, 8, 8)), FILE_OF(ON_GPU(5, 8, 16)),
                                  FILE_OF(MEMORY_OF(8, 1, 9, 3, 3)), FILE_OF(MEMORY_OF(9, 1, 12, 4, 4))));
    assert_next(&reading, (struct worker_origin){.file_count = 2}, "cuda:0=8 cuda:0=16 ");
    assert_next(&reading, (struct worker_origin){.first_file = 2, .file_count = 1}, "cuda:0=3 ");
    assert_next(&reading, (struct worker_origin){.first_file = 3, .file_count = 1}, "cuda:0=4 ");
    assert_ended(&reading);
}

#define MERGED FILE_OF(MEMORY_OF(7, 1, 1, 8, 8) MEMORY_OF(8, 1, 2, 3, 3) MEMORY_OF(7, 1, 3, 8, 16))

static void merged_processes_are_given_one_by_one(void **state)
{
    struct reading reading;
    start_reading(&reading, TEXTS(MERGED));
    assert_next(&reading, (struct worker_origin){.file_count = 1, .is_part = true}, "cuda:0=8 cuda:0=16 ");
    assert_next(&reading, (struct worker_origin){.file_count = 1, .is_part = true}, "cuda:0=3 ");
    assert_ended(&reading);
}

static void merged_processes_stay_together_on_request(void **state)
{
    struct reading reading;
    start_reading(&reading, TEXTS(MERGED));
    reading.reader.keeps_merged = true;
    assert_next(&reading, (struct worker_origin){.file_count = 1}, "cuda:0=8 cuda:0=3 cuda:0=16 ");
    assert_ended(&reading);
}

static void a_cycle_that_cannot_be_read_is_an_error_and_leaves_the_rest_incomplete(void **state)
{
    struct reading reading;
    start_reading(&reading, TEXTS(FILE_OF(ON_GPU(1, 8, 8)), "", FILE_OF(ON_GPU(5, 8, 64))));
    assert_next(&reading, (struct worker_origin){.file_count = 3}, "cuda:0=8 cuda:0=64 ");
    assert_false(trace_is_complete(&reading.trace));
    assert_int_equal(ARRAY_LAST(reading.trace.cycles).number, 3);
    const finding_list *findings = &reading.trace.damage.warnings;
    assert_int_equal(findings->count, 1);
    assert_int_equal(findings->items[0].severity, SEVERITY_ERROR);
    assert_true(slice_starts(slice_of(findings->items[0].cause), "c2: "));
    assert_ended(&reading);
}

static void if_no_cycle_can_be_read_the_first_gives_the_cause(void **state)
{
    struct reading reading;
    struct worker_origin origin;
    start_reading(&reading, TEXTS("", ""));
    assert_false(read_next(&reading, &origin));
    assert_true(slice_starts(slice_of(reading.error.cause), "c1: "));
    assert_ended(&reading);
}

UNIT_SUITE(worker_reader)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(steps_tell_that_a_cycle_continues_even_if_they_are_not_wanted),
        SANDBOX_TEST(addresses_tell_a_stale_free_even_if_they_are_not_wanted),
        SANDBOX_TEST(a_rerun_under_the_same_name_is_a_trace_of_its_own),
        SANDBOX_TEST(merged_processes_are_given_one_by_one),
        SANDBOX_TEST(merged_processes_stay_together_on_request),
        SANDBOX_TEST(a_cycle_that_cannot_be_read_is_an_error_and_leaves_the_rest_incomplete),
        SANDBOX_TEST(if_no_cycle_can_be_read_the_first_gives_the_cause),
    };
    return cmocka_run_group_tests_name("worker_reader", tests, NULL, NULL);
}
