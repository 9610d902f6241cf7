#include "base/units.h"
#include "base/unknown.h"
#include "memory/steps.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

#include <stdlib.h>

static void check_span(const struct sample *sample, enum sample_device device, const struct record *span,
                       const struct step_levels *levels)
{
    size_t first = brute_position(sample, span->time);
    size_t last = brute_position(sample, span->span.end);
    size_t peak = brute_peak_position(sample, device, first, last);
    assert_int_equal(levels->start, brute_level(sample, device, first));
    assert_int_equal(levels->peak, brute_level(sample, device, peak));
    assert_int_equal(levels->end, brute_level(sample, device, last));
}

static void check_steps(struct sample *sample)
{
    record_list spans = {0};
    ARRAY_EACH (span, sample->spans)
        if (span->thread == sample->main_thread)
            *ARRAY_PUSH(spans) = (struct record){.time = span->start, .span = {.end = span->end}};
    bool *has_events = alloc_zeroed(spans.count, sizeof *has_events);
    struct step_levels *result = steps_measure(&sample->trace, &sample->summary, &spans, has_events);
    for (size_t i = 0; i < spans.count; i++) {
        const struct record *span = &spans.items[i];
        assert_int_equal(has_events[i],
                         brute_position(sample, span->time) < brute_position(sample, span->span.end));
    }
    free(has_events);
    const struct step_levels *levels = result;
    ARRAY_EACH (device, sample->summary.devices) {
        ARRAY_EACH (span, spans) {
            check_span(sample, sample_device_named(device->name), span, levels);
            levels++;
        }
    }
    free(result);
    free(spans.items);
}

static void levels_in_overlapping_spans_match_brute_force(void **state)
{
    sample_check_random(check_steps);
}

/* The growth of steps that each end that many bytes above their start. The first does not count. */
static struct growth growth_of(const int64_t *changes, size_t count)
{
    struct step_levels *steps = alloc_zeroed(count, sizeof *steps);
    bool *counts = alloc_zeroed(count, sizeof *counts);
    int64_t level = GIB;
    for (size_t i = 0; i < count; i++) {
        steps[i] = (struct step_levels){.start = level, .peak = 2 * GIB, .end = level + changes[i]};
        counts[i] = i > 0;
        level += changes[i];
    }
    struct growth growth = steps_growth(steps, counts, count);
    free(counts);
    free(steps);
    return growth;
}

static void the_figures_leave_out_a_step_that_does_not_count(void **state)
{
    const int64_t changes[] = {500 * MIB, 40, -10, 0, 7};
    struct growth growth = growth_of(changes, COUNT_OF(changes));
    assert_int_equal(growth.steps, 4);
    assert_int_equal(growth.rising, 2);
    assert_int_equal(growth.net, 37);
    assert_int_equal(growth.median, 0);
    assert_int_equal(growth.verdict, GROWTH_STEADY);
}

static void fewer_than_three_steps_are_not_judged(void **state)
{
    const int64_t changes[] = {MIB, 2 * MIB, 3 * MIB};
    assert_int_equal(growth_of(changes, 0).verdict, GROWTH_TOO_FEW);
    assert_int_equal(growth_of(changes, 1).median, UNKNOWN);
    assert_int_equal(growth_of(changes, 1).net, UNKNOWN);
    assert_int_equal(growth_of(changes, 2).net, 2 * MIB);
    assert_int_equal(growth_of(changes, 2).verdict, GROWTH_TOO_FEW);
    assert_int_equal(growth_of(changes, 3).verdict, GROWTH_GROWING);
}

static void growing_takes_more_than_three_steps_in_four(void **state)
{
    const int64_t changes[] = {0, 1, 1, 1, 0, 1};
    assert_int_equal(growth_of(changes, 5).verdict, GROWTH_STEADY);
    assert_int_equal(growth_of(changes, 6).verdict, GROWTH_GROWING);
}

