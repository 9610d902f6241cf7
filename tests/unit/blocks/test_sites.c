/* The owners that a model's frames lead to: through sequence numbers, and past frames that are skipped. */
#include "blocks/owners.h"
#include "blocks/sites.h"
#include "store/cursor.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

#define LIBRARY_CALL "/venv/site-packages/transformers/llama.py(7): forward"
#define LIBRARY_METHOD "/venv/site-packages/transformers/llama.py(7): Net.forward"

enum { MAIN_THREAD, BACKWARD_THREAD };

static const struct sample_span spans[] = {
    SAMPLE_CALL("train.py(3): step", 10, 200),
    SAMPLE_CALL("nn.Module: Net_0", 20, 90),
    SAMPLE_CALL(LIBRARY_CALL, 21, 89),
    SAMPLE_CALL("nn.Module: Linear_0", 30, 50),
    SAMPLE_CALL("torch/linear.py(9): forward", 31, 49),
    SAMPLE_CALL("/tmp/torchinductor_me/ab/cab.py(5): call", 32, 48),
    SAMPLE_OPERATOR("aten::mm", 35, 45, .sequence = 7),
    SAMPLE_NODE(110, 130, .thread = BACKWARD_THREAD, .sequence = 7),
    SAMPLE_OPERATOR("MmBackward0", 111, 129, .thread = BACKWARD_THREAD, .sequence = 7),
    SAMPLE_CALL("hooks.py(2): clip", 120, 125, .thread = BACKWARD_THREAD),
    SAMPLE_CALL("nn.Module: Norm_0", 121, 124, .thread = BACKWARD_THREAD),
    SAMPLE_NODE(140, 150, .thread = BACKWARD_THREAD),
    SAMPLE_NODE(160, 170),
    /* A hook has run an operator and a backward pass first, so only the node's work has the number. */
    SAMPLE_NODE(180, 195, .thread = BACKWARD_THREAD),
    SAMPLE_OPERATOR("aten::clamp", 181, 183, .thread = BACKWARD_THREAD),
    SAMPLE_NODE(183, 184, .thread = BACKWARD_THREAD, .sequence = 9),
    SAMPLE_OPERATOR("MmBackward0", 185, 190, .thread = BACKWARD_THREAD, .sequence = 7),
};

static const struct sample_event in_forward = {.time = 40, .bytes = 8};
static const struct sample_event in_node = {.time = 115, .thread = BACKWARD_THREAD, .bytes = 8};

/* `skip` may be NULL. */
static void assert_owner(struct sample_event event, enum grouping by, char *skip, const char *expected)
{
    struct sample sample;
    sample_make(&sample, &event, 1, spans, COUNT_OF(spans));
    char *patterns[] = {"matches nothing", skip};
    struct sites sites = {0};
    struct site_finder *finder =
        site_finder_open(&sample.trace, (struct frame_skips){.patterns = patterns, .count = skip ? 2 : 0},
                         by == BY_STACK, &sites);
    struct cursor *cursor = trace_open_memory_events(&sample.trace);
    struct location location = site_finder_location(finder, cursor_next(cursor));
    site_finder_close(finder);

    struct buffer scratch = {0};
    struct buffer owner = {0};
    buffer_add_slice(&owner, grouping_owner(by, &sites, location, ROLE_PERSISTENT, &scratch));
    assert_string_equal(buffer_text(&owner), expected);
    buffer_free(&owner);
    buffer_free(&scratch);
    cursor_close(cursor);
    sites_free(&sites);
    sample_free(&sample);
}

static void generated_code_owns_nothing(void **state)
{
    assert_owner(in_forward, BY_FRAME, NULL, LIBRARY_METHOD);
}

static void a_skipped_frame_leaves_its_blocks_to_its_caller(void **state)
{
    assert_owner(in_forward, BY_FRAME, "transformers/*", "train.py(3): step");
    assert_owner(in_forward, BY_FRAME, "*: forward", "train.py(3): step");
    assert_owner(in_forward, BY_FRAME, "*: Net.forward", "train.py(3): step");
    assert_owner(in_forward, BY_FRAME, "*: Linear.forward", LIBRARY_METHOD);
    assert_owner(in_forward, BY_FRAME, "*.py", "aten::mm");
    assert_owner(in_forward, BY_MODULE, NULL, "Linear");
    assert_owner(in_forward, BY_MODULE, "*Linear*", "Net");
}

