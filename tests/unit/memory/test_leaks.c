#include "base/order.h"
#include "memory/leaks.h"
#include "unit/model/recording.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

struct outcome {
    struct summary summary;
    struct step_history history;
    finding_list findings;
};

static void measure_summarised(struct trace *trace, const char *pattern, struct outcome *outcome)
{
    struct leaks_request request = {.pattern = pattern, .by = BY_OP};
    struct error error;
    assert_true(leaks_measure(trace, WINDOW_WHOLE, &outcome->summary, &request, &outcome->history,
                              &outcome->findings, &error));
}

static struct outcome measure(struct trace *trace, const char *pattern)
{
    struct outcome outcome = {0};
    summary_measure(trace, WINDOW_WHOLE, NULL, &outcome.summary);
    measure_summarised(trace, pattern, &outcome);
    return outcome;
}

static void outcome_free(struct outcome *outcome)
{
    summary_free(&outcome->summary);
    step_history_free(&outcome->history);
    findings_free(&outcome->findings);
}

static bool is_event_of(const struct recorded_change *change, const struct recorded_step *step)
{
    return change->kind == CHANGE_REAL && step->start <= change->time && change->time < step->end;
}

static bool follows_gap(const struct recording *recording, const struct recorded_step *step)
{
    const struct recorded_cycle *cycle = &recording->cycles.items[step->cycle];
    return step->cycle > 0 && step->start == cycle->start && !cycle->continues;
}

static bool is_stub(const struct recording *recording, const struct recorded_step *step)
{
    ARRAY_EACH (change, recording->changes)
        if (is_event_of(change, step))
            return false;
    return step == &ARRAY_LAST(recording->steps) || follows_gap(recording, step + 1);
}

static struct step_levels levels_in(const struct recording *recording, const struct recorded_step *step,
                                    enum recorded_device device)
{
    int64_t start = recording_level(recording, device, step->start);
    struct step_levels levels = {.start = start, .peak = start, .end = start};
    ARRAY_EACH (change, recording->changes) {
        if (change->device != device || !is_event_of(change, step))
            continue;
        levels.peak = MAXIMUM(levels.peak, change->level);
        levels.end = change->level;
    }
    return levels;
}

static void check_device(const struct recording *recording, enum recorded_device device,
                         const struct device_history *actual)
{
    bool is_on_host = device == RECORDED_CPU || device == RECORDED_SHARED;
    ARRAY(int64_t) changes = {0};
    for (size_t i = 0; i < recording->steps.count; i++) {
        const struct recorded_step *step = &recording->steps.items[i];
        struct step_levels expected = levels_in(recording, step, device);
        assert_int_equal(actual->levels[i].start, expected.start);
        assert_int_equal(actual->levels[i].peak, expected.peak);
        assert_int_equal(actual->levels[i].end, expected.end);
        bool is_warm_up = i == 0 || (is_on_host && follows_gap(recording, step));
        if (is_warm_up || is_stub(recording, step))
            continue;
        if (actual->counts_between && !follows_gap(recording, step))
            expected.start = levels_in(recording, step - 1, device).end;
        int64_t change = expected.end - expected.start;
        /* A fall that only undoes the rise across the gap is no loss. It may hide a rise like the next
         * step's. */
        if (follows_gap(recording, step) && change < 0) {
            int64_t rise = expected.start - levels_in(recording, step - 1, device).end;
            int64_t next_rise = 0;
            if (i + 1 < recording->steps.count && !follows_gap(recording, step + 1))
                next_rise = MAXIMUM(levels_in(recording, step + 1, device).end - expected.end, 0);
            change = MINIMUM(change + MAXIMUM(rise, 0), next_rise);
        }
        *ARRAY_PUSH(changes) = change;
    }
    /* A few random blocks do build up or repeat by chance, which test_build_up.c covers. */
    if (actual->leaves_out_build_up || actual->period > 1) {
        free(changes.items);
        return;
    }
    if (actual->growth.ends_in_clean_up)
        changes.count--;
    struct growth growth = {.steps = (int64_t)changes.count};
    ARRAY_EACH (change, changes) {
        growth.net += *change;
        if (*change > 0)
            growth.rising++;
    }
    free(changes.items);
    assert_int_equal(actual->growth.steps, growth.steps);
    assert_int_equal(actual->growth.rising, growth.rising);
    assert_int_equal(actual->growth.net, growth.steps > 0 ? growth.net : UNKNOWN);
    assert_int_equal(actual->growth.verdict == GROWTH_TOO_FEW, growth.steps < 2);
}

static void check_history(struct recording *recording)
{
    struct outcome outcome = measure(&recording->trace, NULL);
    assert_int_equal(outcome.history.steps.count, recording->steps.count);
    for (size_t i = 0; i < recording->steps.count; i++) {
        const struct recorded_step *step = &recording->steps.items[i];
        const struct history_step *actual = &outcome.history.steps.items[i];
        assert_int_equal(actual->cycle, step->cycle + 1);
        assert_int_equal(actual->after_gap, follows_gap(recording, step));
        assert_int_equal(actual->is_stub, is_stub(recording, step));
    }
    for (enum recorded_device device = 0; device < RECORDED_DEVICE_COUNT; device++)
        check_device(recording, device, &outcome.history.devices.items[device]);
    outcome_free(&outcome);
}

static void steps_warm_up_and_growth_across_cycles_match_brute_force(void **state)
{
    recording_check_random(check_history);
}

