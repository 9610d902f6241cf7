#include "model/join.h"
#include "unit/model/recording.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

static void check_cycles(struct recording *recording)
{
    const struct trace *trace = &recording->trace;
    assert_int_equal(trace->cycles.count, recording->cycles.count);
    for (size_t i = 0; i < trace->cycles.count; i++) {
        const struct cycle *actual = &trace->cycles.items[i];
        const struct recorded_cycle *expected = &recording->cycles.items[i];
        assert_int_equal(actual->extent.start, expected->start);
        assert_int_equal(actual->extent.end, expected->end);
        assert_int_equal(actual->continues, expected->continues);
        assert_int_equal(actual->shift, expected->shift);
    }
    assert_int_equal(trace->steps.count, recording->steps.count);
    for (size_t i = 0; i < trace->steps.count; i++) {
        assert_int_equal(trace->steps.items[i].time, recording->steps.items[i].start);
        assert_int_equal(trace->steps.items[i].span.end, recording->steps.items[i].end);
    }
    assert_int_equal(trace->memory.end, recording_last_time(recording));
    assert_int_equal(trace->work.end, ARRAY_LAST(recording->cycles).end);
    spelled_assert_findings(&trace->damage.warnings, "");
}

static void cycles_and_their_steps_lie_on_the_clock_of_the_first(void **state)
{
    recording_check_random(check_cycles);
}

static bool fits(const char *first, const char *second)
{
    struct trace trace = {0};
    struct trace earlier = spelled_load(first);
    struct trace later = spelled_load(second);
    struct error error;
    struct join join = join_open(&trace);
    assert_true(join_add(&join, &earlier, 1, "c1", &error));
    bool result = join_fits(&join, &later);
    join_close(&join);
    trace_free(&earlier);
    trace_free(&later);
    trace_free(&trace);
    return result;
}

#define OF_RANK(rank) FILE_WITH("'distributedInfo':{'rank':" #rank ",'world_size':4},", ON_GPU(1, 8, 8))
#define OF_HOST(host) FILE_WITH("'host_name':'" host "',", ON_GPU(1, 8, 8))
#define OF_PROCESS(pid) FILE_OF(MEMORY_OF(pid, 1, 1, 8, 8))

static void a_cycle_of_another_rank_host_or_process_does_not_fit(void **state)
{
    assert_false(fits(OF_RANK(0), OF_RANK(1)));
    assert_false(fits(OF_HOST("a"), OF_HOST("b")));
    assert_false(fits(OF_PROCESS(7), OF_PROCESS(8)));
    assert_false(fits(OF_PROCESS(8), FILE_OF(STEP(1, 5, 1))));
}

static void a_cycle_fits_if_nothing_that_both_state_differs(void **state)
{
    assert_true(fits(OF_RANK(1), OF_RANK(1)));
    assert_true(fits(OF_HOST("a"), OF_HOST("a")));
    assert_true(fits(OF_RANK(1), OF_HOST("a")));
    assert_true(fits(OF_HOST("a"), OF_RANK(1)));
    assert_true(fits(OF_PROCESS(7), FILE_OF("")));
    assert_true(fits(FILE_OF(""), OF_PROCESS(7)));
}

static void the_rank_and_the_device_may_be_described_by_a_later_cycle(void **state)
{
    struct trace trace =
        spelled_join(TEXTS(FILE_OF(ON_GPU(1, 8, 8)),
                           FILE_WITH("'distributedInfo':{'rank':3,'world_size':4},"
                                     "'deviceProperties':[{'id':0,'name':'H100','totalGlobalMem':64}],",
                                     ON_GPU(5, 8, 16)),
                           FILE_OF(ON_GPU(9, 8, 24))));
    assert_int_equal(trace.rank, 3);
    assert_int_equal(trace.world_size, 4);
    assert_int_equal(trace.devices.count, 1);
    assert_int_equal(trace.devices.items[0].capacity, 64);
    assert_string_equal(trace.devices.items[0].product, "H100");
    trace_free(&trace);
}

static void a_cycle_that_starts_too_early_is_placed_after_the_one_before(void **state)
{
    struct trace trace = spelled_join(
        TEXTS(FILE_OF(STEP(1, 10, 10) ON_GPU(15, 8, 8)), FILE_OF(STEP(5, 12, 10) ON_GPU(13, 8, 24))));
    assert_int_equal(trace.steps.items[1].time, 20 * MICROSECOND);
    spelled_assert_levels(&trace, "cuda:0=8 cuda:0=24 ");
    spelled_assert_findings(&trace.damage.warnings,
                            "c2: it starts before the cycle before it ends; "
                            "it is placed after that one, so check that it is no copy\n");
    assert_false(trace.damage.faulty);
    trace_free(&trace);
}

