#include "model/cycle.h"
#include "unit/model/recording.h"
#include "unit/suite.h"

static int64_t draw_time(struct recording *recording)
{
    enum { MARGIN = 5 };
    int64_t from = recording->cycles.items[0].start - MARGIN;
    int64_t to = ARRAY_LAST(recording->cycles).end + MARGIN;
    return from + random_below(&recording->random, (uint32_t)(to - from));
}

static void check_places(struct recording *recording)
{
    for (int64_t time = recording->cycles.items[0].start - 1; time <= ARRAY_LAST(recording->cycles).end + 1;
         time++) {
        size_t place = 0;
        for (size_t i = 0; i < recording->cycles.count; i++)
            if (recording->cycles.items[i].start <= time)
                place = i;
        assert_int_equal(cycles_find(&recording->trace.cycles, time), place);
        assert_int_equal(trace_cycle_number(&recording->trace, time), place + 1);
    }
}

static void a_time_belongs_to_the_last_cycle_that_has_started(void **state)
{
    recording_check_random(check_places);
}

static bool lies_in_a_gap(const struct recording *recording, int64_t time)
{
    ARRAY_EACH (cycle, recording->cycles)
        if (cycle->start <= time && time < cycle->end)
            return false;
    return time > recording->cycles.items[0].start && time < ARRAY_LAST(recording->cycles).end;
}

static void check_gaps(struct recording *recording)
{
    for (int trial = 0; trial < 10; trial++) {
        int64_t from = draw_time(recording);
        int64_t to = draw_time(recording);
        int64_t instants = 0;
        for (int64_t time = from; time < to; time++)
            if (lies_in_a_gap(recording, time))
                instants++;
        assert_int_equal(cycles_time_in_gaps(&recording->trace.cycles, from, to), instants);
    }
}

static void the_time_in_gaps_matches_brute_force(void **state)
{
    recording_check_random(check_gaps);
}

static void a_trace_of_one_file_has_no_gaps_and_no_number(void **state)
{
    struct trace trace = {0};
    assert_int_equal(cycles_find(&trace.cycles, 5), 0);
    assert_int_equal(cycles_time_in_gaps(&trace.cycles, 0, 10), 0);
    assert_int_equal(trace_cycle_number(&trace, 5), UNKNOWN);
}

UNIT_SUITE(cycle)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(a_time_belongs_to_the_last_cycle_that_has_started),
        RECORDING_TEST(the_time_in_gaps_matches_brute_force),
        cmocka_unit_test(a_trace_of_one_file_has_no_gaps_and_no_number),
    };
    return cmocka_run_group_tests_name("cycle", tests, NULL, NULL);
}