static void check_reserved(struct recording *recording)
{
    struct outcome outcome = {0};
    summary_measure(&recording->trace, WINDOW_WHOLE, NULL, &outcome.summary);
    summary_keep_reserved(&outcome.summary, &recording->trace);
    measure_summarised(&recording->trace, NULL, &outcome);
    const struct device_history *gpu = &outcome.history.devices.items[0];
    for (size_t i = 0; i < recording->steps.count; i++) {
        const struct recorded_step *step = &recording->steps.items[i];
        int64_t start = recording->changes.items[0].reserved;
        int64_t end = start;
        /* The simulated GPU never gives memory back. */
        ARRAY_EACH (change, recording->changes) {
            if (change->time < step->start)
                start = MAXIMUM(start, change->reserved);
            if (change->time < step->start || is_event_of(change, step))
                end = MAXIMUM(end, change->reserved);
        }
        struct step_levels expected = {.start = start, .peak = end, .end = end};
        assert_memory_equal(&gpu->levels[i], &expected, sizeof expected);
    }
    assert_null(gpu->survivors);
    outcome_free(&outcome);
}

static void reserved_memory_has_steps_but_no_survivors(void **state)
{
    recording_check_random(check_reserved);
}

static void an_empty_last_step_does_not_hide_a_leak(void **state)
{
    struct trace trace = spelled_load(FILE_OF(STEP(1, 10, 10) STEP(2, 20, 10) STEP(3, 30, 10) STEP(4, 40, 1)
                                                  ON_GPU(11, 8, 8) ON_GPU(21, 8, 16) ON_GPU(31, 8, 24)));
    struct outcome outcome = measure(&trace, NULL);
    const struct device_history *gpu = &outcome.history.devices.items[0];
    assert_int_equal(outcome.history.steps.count, 4);
    assert_int_equal(gpu->growth.steps, 2);
    assert_int_equal(gpu->growth.verdict, GROWTH_GROWING);
    assert_non_null(gpu->survivors);
    outcome_free(&outcome);
    trace_free(&trace);
}

#define PHASE(ts, dur) SPAN_OF(7, "user_annotation", "batch", ts, dur)

static void of_nested_matches_the_outermost_counts(void **state)
{
    struct trace trace = spelled_load(FILE_OF(PHASE(10, 10) PHASE(10, 10) PHASE(12, 2) PHASE(15, 5)
                                                  PHASE(20, 10) PHASE(20, 3) PHASE(25, 10) ON_GPU(13, 8, 8)));
    struct outcome outcome = measure(&trace, "batch");
    const int64_t starts[] = {10, 20, 30};
    const int64_t durations[] = {10, 10, 5};
    assert_int_equal(outcome.history.steps.count, COUNT_OF(starts));
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        assert_int_equal(outcome.history.steps.items[i].start, (starts[i] - 13) * MICROSECOND);
        assert_int_equal(outcome.history.steps.items[i].duration, durations[i] * MICROSECOND);
    }
    outcome_free(&outcome);
    trace_free(&trace);
}

/* From 10 on and every 10 microseconds: a byte comes and goes within 5, and 10 bytes stay after them. */
#define PASS(tens, level, next)                                                                              \
    ON_GPU(tens##1, 1, level##1) ON_GPU(tens##2, -1, level##0) ON_GPU(tens##7, 10, next##0)
#define LEAKS_BETWEEN PASS(1, 1, 2) PASS(2, 2, 3) PASS(3, 3, 4) PASS(4, 4, 5)

static void assert_leak_between(const char *quoted, const char *pattern)
{
    struct trace trace = spelled_load(quoted);
    struct outcome outcome = measure(&trace, pattern);
    const struct device_history *gpu = &outcome.history.devices.items[0];
    assert_true(gpu->counts_between);
    assert_int_equal(gpu->growth.verdict, GROWTH_GROWING);
    assert_int_equal(steps_growth_rate(&gpu->growth), 10);
    outcome_free(&outcome);
    trace_free(&trace);
}

static void a_leak_between_steps_or_spans_counts(void **state)
{
    assert_leak_between(FILE_OF(STEP(1, 10, 5) STEP(2, 20, 5) STEP(3, 30, 5) STEP(4, 40, 5) LEAKS_BETWEEN),
                        NULL);
    assert_leak_between(FILE_OF(PHASE(10, 5) PHASE(20, 5) PHASE(30, 5) PHASE(40, 5) LEAKS_BETWEEN), "batch");
}

static void cycles_of_one_step_cannot_show_growth_on_the_cpu(void **state)
{
    struct trace trace = spelled_join(TEXTS(FILE_OF(STEP(1, 10, 5) ON_CPU(11, 8, 8)),
                                            FILE_OF(STEP(3, 20, 5) ON_CPU(21, 8, 16)),
                                            FILE_OF(STEP(5, 30, 5) ON_CPU(31, 8, 24))));
    struct outcome outcome = measure(&trace, NULL);
    assert_int_equal(outcome.history.devices.items[0].growth.verdict, GROWTH_TOO_FEW);
    assert_true(outcome.findings.count > 0);
    assert_string_equal(ARRAY_LAST(outcome.findings).cause, "too few of its 3 steps can show growth");
    outcome_free(&outcome);
    trace_free(&trace);
}

UNIT_SUITE(leaks)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(steps_warm_up_and_growth_across_cycles_match_brute_force),
        RECORDING_TEST(reserved_memory_has_steps_but_no_survivors),
        cmocka_unit_test(an_empty_last_step_does_not_hide_a_leak),
        cmocka_unit_test(of_nested_matches_the_outermost_counts),
        cmocka_unit_test(a_leak_between_steps_or_spans_counts),
        cmocka_unit_test(cycles_of_one_step_cannot_show_growth_on_the_cpu),
    };
    return cmocka_run_group_tests_name("step_history", tests, NULL, NULL);
}
