#include "fit/predictor.h"

#include "unit/memory/sample.h"
#include "unit/suite.h"

/* Each block must be allocated once, and freed at most once and only after that. */
static void assert_sound(const struct history *history)
{
    enum { UNBORN, LIVE, FREED };
    uint8_t *states = alloc_zeroed(history->blocks.count, 1);
    int64_t time = BEFORE_THE_HISTORY;
    ARRAY_EACH (event, history->events) {
        assert_true(event->time >= time);
        time = event->time;
        if (event->kind != EVENT_ALLOCATE && !history_is_free(event))
            continue;
        assert_int_equal(states[event->block], event->kind == EVENT_ALLOCATE ? UNBORN : LIVE);
        states[event->block]++;
    }
    for (size_t i = 0; i < history->blocks.count; i++)
        assert_int_not_equal(states[i], UNBORN);
    free(states);
}

static void check_edits(struct sample *sample)
{
    struct log_options options = {.calls = {.from = sample->window.from, .to = sample->window.to + 1}};
    struct block_log log = sample_log(&sample->trace, &sample->summary, options);
    ARRAY_EACH (device, sample->summary.devices) {
        struct recorded_request request = {.window = sample->window,
                                           .by = BY_OP,
                                           .numbers = &device->number,
                                           .count = 1,
                                           .most_blocks = SIZE_MAX};
        struct recorded_device recorded = {0};
        assert_true(recorded_read(&log, &request, &recorded));
        assert_sound(&recorded.history);
        for (uint32_t i = 0; i <= names_count(&recorded.classes); i++) {
            struct predictor predictor = predictor_open(&recorded, NULL, i == 0 ? NAME_NONE : i - 1, 0);
            assert_sound(&predictor.history);
            assert_sound(&predictor.warm_up.history);
            struct prediction prediction;
            struct error error;
            assert_true(predictor_predict(&predictor, 1, NO_LIMIT, &prediction, &error));
            assert_true(!recorded.is_cached || prediction.reserved >= prediction.peak.bytes);
            predictor_close(&predictor);
        }
        recorded_free(&recorded);
    }
    block_log_free(&log);
}

static void any_trace_gives_a_sound_history_under_every_edit(void **state)
{
    sample_check_random(check_edits);
}

static void a_history_past_its_limit_is_refused(void **state)
{
    enum { BLOCKS = 40 };
    struct sample_event events[BLOCKS];
    for (int64_t i = 0; i < BLOCKS; i++)
        events[i] = (struct sample_event){
            .time = 1000 * (i + 1), .bytes = 8, .total = 8 * (i + 1), .address = 8 + 8 * (uint64_t)i};
    struct sample sample;
    sample_make(&sample, events, BLOCKS, NULL, 0);
    struct block_log log = sample_log(&sample.trace, NULL, (struct log_options){0});
    for (size_t limit = BLOCKS / 2; limit <= 2 * BLOCKS; limit *= 4) {
        uint32_t number = 0;
        struct recorded_request request = {
            .window = WINDOW_WHOLE, .by = BY_DEFAULT, .numbers = &number, .count = 1, .most_blocks = limit};
        struct recorded_device recorded = {0};
        assert_int_equal(recorded_read(&log, &request, &recorded), limit > BLOCKS);
        recorded_free(&recorded);
    }
    block_log_free(&log);
    sample_free(&sample);
}

UNIT_SUITE(predictor)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(any_trace_gives_a_sound_history_under_every_edit),
        cmocka_unit_test(a_history_past_its_limit_is_refused),
    };
    return cmocka_run_group_tests_name("predictor", tests, NULL, NULL);
}
