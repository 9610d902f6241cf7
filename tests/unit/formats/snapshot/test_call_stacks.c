#include "unit/suite.h"

#include "formats/snapshot/call_stacks.h"

struct tables {
    struct names texts;
    struct call_stacks stacks;
};

static uint32_t add_frame(struct tables *tables, const char *file, const char *function, int64_t line)
{
    struct call_frame frame = {.line = line};
    frame.file = names_add(&tables->texts, slice_of(file));
    frame.function = names_add(&tables->texts, slice_of(function));
    return call_stacks_add_frame(&tables->stacks, &tables->texts, frame);
}

static void free_tables(struct tables *tables)
{
    names_free(&tables->texts);
    call_stacks_free(&tables->stacks);
}

static uint32_t add_two_frames(struct call_stacks *stacks, uint32_t inner_part, uint32_t inner,
                               uint32_t outer)
{
    call_stacks_start(stacks, inner_part);
    call_stacks_extend(stacks, inner);
    call_stacks_extend(stacks, outer);
    return call_stacks_finish(stacks);
}

static void assert_kind(const char *file, const char *function, enum frame_kind kind)
{
    struct tables tables = {0};
    uint32_t frame = add_frame(&tables, file, function, 1);
    assert_int_not_equal(frame, IGNORED_FRAME);
    assert_int_equal(call_stacks_kind(&tables.stacks, frame), kind);
    free_tables(&tables);
}

static void a_frames_kind_follows_from_its_file_and_function(void **state)
{
    assert_kind("train.py", "main", FRAME_PYTHON);
    assert_kind("<ipython-input-3>", "<module>", FRAME_PYTHON);
    assert_kind("??", "at::_ops::mm::call(at::Tensor const&)", FRAME_OPERATOR);
    assert_kind("", "torch::autograd::generated::MulBackward0::apply(std::vector<at::Tensor>&&)", FRAME_NODE);
    assert_kind("engine.cpp", "torch::autograd::Engine::evaluate_function(Node*)", FRAME_ENGINE);
}

static void other_native_frames_are_dull_each_time(void **state)
{
    static const char *const functions[] = {
        "",
        "malloc",
        "at::_ops::mm::redispatch(int)",
        "at::_ops::mm::call",
        "at::_ops::f(x::call(int))",
        "torch::autograd::PyNode::apply(int) [clone .cold]",
    };
    struct tables tables = {0};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        assert_int_equal(add_frame(&tables, "??", functions[i], 1), IGNORED_FRAME);
        assert_int_equal(add_frame(&tables, "??", functions[i], 2), IGNORED_FRAME);
    }
    assert_int_equal(call_stacks_frame_count(&tables.stacks), 0);
    free_tables(&tables);
}

static void equal_frames_share_a_number_and_another_line_has_its_own(void **state)
{
    struct tables tables = {0};
    assert_int_equal(add_frame(&tables, "a.py", "f", 10), 1);
    assert_int_equal(add_frame(&tables, "a.py", "f", 11), 2);
    assert_int_equal(add_frame(&tables, "a.py", "f", 10), 1);
    assert_int_equal(call_stacks_frame(&tables.stacks, 2).line, 11);
    free_tables(&tables);
}

static void equal_stacks_share_a_number_and_a_dull_one_is_still_a_stack(void **state)
{
    struct call_stacks stacks = {0};
    uint32_t first = add_two_frames(&stacks, NO_STACK, 1, 2);
    assert_int_not_equal(add_two_frames(&stacks, NO_STACK, 2, 1), first);
    assert_int_equal(add_two_frames(&stacks, NO_STACK, 1, 2), first);
    assert_int_not_equal(add_two_frames(&stacks, NO_STACK, IGNORED_FRAME, IGNORED_FRAME), NO_STACK);
    call_stacks_free(&stacks);
}

static void a_stack_of_parts_is_listed_outermost_first_without_dull_frames(void **state)
{
    struct call_stacks stacks = {0};
    uint32_t stack = add_two_frames(&stacks, NO_STACK, 1, 2);
    stack = add_two_frames(&stacks, stack, IGNORED_FRAME, 3);
    frame_number_list frames = {0};
    call_stacks_list(&stacks, stack, &frames);
    static const uint32_t expected[] = {3, 2, 1};
    assert_int_equal(frames.count, COUNT_OF(expected));
    assert_memory_equal(frames.items, expected, sizeof expected);
    free(frames.items);
    call_stacks_free(&stacks);
}

static void native_frames_are_named_as_the_profiler_names_them(void **state)
{
    static const char *const cases[][2] = {
        {"at::_ops::mm::call(at::Tensor const&)", "aten::mm"},
        {"at::_ops::add_Tensor::call(c10::Scalar)", "aten::add"},
        {"at::_ops::add__Tensor::call()", "aten::add_"},
        {"at::_ops::_to_copy::call()", "aten::_to_copy"},
        {"at::_ops::empty_memory_format::call()", "aten::empty"},
        {"torch::autograd::generated::MulBackward0::apply(std::vector<at::Tensor>&&)", "MulBackward0"},
    };
    struct buffer name = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        call_stacks_write_native_name(&name, cases[i][0]);
        assert_string_equal(buffer_text(&name), cases[i][1]);
    }
    buffer_free(&name);
}

UNIT_SUITE(call_stacks)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frames_kind_follows_from_its_file_and_function),
        cmocka_unit_test(other_native_frames_are_dull_each_time),
        cmocka_unit_test(equal_frames_share_a_number_and_another_line_has_its_own),
        cmocka_unit_test(equal_stacks_share_a_number_and_a_dull_one_is_still_a_stack),
        cmocka_unit_test(a_stack_of_parts_is_listed_outermost_first_without_dull_frames),
        cmocka_unit_test(native_frames_are_named_as_the_profiler_names_them),
    };
    return cmocka_run_group_tests_name("call_stacks", tests, NULL, NULL);
}
