#include "analysis/pytorch.h"
#include "unit/suite.h"

static void only_the_autograd_engine_starts_backward(void **state)
{
    assert_true(pytorch_starts_backward("autograd::engine::evaluate_function: AddmmBackward0"));
    assert_false(pytorch_starts_backward("AddmmBackward0"));
}

static void allocation_helpers_are_known_by_their_whole_name(void **state)
{
    static const char *const names[] = {
        "aten::empty",      "aten::empty_strided",     "aten::empty_like",
        "aten::new_empty",  "aten::new_empty_strided", "aten::resize_",
        "aten::resize_as_",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_true(pytorch_is_allocation_helper(names[i]));
    assert_false(pytorch_is_allocation_helper("aten::empty_quantized"));
}

static void a_module_class_loses_only_a_final_number(void **state)
{
    assert_true(slice_is(pytorch_module_class("nn.Module: Linear_12"), "Linear"));
    assert_true(slice_is(pytorch_module_class("nn.Module: Block_2_0"), "Block_2"));
    assert_true(slice_is(pytorch_module_class("nn.Module: Conv_2d"), "Conv_2d"));
    assert_true(slice_is(pytorch_module_class("nn.Module: Net_"), "Net_"));
    assert_true(slice_is(pytorch_module_class("nn.Module: GPT2"), "GPT2"));
}

static void pytorch_and_the_interpreter_are_internal(void **state)
{
    static const char *const names[] = {
        "torch/nn/modules/module.py(1518): _call_impl",
        "torch\\optim\\adam.py(9): step",
        "/usr/lib/python3/dist-packages/torch/optim/adam.py(9): step",
        "C:\\Python\\site-packages\\torch\\optim\\adam.py(9): step",
        "<built-in function linear>",
        "<frozen importlib._bootstrap>(1165): _find_and_load",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_true(pytorch_is_internal_frame(names[i]));
        assert_false(pytorch_is_user_frame(names[i]));
    }
}

static void scripts_and_other_packages_are_the_users(void **state)
{
    static const char *const names[] = {
        "train.py(41): step",
        "torchvision/ops/boxes.py(41): nms",
        "/home/me/torch/train.py(1): main",
        "/venv/site-packages/transformers/trainer.py(5): train",
        "site-packages",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_true(pytorch_is_user_frame(names[i]));
        assert_false(pytorch_is_internal_frame(names[i]));
        assert_false(pytorch_is_module(names[i]));
    }
}

static void a_module_is_neither_internal_nor_the_users(void **state)
{
    assert_true(pytorch_is_module("nn.Module: Linear_0"));
    assert_false(pytorch_is_internal_frame("nn.Module: Linear_0"));
    assert_false(pytorch_is_user_frame("nn.Module: Linear_0"));
}

static void assert_strips_to(const char *name, const char *expected)
{
    struct buffer stripped = {0};
    pytorch_strip_numbers(&stripped, name);
    assert_string_equal(buffer_text(&stripped), expected);
    buffer_free(&stripped);
}

static void line_and_step_numbers_are_stripped(void **state)
{
    assert_strips_to("ProfilerStep#17;a.py(41): f;b.py(2): g", "ProfilerStep;a.py: f;b.py: g");
    assert_strips_to("outer;ProfilerStep#2", "outer;ProfilerStep");
}

static void other_numbers_stay(void **state)
{
    static const char *const names[] = {"layer(3)", "a.py(): f", "#3", "Optimizer.step#2", "ProfilerStep#x"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_strips_to(names[i], names[i]);
}

static void queries_and_waits_launch_nothing_but_copies_may(void **state)
{
    assert_true(pytorch_launches_nothing("cudaStreamQuery"));
    assert_true(pytorch_launches_nothing("cudaDeviceSynchronize"));
    assert_false(pytorch_launches_nothing("cudaMemcpyAsync"));
    assert_false(pytorch_launches_nothing("cudaLaunchKernel"));
}

static void a_launch_starts_a_kernel_unless_it_is_of_a_host_function(void **state)
{
    assert_true(pytorch_launches_kernel("cuLaunchKernelEx"));
    assert_true(pytorch_launches_kernel("cudaGraphLaunch"));
    assert_false(pytorch_launches_kernel("cudaLaunchHostFunc"));
    assert_false(pytorch_launches_kernel("cudaMemcpyAsync"));
}

UNIT_SUITE(pytorch)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_autograd_engine_starts_backward),
        cmocka_unit_test(allocation_helpers_are_known_by_their_whole_name),
        cmocka_unit_test(a_module_class_loses_only_a_final_number),
        cmocka_unit_test(pytorch_and_the_interpreter_are_internal),
        cmocka_unit_test(scripts_and_other_packages_are_the_users),
        cmocka_unit_test(a_module_is_neither_internal_nor_the_users),
        cmocka_unit_test(line_and_step_numbers_are_stripped),
        cmocka_unit_test(other_numbers_stay),
        cmocka_unit_test(queries_and_waits_launch_nothing_but_copies_may),
        cmocka_unit_test(a_launch_starts_a_kernel_unless_it_is_of_a_host_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