static void other_work_may_overlap_the_next_cycle_without_moving_it(void **state)
{
    struct trace trace = spelled_join(
        TEXTS(FILE_OF(STEP(1, 10, 10) SPAN_OF(7, "cpu_op", "late", 15, 30)), FILE_OF(STEP(2, 25, 10))));
    assert_int_equal(trace.cycles.items[1].shift, 0);
    assert_int_equal(trace.cycles.items[0].extent.end, 25 * MICROSECOND);
    spelled_assert_findings(&trace.damage.warnings, "");
    trace_free(&trace);
}

static void step_numbers_that_start_again_are_a_warning(void **state)
{
    struct trace trace = spelled_join(TEXTS(FILE_OF(STEP(2, 10, 10)), FILE_OF(STEP(2, 50, 10))));
    assert_false(trace.cycles.items[1].continues);
    spelled_assert_findings(&trace.damage.warnings,
                            "c2: its step numbers start again; it counts as a later cycle, "
                            "so if it is a rerun, keep each recording in a folder of its own\n");
    trace_free(&trace);
}

static void an_empty_file_is_no_cycle_but_keeps_its_number_and_breaks_the_steps(void **state)
{
    struct trace trace = spelled_join(TEXTS(FILE_OF(STEP(1, 10, 10)), FILE_OF(""), FILE_OF(STEP(2, 50, 10))));
    assert_int_equal(trace.cycles.count, 2);
    assert_int_equal(trace.cycles.items[1].number, 3);
    assert_false(trace.cycles.items[1].continues);
    assert_int_equal(trace.event_count, 5);
    trace_free(&trace);
}

static void the_damage_of_one_cycle_is_that_of_the_whole_and_names_its_file(void **state)
{
    struct trace trace = spelled_join(TEXTS("[" ON_GPU(1, 8, 8) "{'na", FILE_OF(ON_GPU(5, 8, 16))));
    assert_false(trace_is_complete(&trace));
    assert_int_equal(trace.damage.warnings.count, 1);
    assert_true(slice_starts(slice_of(trace.damage.warnings.items[0].cause), "c1: cut short"));
    trace_free(&trace);
}

static void a_cycle_whose_clock_is_too_far_off_is_refused(void **state)
{
    struct trace trace = {0};
    struct trace first =
        spelled_load(FILE_WITH("'baseTimeNanoseconds':-4000000000000000000,", STEP(1, 1, 1)));
    struct trace second =
        spelled_load(FILE_WITH("'baseTimeNanoseconds':4000000000000000000,", STEP(2, 1, 1)));
    struct error error;
    struct join join = join_open(&trace);
    assert_true(join_add(&join, &first, 1, "c1", &error));
    assert_false(join_add(&join, &second, 2, "c2", &error));
    assert_string_equal(error.cause, "the times of c2 lie too far from those of the first cycle");
    join_close(&join);
    trace_free(&first);
    trace_free(&second);
    trace_free(&trace);
}

UNIT_SUITE(join)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(cycles_and_their_steps_lie_on_the_clock_of_the_first),
        cmocka_unit_test(a_cycle_of_another_rank_host_or_process_does_not_fit),
        cmocka_unit_test(a_cycle_fits_if_nothing_that_both_state_differs),
        cmocka_unit_test(the_rank_and_the_device_may_be_described_by_a_later_cycle),
        cmocka_unit_test(a_cycle_that_starts_too_early_is_placed_after_the_one_before),
        cmocka_unit_test(other_work_may_overlap_the_next_cycle_without_moving_it),
        cmocka_unit_test(step_numbers_that_start_again_are_a_warning),
        cmocka_unit_test(an_empty_file_is_no_cycle_but_keeps_its_number_and_breaks_the_steps),
        cmocka_unit_test(the_damage_of_one_cycle_is_that_of_the_whole_and_names_its_file),
        cmocka_unit_test(a_cycle_whose_clock_is_too_far_off_is_refused),
    };
    return cmocka_run_group_tests_name("join", tests, NULL, NULL);
}