static void a_stack_lacks_generated_and_skipped_frames(void **state)
{
    assert_owner(
        in_forward, BY_STACK, "transformers/*",
        "train.py(3): step;nn.Module: Net_0;nn.Module: Linear_0;torch/linear.py(9): forward;aten::mm");
}

static void a_block_from_backward_goes_to_where_its_forward_operator_was_called(void **state)
{
    assert_owner(in_node, BY_MODULE, NULL, "Linear (backward)");
    assert_owner(in_node, BY_FRAME, NULL, LIBRARY_METHOD " (backward)");
    assert_owner(in_node, BY_OP, NULL, "MmBackward0");
}

static void skips_apply_to_the_forward_operator_too(void **state)
{
    assert_owner(in_node, BY_FRAME, "transformers/*", "train.py(3): step (backward)");
    assert_owner(in_node, BY_MODULE, "*Linear*", "Net (backward)");
}

static void a_call_or_a_module_inside_a_node_owns_its_blocks(void **state)
{
    const struct sample_event in_hook = {.time = 122, .thread = BACKWARD_THREAD, .bytes = 8};
    assert_owner(in_hook, BY_FRAME, NULL, "hooks.py(2): clip");
    assert_owner(in_hook, BY_MODULE, NULL, "Norm");
}

static void a_node_without_a_number_goes_to_the_call_that_started_it_or_else_to_itself(void **state)
{
    const struct sample_event on_main_thread = {.time = 165, .bytes = 8};
    const struct sample_event on_its_own = {.time = 145, .thread = BACKWARD_THREAD, .bytes = 8};
    assert_owner(on_main_thread, BY_FRAME, NULL, "train.py(3): step (backward)");
    assert_owner(on_its_own, BY_FRAME, NULL, SAMPLE_NODE_NAME);
    assert_owner(on_its_own, BY_MODULE, NULL, "(backward)");
}

static void a_node_with_a_hook_is_known_by_the_number_of_its_work(void **state)
{
    const struct sample_event in_work = {.time = 187, .thread = BACKWARD_THREAD, .bytes = 8};
    const struct sample_event after_work = {.time = 192, .thread = BACKWARD_THREAD, .bytes = 8};
    assert_owner(in_work, BY_MODULE, NULL, "Linear (backward)");
    assert_owner(after_work, BY_MODULE, NULL, "Linear (backward)");
}

static void a_site_is_the_same_in_every_step_whatever_the_annotations_are_called(void **state)
{
    const struct sample_span steps[] = {
        SAMPLE_STEP(1, 10, 20),
        SAMPLE_CALL("a.py(1): f", 11, 19),
        SAMPLE_ANNOTATION("request 1", 12, 18),
        SAMPLE_OPERATOR("aten::mm", 13, 15),
        SAMPLE_OPERATOR("aten::add", 15, 17),
        SAMPLE_STEP(2, 20, 30),
        SAMPLE_CALL("a.py(1): f", 21, 29),
        SAMPLE_ANNOTATION("request 2", 22, 28),
        SAMPLE_OPERATOR("aten::mm", 23, 25),
    };
    const struct sample_event events[] = {
        {.time = 14, .bytes = 8}, {.time = 16, .bytes = 8}, {.time = 24, .bytes = 8}};
    struct sample sample;
    sample_make(&sample, events, COUNT_OF(events), steps, COUNT_OF(steps));
    struct sites sites = {0};
    struct site_finder *finder = site_finder_open(&sample.trace, (struct frame_skips){0}, false, &sites);
    struct cursor *cursor = trace_open_memory_events(&sample.trace);
    struct location locations[COUNT_OF(events)];
    for (size_t i = 0; i < COUNT_OF(events); i++)
        locations[i] = site_finder_location(finder, cursor_next(cursor));

    assert_int_equal(locations[2].site, locations[0].site);
    assert_int_not_equal(locations[1].site, locations[0].site);
    assert_int_equal(sites.list.count, 4);
    struct buffer scratch = {0};
    assert_true(slice_is(grouping_owner(BY_STACK, &sites, locations[2], ROLE_PERSISTENT, &scratch),
                         "ProfilerStep;a.py(1): f;request 2;aten::mm"));
    buffer_free(&scratch);
    cursor_close(cursor);
    site_finder_close(finder);
    sites_free(&sites);
    sample_free(&sample);
}