static void a_mebibyte_in_few_steps_is_uneven(void **state)
{
    const int64_t enough[] = {0, 0, MIB, 0};
    const int64_t too_little[] = {0, 0, MIB, -1};
    assert_int_equal(growth_of(enough, COUNT_OF(enough)).verdict, GROWTH_UNEVEN);
    assert_int_equal(growth_of(too_little, COUNT_OF(too_little)).verdict, GROWTH_STEADY);
}

static void a_long_run_that_climbs_throughout_is_growing_whatever_the_rhythm(void **state)
{
    int64_t changes[61] = {0};
    const size_t rises[] = {3, 8, 17, 21, 26, 38, 43, 44, 55};
    for (size_t i = 0; i < COUNT_OF(rises); i++)
        changes[rises[i]] = MIB;
    struct growth growth = growth_of(changes, COUNT_OF(changes));
    assert_int_equal(growth.verdict, GROWTH_NOW_AND_THEN);
    assert_int_equal(steps_growth_rate(&growth), 9 * MIB / 60 + 1);
    assert_int_equal(growth_of(changes, FEWEST_STEPS_OF_A_LONG_RUN).verdict, GROWTH_UNEVEN);
}

static void a_long_run_that_levels_off_or_comes_back_down_stays_uneven(void **state)
{
    const int64_t warm_up[61] = {[3] = MIB, [8] = MIB, [17] = MIB, [26] = MIB};
    assert_int_equal(growth_of(warm_up, COUNT_OF(warm_up)).verdict, GROWTH_UNEVEN);

    /* Each part ends higher than the one before, but starts from the same level. */
    int64_t swings[61] = {0};
    for (int64_t part = 1; part <= 6; part++) {
        swings[part * 10 - 9] = -(part - 1) * MIB;
        swings[part * 10] = part * MIB;
    }
    assert_int_equal(growth_of(swings, COUNT_OF(swings)).verdict, GROWTH_UNEVEN);
}

static void a_limit_applies_to_the_mean_rounded_up(void **state)
{
    assert_int_equal(steps_growth_rate(&(struct growth){.steps = 3, .net = 30}), 10);
    assert_int_equal(steps_growth_rate(&(struct growth){.steps = 3, .net = 31}), 11);
    assert_int_equal(steps_growth_rate(&(struct growth){.steps = 3, .net = -31}), -10);
}

static void one_step_that_frees_much_does_not_undo_a_leak(void **state)
{
    const int64_t changes[] = {0, 8, 8, 8, -40, 8, 8};
    struct growth growth = growth_of(changes, COUNT_OF(changes));
    assert_int_equal(growth.net, 0);
    assert_int_equal(steps_growth_rate(&growth), 8);
}

static void a_last_step_that_gives_back_what_several_added_does_not_count(void **state)
{
    const int64_t clean_up[] = {0, 8, 8, 8, -32};
    struct growth growth = growth_of(clean_up, COUNT_OF(clean_up));
    assert_true(growth.ends_in_clean_up);
    assert_int_equal(growth.verdict, GROWTH_GROWING);
    assert_int_equal(steps_growth_rate(&growth), 8);

    const int64_t alternating[] = {0, 8, -8, 8, -8};
    growth = growth_of(alternating, COUNT_OF(alternating));
    assert_false(growth.ends_in_clean_up);
    assert_int_equal(steps_growth_rate(&growth), 0);
}

UNIT_SUITE(steps)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(levels_in_overlapping_spans_match_brute_force),
        cmocka_unit_test(the_figures_leave_out_a_step_that_does_not_count),
        cmocka_unit_test(fewer_than_three_steps_are_not_judged),
        cmocka_unit_test(growing_takes_more_than_three_steps_in_four),
        cmocka_unit_test(a_long_run_that_climbs_throughout_is_growing_whatever_the_rhythm),
        cmocka_unit_test(a_long_run_that_levels_off_or_comes_back_down_stays_uneven),
        cmocka_unit_test(a_mebibyte_in_few_steps_is_uneven),
        cmocka_unit_test(a_limit_applies_to_the_mean_rounded_up),
        cmocka_unit_test(one_step_that_frees_much_does_not_undo_a_leak),
        cmocka_unit_test(a_last_step_that_gives_back_what_several_added_does_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
