#include "model/phase_outline.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

static void write_stretch(void *context, const struct phase_interval *stretch)
{
    buffer_add_slice(context, stretch->name);
    buffer_printf(context, " %d-%d;", (int)stretch->from, (int)stretch->to);
}

static void assert_outline(const struct sample_span *spans, size_t count, const char *expected)
{
    const struct sample_event event = {.time = 1, .bytes = 8, .total = 8};
    struct sample sample;
    sample_make(&sample, &event, 1, spans, count);
    struct buffer actual = {0};
    phase_outline_sweep(&sample.trace, write_stretch, &actual);
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    sample_free(&sample);
}

static void the_innermost_annotation_has_the_time(void **state)
{
    const struct sample_span spans[] = {
        SAMPLE_ANNOTATION("train", 10, 90),
        SAMPLE_ANNOTATION("model", 20, 50),
        SAMPLE_OPERATOR("aten::mm", 25, 28),
        SAMPLE_ANNOTATION("loss", 30, 50),
        SAMPLE_NODE(60, 70),
    };
    assert_outline(spans, COUNT_OF(spans), "train 10-20;model 20-30;loss 30-50;train 50-90;");
}

static void an_annotation_inside_an_operator_has_its_time_too(void **state)
{
    const struct sample_span spans[] = {
        SAMPLE_OPERATOR("CheckpointFunction", 10, 90),
        SAMPLE_ANNOTATION("attention", 20, 90),
    };
    assert_outline(spans, COUNT_OF(spans), "(forward and other) 10-20;attention 20-90;");
}

static void outside_annotations_a_pass_runs_from_its_first_operator_to_its_last(void **state)
{
    const struct sample_span spans[] = {
        SAMPLE_OPERATOR("aten::mm", 10, 15),
        SAMPLE_OPERATOR("aten::add", 20, 25),
        SAMPLE_NODE(30, 35),
        SAMPLE_OPERATOR("aten::mm", 31, 34),
        SAMPLE_NODE(40, 45),
        SAMPLE_OPTIMIZER(50, 60),
    };
    assert_outline(spans, COUNT_OF(spans),
                   "(forward and other) 10-25;(backward) 30-45;Optimizer.step#SGD.step 50-60;");
}

static void an_optimizer_has_only_the_time_after_its_closure(void **state)
{
    const struct sample_span spans[] = {
        SAMPLE_OPTIMIZER(10, 90),         SAMPLE_OPERATOR("aten::mm", 15, 25),   SAMPLE_NODE(30, 35),
        SAMPLE_NODE(40, 45, .thread = 1), SAMPLE_OPERATOR("aten::add_", 50, 60),
    };
    assert_outline(spans, COUNT_OF(spans),
                   "(forward and other) 15-25;(backward) 30-45;Optimizer.step#SGD.step 45-90;");
}

static void a_new_step_starts_a_new_stretch(void **state)
{
    const struct sample_span spans[] = {
        SAMPLE_STEP(1, 10, 20),
        SAMPLE_OPERATOR("aten::mm", 11, 15),
        SAMPLE_STEP(2, 20, 30),
        SAMPLE_OPERATOR("aten::mm", 21, 25),
    };
    assert_outline(spans, COUNT_OF(spans), "(forward and other) 11-15;(forward and other) 21-25;");
}

static void of_other_threads_only_backward_counts(void **state)
{
    const struct sample_span spans[] = {
        SAMPLE_STEP(1, 10, 90),
        SAMPLE_ANNOTATION("prefetch", 11, 20, .thread = 1),
        SAMPLE_OPERATOR("aten::copy_", 21, 25, .thread = 1),
        SAMPLE_NODE(30, 40, .thread = 2),
        SAMPLE_OPERATOR("aten::item", 35, 50),
    };
    assert_outline(spans, COUNT_OF(spans), "(backward) 30-40;");
}

static void an_annotation_inside_a_node_does_not_cut_the_pass(void **state)
{
    const struct sample_span spans[] = {
        SAMPLE_ANNOTATION("backward", 5, 50),
        SAMPLE_NODE(10, 20),
        SAMPLE_ANNOTATION("gloo:all_reduce", 12, 18),
    };
    assert_outline(spans, COUNT_OF(spans), "(forward and other) 1-2;backward 5-50;");
}

static void a_wrapper_is_a_phase_only_outside_any_other_and_a_module_never(void **state)
{
    const struct sample_span spans[] = {
        SAMPLE_ANNOTATION("forward", 10, 30),
        SAMPLE_ANNOTATION("DistributedDataParallel.forward", 12, 28),
        SAMPLE_ANNOTATION("## Call CompiledFxGraph f62a3ybw ##", 40, 60),
        SAMPLE_ANNOTATION("[pl][module]torch.nn.Linear: net", 45, 55),
    };
    assert_outline(spans, COUNT_OF(spans),
                   "(forward and other) 1-2;forward 10-30;## Call CompiledFxGraph 40-60;");
}

static void check_stretch(void *context, const struct phase_interval *stretch)
{
    int64_t *previous_end = context;
    assert_true(*previous_end <= stretch->from && stretch->from < stretch->to);
    *previous_end = stretch->to;
}

static void check_order(struct sample *sample)
{
    int64_t end = 0;
    phase_outline_sweep(&sample->trace, check_stretch, &end);
    /* Every sample starts with an operator on its main thread. */
    assert_true(end >= sample->spans.items[0].end);
}

static void stretches_follow_one_another_however_the_spans_overlap(void **state)
{
    sample_check_random(check_order);
}

UNIT_SUITE(phase_outline)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_innermost_annotation_has_the_time),
        cmocka_unit_test(an_annotation_inside_an_operator_has_its_time_too),
        cmocka_unit_test(outside_annotations_a_pass_runs_from_its_first_operator_to_its_last),
        cmocka_unit_test(an_optimizer_has_only_the_time_after_its_closure),
        cmocka_unit_test(a_new_step_starts_a_new_stretch),
        cmocka_unit_test(of_other_threads_only_backward_counts),
        cmocka_unit_test(an_annotation_inside_a_node_does_not_cut_the_pass),
        cmocka_unit_test(a_wrapper_is_a_phase_only_outside_any_other_and_a_module_never),
        SAMPLE_TEST(stretches_follow_one_another_however_the_spans_overlap),
    };
    return cmocka_run_group_tests_name("phase_outline", tests, NULL, NULL);
}
