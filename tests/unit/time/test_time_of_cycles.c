#include "unit/model/recording.h"
#include "unit/suite.h"
#include "unit/time/scene.h"
#include "unit/time/timing_rows.h"

static int64_t wall_time(struct trace *trace, struct window window)
{
    struct timing timing;
    scene_time_by_operator(trace, window, &timing);
    const struct total_time *cold = timing_rows_total(&timing, SCENE_ALL, STATE_COLD);
    const struct total_time *warm = timing_rows_total(&timing, SCENE_ALL, STATE_WARM);
    int64_t wall = cold ? cold->wall : 0;
    if (warm)
        wall += warm->wall;
    timing_free(&timing);
    return wall;
}

static void check_window(struct recording *recording, struct window window)
{
    int64_t instants = 0;
    ARRAY_EACH (step, recording->steps)
        for (int64_t time = step->start; time < step->end; time++)
            if (window.from <= time && time <= window.to)
                instants++;
    assert_int_equal(wall_time(&recording->trace, window), instants);
}

static void check_wall_time(struct recording *recording)
{
    check_window(recording, WINDOW_WHOLE);
    int64_t start = recording->cycles.items[0].start;
    uint32_t length = (uint32_t)(ARRAY_LAST(recording->cycles).end - start);
    int64_t from = start + random_below(&recording->random, length);
    check_window(recording,
                 (struct window){.from = from, .to = from + random_below(&recording->random, length)});
}

static void the_wall_time_leaves_out_the_gaps_between_cycles(void **state)
{
    recording_check_random(check_wall_time);
}

UNIT_SUITE(time_of_cycles)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(the_wall_time_leaves_out_the_gaps_between_cycles),
    };
    return cmocka_run_group_tests_name("time_of_cycles", tests, NULL, NULL);
}
