/* The names that a snapshot's stacks get in a trace, and their places in the training loop. */
#include "unit/suite.h"

#include "unit/formats/snapshot/pickled.h"

#define IN_TORCH(file, function) FRAME("/env/site-packages/torch/" file, 3, function)
#define IN_OPERATOR FRAME("??", 0, "at::_ops::mm::call()")
#define IN_NODE FRAME("??", 0, "torch::autograd::generated::MmBackward0::apply()")

/* The second allocation is the one that is looked at. Its frames are innermost first. */
#define ALLOCATION_AFTER(earlier_frames, frames)                                                             \
    SNAPSHOT(SEGMENT(0, 2K, USED(1K) USED(1K)),                                                              \
             ENTRY_AT(1, alloc, 0, 1K, earlier_frames) ENTRY_AT(2, alloc, 1K, 1K, frames))
#define ALLOCATION(frames) ALLOCATION_AFTER(IN_FORWARD, frames)

/* `expected` has the last event's frames, outermost first, and then its places. */
static void assert_stack(const char *literal, const char *expected)
{
    struct trace trace;
    pickled_load(literal, &trace);
    uint32_t number = 0;
    struct cursor *cursor = trace_open_memory_events(&trace);
    for (const struct record *record; (record = cursor_next(cursor));)
        number = record->thread;
    cursor_close(cursor);

    const struct carried_stack *stack = &trace.stacks.list.items[number];
    struct buffer text = {0};
    for (size_t i = 0; i < stack->count; i++)
        buffer_printf(&text, "%s;",
                      names_text(&trace.names, trace.stacks.frames.items[stack->first + i].name));
    if (stack->in_backward)
        buffer_add(&text, " in backward");
    if (stack->in_optimizer)
        buffer_add(&text, " in optimizer");
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    trace_free(&trace);
}

static void calls_and_operators_are_named_and_other_frames_dropped(void **state)
{
    assert_stack(
        ALLOCATION(FRAME("??", 0, "malloc") IN_OPERATOR FRAME("/job/net.py", 54, "forward") IN_FORWARD),
        "train.py(7): main;net.py(54): forward;aten::mm;");
}

static void a_line_that_is_none_is_shown_as_0(void **state)
{
    assert_stack(ALLOCATION(FRAME("net.py", -1, "f")), "net.py(0): f;");
}

static void the_engines_frame_takes_the_name_of_its_node(void **state)
{
    assert_stack(ALLOCATION(IN_OPERATOR IN_NODE IN_BACKWARD), "MmBackward0;aten::mm; in backward");
    assert_stack(ALLOCATION(IN_OPERATOR IN_BACKWARD), "(backward);aten::mm; in backward");
}

static void pythons_call_of_the_engine_starts_backward(void **state)
{
    assert_stack(
        ALLOCATION(IN_TORCH("autograd/graph.py", "_engine_run_backward") IN_FORWARD),
        "train.py(7): main;torch/autograd/graph.py(3): _engine_run_backward;(backward); in backward");
}

static void a_checkpoint_is_in_backward_only_as_the_outermost_frame(void **state)
{
    assert_stack(ALLOCATION(IN_TORCH("utils/checkpoint.py", "f")),
                 "(backward);torch/utils/checkpoint.py(3): f; in backward");
    assert_stack(ALLOCATION(IN_TORCH("utils/checkpoint.py", "f") IN_FORWARD),
                 "train.py(7): main;torch/utils/checkpoint.py(3): f;");
}

static void the_optimizers_step_excludes_a_closures_backward_and_zero_grad(void **state)
{
    assert_stack(ALLOCATION(IN_OPTIMIZER), "torch/optim/optimizer.py(9): wrapper; in optimizer");
    assert_stack(ALLOCATION(IN_BACKWARD IN_OPTIMIZER),
                 "torch/optim/optimizer.py(9): wrapper;(backward); in backward");
    assert_stack(ALLOCATION(IN_TORCH("optim/optimizer.py", "zero_grad")),
                 "torch/optim/optimizer.py(3): zero_grad;");
}

static void no_frames_mean_backward_only_where_pythons_alone_are_recorded(void **state)
{
    assert_stack(ALLOCATION_AFTER(IN_FORWARD, ""), "(backward); in backward");
    assert_stack(ALLOCATION_AFTER(IN_OPERATOR, ""), "");
    assert_stack(ALLOCATION_AFTER("", ""), "");
}

static void an_allocation_without_frames_takes_those_of_its_surviving_block(void **state)
{
    assert_stack(SNAPSHOT(SEGMENT(0, 1K, OWNED(1K, IN_FORWARD)), ENTRY(alloc, 0, 1K)), "train.py(7): main;");
}

static void installed_packages_are_listed(void **state)
{
    struct trace trace;
    pickled_load(ALLOCATION(FRAME("/env/site-packages/timm/mlp.py", 1, "f")), &trace);
    assert_int_equal(names_count(&trace.stacks.packages), 1);
    assert_string_equal(names_text(&trace.stacks.packages, 0), "timm");
    trace_free(&trace);
}

