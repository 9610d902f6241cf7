/* Where levels start in later cycles, as a walk over them shows it. */
#include "model/levels.h"
#include "model/restarts.h"
#include "unit/model/recording.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

static void check_changes(struct recording *recording)
{
    struct levels levels;
    struct change change = {0};
    levels_open(&levels, &recording->trace);
    ARRAY_EACH (expected, recording->changes) {
        assert_false(levels_step(&levels, expected->time - 1, &change));
        assert_true(levels_step(&levels, expected->time, &change));
        assert_int_equal(change.event.device, expected->device);
        assert_int_equal(change.kind, expected->kind);
        assert_int_equal(change.after, expected->level);
        assert_int_equal(change.is_stale, expected->is_stale);
        assert_int_equal(levels.now[expected->device].reserved, expected->reserved);
        assert_int_equal(levels_jump(&change), 0);
    }
    assert_false(levels_step(&levels, LATEST_TIME, &change));
    levels_close(&levels);
}

static void each_level_is_that_of_the_simulated_blocks(void **state)
{
    recording_check_random(check_changes);
}

static void assert_joined_levels(const char *const *texts, const char *expected)
{
    struct trace trace = spelled_join(texts);
    spelled_assert_levels(&trace, expected);
    trace_free(&trace);
}

#define FIRST_CYCLE FILE_OF(STEP(1, 10, 5) ON_CPU(11, 8, 8) ON_CPU(12, -4, 4))
#define SECOND_CYCLE(step) FILE_OF(STEP(step, 20, 5) ON_CPU(21, 8, 12) ON_CPU(22, -4, 8))

static void after_a_gap_the_cpu_starts_from_its_first_baseline(void **state)
{
    assert_joined_levels(TEXTS(FIRST_CYCLE, SECOND_CYCLE(3)), "cpu=8 cpu=4 cpu=8 cpu=4 ");
}

static void a_cycle_that_continues_keeps_the_growth(void **state)
{
    assert_joined_levels(TEXTS(FIRST_CYCLE, SECOND_CYCLE(2)), "cpu=8 cpu=4 cpu=12 cpu=8 ");
}

static void cycles_without_steps_do_not_continue(void **state)
{
    assert_joined_levels(TEXTS(FILE_OF(ON_CPU(1, 8, 8)), FILE_OF(ON_CPU(5, 8, 16))), "cpu=8 cpu=8 ");
}

static void an_accelerator_keeps_its_totals_after_a_gap(void **state)
{
    assert_joined_levels(TEXTS(FILE_OF(ON_GPU(1, 8, 8)), FILE_OF(ON_GPU(5, 8, 100))), "cuda:0=8 cuda:0=100 ");
}

static void a_free_that_empties_the_cpu_in_a_later_cycle_is_not_shared(void **state)
{
    assert_joined_levels(
        TEXTS(FILE_OF(ON_CPU(1, 8, 8) ON_CPU(2, -8, 0)), FILE_OF(ON_CPU(5, 4, 4) ON_CPU(6, -4, 0))),
        "cpu=8 cpu=0 cpu=4 cpu=0 ");
}

#define BLOCK(address, ts, bytes, total)                                                                     \
    "{'ph':'i','name':'[memory]','pid':7,'tid':1,'ts':" #ts                                                  \
    ",'args':{'Device Type':0,'Device Id':0,'Addr':" #address ",'Bytes':" #bytes                             \
    ",'Total Allocated':" #total "}},"
#define KEEPS_A_BLOCK FILE_OF(STEP(1, 10, 5) BLOCK(100, 11, 8, 8))

static void a_stale_free_that_takes_the_total_to_0_hides_no_rise(void **state)
{
    const char *later = FILE_OF(STEP(3, 20, 5) BLOCK(200, 21, 4, 12) BLOCK(200, 22, -4, 8)
                                    BLOCK(100, 23, -8, 0) BLOCK(300, 24, 16, 16));
    assert_joined_levels(TEXTS(KEEPS_A_BLOCK, later), "cpu=8 cpu=4 cpu=0 cpu=0 cpu=16 ");
}

static void nor_does_it_as_a_cycles_first_event(void **state)
{
    const char *later = FILE_OF(STEP(3, 20, 5) BLOCK(100, 21, -8, 0) BLOCK(300, 22, 16, 16));
    assert_joined_levels(TEXTS(KEEPS_A_BLOCK, later), "cpu=8 cpu=0 cpu=16 ");
}

static void a_cycle_that_continues_may_start_by_emptying_the_cpu(void **state)
{
    const char *next = FILE_OF(STEP(2, 20, 5) BLOCK(100, 21, -8, 0) BLOCK(300, 22, 4, 4));
    struct trace trace = spelled_join(TEXTS(KEEPS_A_BLOCK, next));
    spelled_assert_levels(&trace, "cpu=8 cpu=0 cpu=4 ");
    assert_int_equal(trace.restarts.items[0].level, 8);
    trace_free(&trace);
}

static void a_cycle_without_memory_events_is_marked(void **state)
{
    struct trace trace =
        spelled_join(TEXTS(FIRST_CYCLE, FILE_OF(STEP(2, 16, 2)), SECOND_CYCLE(3), FILE_OF(STEP(4, 30, 5))));
    const bool expected[] = {false, true, false, true};
    assert_int_equal(trace.cycles.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(trace.cycles.items[i].lacks_memory, expected[i]);
    trace_free(&trace);
}

UNIT_SUITE(restarts)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(each_level_is_that_of_the_simulated_blocks),
        cmocka_unit_test(after_a_gap_the_cpu_starts_from_its_first_baseline),
        cmocka_unit_test(a_cycle_that_continues_keeps_the_growth),
        cmocka_unit_test(cycles_without_steps_do_not_continue),
        cmocka_unit_test(an_accelerator_keeps_its_totals_after_a_gap),
        cmocka_unit_test(a_free_that_empties_the_cpu_in_a_later_cycle_is_not_shared),
        cmocka_unit_test(a_stale_free_that_takes_the_total_to_0_hides_no_rise),
        cmocka_unit_test(nor_does_it_as_a_cycles_first_event),
        cmocka_unit_test(a_cycle_that_continues_may_start_by_emptying_the_cpu),
        cmocka_unit_test(a_cycle_without_memory_events_is_marked),
    };
    return cmocka_run_group_tests_name("restarts", tests, NULL, NULL);
}