#define OPTIMIZER_STEP "Optimizer.step#SGD.step"

static const struct sample_span optimizer_steps[] = {
    /* This step has a closure, with a node on each thread. */
    SAMPLE_OPTIMIZER(10, 100),
    SAMPLE_CALL("nn.Module: Net_0", 20, 30),
    SAMPLE_ANNOTATION("loss", 40, 45),
    SAMPLE_NODE(50, 60),
    SAMPLE_NODE(70, 80, .thread = BACKWARD_THREAD),
    /* This one runs in a hook. */
    SAMPLE_NODE(110, 150),
    SAMPLE_OPTIMIZER(120, 140),
    /* The closure of this one never reaches its backward pass. */
    SAMPLE_OPTIMIZER(200, 300),
    SAMPLE_CALL("nn.Module: Net_0", 220, 230),
};

static void assert_phase(int64_t time, uint32_t thread, const char *expected)
{
    const struct sample_event event = {.time = time, .thread = thread, .bytes = 8};
    struct sample sample;
    sample_make(&sample, &event, 1, optimizer_steps, COUNT_OF(optimizer_steps));
    struct sites sites = {0};
    struct site_finder *finder = site_finder_open(&sample.trace, (struct frame_skips){0}, false, &sites);
    struct cursor *cursor = trace_open_memory_events(&sample.trace);
    struct location location = site_finder_phase(finder, cursor_next(cursor));
    assert_string_equal(names_text(&sites.texts, location.phase), expected);
    cursor_close(cursor);
    site_finder_close(finder);
    sites_free(&sites);
    sample_free(&sample);
}

static void the_passes_of_a_closure_are_not_the_optimizers_work(void **state)
{
    assert_phase(25, MAIN_THREAD, "(forward and other)");
    assert_phase(35, MAIN_THREAD, "(forward and other)");
    assert_phase(42, MAIN_THREAD, "loss");
    assert_phase(55, MAIN_THREAD, "(backward)");
    assert_phase(75, BACKWARD_THREAD, "(backward)");
    assert_phase(80, MAIN_THREAD, OPTIMIZER_STEP);
    assert_phase(225, MAIN_THREAD, "(forward and other)");
    assert_phase(235, MAIN_THREAD, OPTIMIZER_STEP);
}

static void an_optimizer_that_steps_in_a_node_keeps_its_phase(void **state)
{
    assert_phase(115, MAIN_THREAD, "(backward)");
    assert_phase(130, MAIN_THREAD, OPTIMIZER_STEP);
}

UNIT_SUITE(sites)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_code_owns_nothing),
        cmocka_unit_test(the_passes_of_a_closure_are_not_the_optimizers_work),
        cmocka_unit_test(an_optimizer_that_steps_in_a_node_keeps_its_phase),
        cmocka_unit_test(a_skipped_frame_leaves_its_blocks_to_its_caller),
        cmocka_unit_test(a_stack_lacks_generated_and_skipped_frames),
        cmocka_unit_test(a_block_from_backward_goes_to_where_its_forward_operator_was_called),
        cmocka_unit_test(skips_apply_to_the_forward_operator_too),
        cmocka_unit_test(a_call_or_a_module_inside_a_node_owns_its_blocks),
        cmocka_unit_test(a_node_without_a_number_goes_to_the_call_that_started_it_or_else_to_itself),
        cmocka_unit_test(a_node_with_a_hook_is_known_by_the_number_of_its_work),
        cmocka_unit_test(a_site_is_the_same_in_every_step_whatever_the_annotations_are_called),
    };
    return cmocka_run_group_tests_name("frames", tests, NULL, NULL);
}