static void references_to_a_list_as_it_grows_cost_no_more_than_the_files_size(void **state)
{
    enum { DEPTH = 2000 };
    struct buffer literal = {0};
    buffer_add(&literal, "{segments:[" SEGMENT(0, 1K, GAP(1K)) "] frame:" IN_FORWARD "=0 list:[@0]");
    for (int i = 0; i < DEPTH; i++)
        buffer_printf(&literal, "=%d =%d +@0]", 2 * i + 1, 2 * i + 2);
    buffer_add(&literal, "device_traces:[[");
    for (int i = 0; i < DEPTH; i++)
        buffer_printf(&literal, "{action:oom size:1 frames:@%d}", 2 * i + 1);
    buffer_add(&literal, ENTRY_AT(1, alloc, 0, 1, "@0") FREE(0, 1) "]]}");
    struct trace trace;
    pickled_load(buffer_text(&literal), &trace);
    assert_in_range(trace.stacks.frames.count, 1, literal.length);
    trace_free(&trace);
    buffer_free(&literal);
}

/* Compiled code */

#define IN_FX(members) "{filename:'fx_generated__abc.py' line:9 name:forward fx_node_name:relu " members "}"
#define IN_INDUCTOR                                                                                          \
    FRAME("/tmp/torchinductor_me/ab/cabcdefghijklmnopqrstuvwxyz234567abcdefghijklmnopqrs.py", 80, "call")
#define TRACED(line, function)                                                                               \
    "  File \"/job/net.py\", line " #line ", in " function "\n    y = f(x)\n        ^^^^\n"
#define FOUR_TIMES(text) text text text text
#define LABELLED(label, frames)                                                                              \
    SNAPSHOT(SEGMENT(0, 1K, USED(1K)),                                                                       \
             "{action:alloc addr:0 size:1K user_metadata:'" label "' frames:[" frames "]}")

static void an_original_trace_stands_for_its_compiled_frame(void **state)
{
    assert_stack(
        ALLOCATION_AFTER(IN_FX("fx_original_trace:'" TRACED(7, "forward") TRACED(5, "attend") "'") "=0",
                         IN_OPERATOR "@0" IN_FORWARD),
        "train.py(7): main;net.py(7): forward;net.py(5): attend;aten::mm;");
}

static void only_the_innermost_frames_of_a_long_original_trace_are_kept(void **state)
{
    assert_stack(ALLOCATION(IN_FX("fx_original_trace:'" TRACED(1, "outer")
                                      FOUR_TIMES(FOUR_TIMES(TRACED(2, "f"))) "'")),
                 FOUR_TIMES(FOUR_TIMES("net.py(2): f;")));
}

static void a_compiled_frame_without_an_original_trace_is_generated_code(void **state)
{
    assert_stack(ALLOCATION(IN_FX("") IN_FORWARD), "train.py(7): main;<eval_with_key>(9): forward;");
    assert_stack(ALLOCATION(IN_FX("fx_original_trace:'File \"a.py\", line x, in f\nFile \"'") IN_FORWARD),
                 "train.py(7): main;<eval_with_key>(9): forward;");
}

static void a_label_is_the_innermost_call_only_where_no_own_line_allocates(void **state)
{
    assert_stack(LABELLED("encoder", IN_TORCH("_ops.py", "call") IN_FX("") IN_FORWARD),
                 "train.py(7): main;<eval_with_key>(9): forward;torch/_ops.py(3): call;encoder;");
    assert_stack(LABELLED("encoder", IN_INDUCTOR),
                 "cabcdefghijklmnopqrstuvwxyz234567abcdefghijklmnopqrs.py(80): call;encoder;");
    assert_stack(LABELLED("encoder", IN_NODE IN_BACKWARD), "MmBackward0; in backward");
    assert_stack(LABELLED("encoder", IN_FX("") IN_BACKWARD),
                 "(backward);<eval_with_key>(9): forward;encoder; in backward");
    assert_stack(LABELLED("encoder", IN_OPERATOR), "aten::mm;encoder;");
    assert_stack(LABELLED("encoder", IN_FORWARD IN_FX("")), "<eval_with_key>(9): forward;train.py(7): main;");
    assert_stack(LABELLED("", IN_FX("")), "<eval_with_key>(9): forward;");
}

UNIT_SUITE(stack_loader)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_and_operators_are_named_and_other_frames_dropped),
        cmocka_unit_test(a_line_that_is_none_is_shown_as_0),
        cmocka_unit_test(the_engines_frame_takes_the_name_of_its_node),
        cmocka_unit_test(pythons_call_of_the_engine_starts_backward),
        cmocka_unit_test(a_checkpoint_is_in_backward_only_as_the_outermost_frame),
        cmocka_unit_test(the_optimizers_step_excludes_a_closures_backward_and_zero_grad),
        cmocka_unit_test(no_frames_mean_backward_only_where_pythons_alone_are_recorded),
        cmocka_unit_test(an_allocation_without_frames_takes_those_of_its_surviving_block),
        cmocka_unit_test(installed_packages_are_listed),
        cmocka_unit_test(references_to_a_list_as_it_grows_cost_no_more_than_the_files_size),
        cmocka_unit_test(an_original_trace_stands_for_its_compiled_frame),
        cmocka_unit_test(only_the_innermost_frames_of_a_long_original_trace_are_kept),
        cmocka_unit_test(a_compiled_frame_without_an_original_trace_is_generated_code),
        cmocka_unit_test(a_label_is_the_innermost_call_only_where_no_own_line_allocates),
    };
    return cmocka_run_group_tests_name("stack_loader", tests, NULL, NULL);
}
