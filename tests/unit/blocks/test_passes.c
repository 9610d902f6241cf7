#include "blocks/passes.h"
#include "unit/memory/brute_passes.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

static const struct sample_event event = {.time = 1, .bytes = 8, .total = 8};

/* `expected` has a character for each time from 1 on: the number of the optimizer's step, "b" or ".". */
static void assert_places(const struct sample_span *spans, size_t count, const char *expected,
                          size_t loop_steps)
{
    struct sample sample;
    sample_make(&sample, &event, 1, spans, count);
    struct passes passes;
    passes_open(&passes, &sample.trace);
    struct buffer actual = {0};
    const struct time_range *latest = NULL;
    int number = 0;
    for (size_t time = 1; time <= strlen(expected); time++) {
        struct loop_place place = passes_at(&passes, (int64_t)time);
        if (place.optimizer_step && place.optimizer_step != latest)
            number++;
        latest = place.optimizer_step;
        if (place.optimizer_step)
            buffer_printf(&actual, "%d", number);
        else
            buffer_add(&actual, place.in_backward ? "b" : ".");
    }
    assert_string_equal(buffer_text(&actual), expected);
    assert_int_equal(passes.optimizer.has_backward, strchr(expected, 'b') != NULL);
    assert_int_equal(passes_at(&passes, LATEST_TIME).loop_steps, loop_steps);
    buffer_free(&actual);
    passes_close(&passes);
    sample_free(&sample);
}

static void a_span_has_its_start_and_not_its_end(void **state)
{
    const struct sample_span spans[] = {SAMPLE_NODE(2, 4), SAMPLE_NODE(5, 6), SAMPLE_OPTIMIZER(6, 8),
                                        SAMPLE_OPTIMIZER(8, 9), SAMPLE_NODE(10, 11)};
    assert_places(spans, COUNT_OF(spans), ".bb.b112.b.", 1);
}

static void backward_counts_on_any_thread_until_its_last_node_ends(void **state)
{
    const struct sample_span spans[] = {SAMPLE_STEP(1, 1, 9), SAMPLE_NODE(2, 7, .thread = 1),
                                        SAMPLE_NODE(3, 4, .thread = 2)};
    assert_places(spans, COUNT_OF(spans), ".bbbbb..", 0);
}

static void an_optimizer_that_wraps_another_makes_one_step(void **state)
{
    const struct sample_span spans[] = {SAMPLE_OPTIMIZER(2, 7), SAMPLE_OPTIMIZER(3, 5),
                                        SAMPLE_ANNOTATION("Optimizer.zero_grad#SGD.zero_grad", 7, 9)};
    assert_places(spans, COUNT_OF(spans), ".11111...", 1);
}

static void of_a_step_with_closures_only_what_follows_the_last_backward_pass_counts(void **state)
{
    const struct sample_span spans[] = {SAMPLE_OPTIMIZER(1, 10), SAMPLE_NODE(3, 4),
                                        SAMPLE_NODE(6, 8, .thread = 1)};
    assert_places(spans, COUNT_OF(spans), "..b..bb11.", 1);
}

static void a_step_that_is_cut_off_in_its_closure_does_not_count(void **state)
{
    const struct sample_span spans[] = {SAMPLE_OPTIMIZER(1, 5), SAMPLE_NODE(2, 3), SAMPLE_OPTIMIZER(6, 9)};
    assert_places(spans, COUNT_OF(spans), ".b11.....", 1);
}

static void an_optimizer_in_a_hook_of_backward_ends_no_step_of_the_loop(void **state)
{
    const struct sample_span spans[] = {SAMPLE_NODE(1, 4), SAMPLE_OPTIMIZER(2, 3), SAMPLE_NODE(4, 8),
                                        SAMPLE_OPTIMIZER(5, 7)};
    assert_places(spans, COUNT_OF(spans), "b1bb22b.", 0);
}

static void what_fsdp_does_after_the_last_node_is_backward_too(void **state)
{
    const struct sample_span spans[] = {SAMPLE_NODE(1, 3),
                                        SAMPLE_ANNOTATION("FSDP::root_post_backward_callback", 4, 6),
                                        SAMPLE_OPTIMIZER(7, 8)};
    assert_places(spans, COUNT_OF(spans), "bb.bb.1.", 1);
}

static void check_places(struct sample *sample)
{
    /* With few questions, whole steps lie between two of them. */
    uint32_t longest_stride = 1 + random_below(&sample->random, 20);
    struct passes passes;
    passes_open(&passes, &sample->trace);
    const struct time_range *latest = NULL;
    int64_t latest_step = 0;
    for (int64_t time = sample->spans.items[0].start; time <= ARRAY_LAST(sample->spans).end;
         time += 1 + random_below(&sample->random, longest_stride)) {
        struct loop_place place = passes_at(&passes, time);
        int64_t step = brute_optimizer_step(sample, time);
        assert_int_equal(place.in_backward, brute_in_backward(sample, time));
        assert_int_equal(place.optimizer_step != NULL, step != 0);
        if (step == 0)
            continue;
        assert_int_equal(place.optimizer_step == latest, step == latest_step);
        latest = place.optimizer_step;
        latest_step = step;
    }
    passes_close(&passes);
}

static void places_among_overlapping_spans_match_brute_force(void **state)
{
    sample_check_random(check_places);
}

UNIT_SUITE(passes)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_span_has_its_start_and_not_its_end),
        cmocka_unit_test(backward_counts_on_any_thread_until_its_last_node_ends),
        cmocka_unit_test(an_optimizer_that_wraps_another_makes_one_step),
        cmocka_unit_test(of_a_step_with_closures_only_what_follows_the_last_backward_pass_counts),
        cmocka_unit_test(a_step_that_is_cut_off_in_its_closure_does_not_count),
        cmocka_unit_test(an_optimizer_in_a_hook_of_backward_ends_no_step_of_the_loop),
        cmocka_unit_test(what_fsdp_does_after_the_last_node_is_backward_too),
        SAMPLE_TEST(places_among_overlapping_spans_match_brute_force),
    };
    return cmocka_run_group_tests_name("passes", tests, NULL, NULL);
}
