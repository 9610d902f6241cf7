#include "base/unknown.h"
#include "model/pytorch.h"
#include "unit/suite.h"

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
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_true(pytorch_is_internal_frame(names[i]));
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
        assert_false(pytorch_is_generated_frame(names[i]));
        assert_false(pytorch_is_internal_frame(names[i]));
        assert_false(pytorch_is_module(names[i]));
    }
}

static void a_module_is_not_internal(void **state)
{
    assert_true(pytorch_is_module("nn.Module: Linear_0"));
    assert_false(pytorch_is_internal_frame("nn.Module: Linear_0"));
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

static void only_a_step_of_the_optimizer_is_one(void **state)
{
    assert_true(pytorch_is_optimizer_step("Optimizer.step#AdamW.step"));
    assert_false(pytorch_is_optimizer_step("Optimizer.zero_grad#AdamW.zero_grad"));
}

static void a_compiled_graph_is_a_wrapper_and_loses_its_hash(void **state)
{
    assert_true(pytorch_is_wrapper_phase("## Call CompiledFxGraph f62a3ybw ##"));
    assert_true(pytorch_is_wrapper_phase("DistributedDataParallel.forward"));
    assert_false(pytorch_is_wrapper_phase("## forward ##"));
    assert_true(
        slice_is(pytorch_phase_name("## Call CompiledFxGraph f62a3ybw ##"), "## Call CompiledFxGraph"));
    assert_true(slice_is(pytorch_phase_name("## forward ##"), "## forward ##"));
}

static void a_module_of_lightning_has_the_last_part_of_its_path_as_its_class(void **state)
{
    assert_true(pytorch_is_module("[pl][module]torch.nn.modules.linear.Linear: net.0"));
    assert_false(pytorch_is_module("[pl][profile]run_training_batch"));
    assert_true(
        slice_is(pytorch_module_class("[pl][module]torch.nn.modules.linear.Linear: net.0"), "Linear"));
    assert_true(slice_is(pytorch_module_class("[pl][module]Net_2"), "Net_2"));
}

#define FIFTY_LETTERS "abcdefghijklmnopqrstuvwxyz234567abcdefghijklmnopqr"

static void generated_code_is_known_by_its_folder_or_its_hashed_name(void **state)
{
    assert_true(pytorch_is_generated_frame("/tmp/torchinductor_me/ab/cab.py(5): call"));
    assert_true(pytorch_is_generated_frame("<eval_with_key>.3(4): forward"));
    assert_true(pytorch_is_generated_frame("/cache/ab/ca" FIFTY_LETTERS ".py(5): call"));
    assert_false(pytorch_is_generated_frame("/cache/ab/c" FIFTY_LETTERS ".py(5): call"));
    assert_false(pytorch_is_generated_frame("/cache/ab/da" FIFTY_LETTERS ".py(5): call"));
    assert_false(pytorch_is_generated_frame("/cache/ab/c_" FIFTY_LETTERS ".py(5): call"));
}

static void start_up_is_how_a_program_a_process_or_a_thread_comes_to_run(void **state)
{
    static const char *const names[] = {
        "<string>(1): <module>",
        "runpy.py(88): _run_code",
        "multiprocessing/spawn.py(122): spawn_main",
        "torch\\multiprocessing\\spawn.py(9): _wrap",
        "/usr/lib/python3.11/threading.py(995): _bootstrap",
        "concurrent/futures/thread.py(58): run",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_true(pytorch_is_start_up_frame(names[i]));
    assert_false(pytorch_is_start_up_frame("train.py(1): <module>"));
    assert_false(pytorch_is_start_up_frame("multiprocessing_demo.py(4): main"));
}

static void a_script_whose_name_ends_like_the_interpreters_is_no_start_up(void **state)
{
    assert_false(pytorch_is_start_up_frame("train_multithreading.py(4): main"));
    assert_false(pytorch_is_start_up_frame("my_multiprocessing/train.py(4): main"));
}

static void a_pattern_matches_a_whole_frame_or_file_with_or_without_site_packages(void **state)
{
    const char *frame = "/venv/site-packages/peft/lora.py(7): forward";
    static const char *const matching[] = {"peft/*", "peft/lora.py", "/venv/*/lora.py", "*: forward",
                                           "peft/lora.py(7): forward"};
    static const char *const others[] = {"peft", "lora.py", "forward", "site-packages/*"};
    for (size_t i = 0; i < COUNT_OF(matching); i++)
        assert_true(pytorch_frame_matches(matching[i], frame));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(pytorch_frame_matches(others[i], frame));
}

static void only_a_frame_with_a_line_loses_its_folders(void **state)
{
    assert_string_equal(pytorch_without_folders("a/b (2)/loss.py(32): x/y"), "loss.py(32): x/y");
    assert_string_equal(pytorch_without_folders("C:\\a\\loss.py(32): f"), "loss.py(32): f");
    assert_string_equal(pytorch_without_folders("loss.py(32): f"), "loss.py(32): f");
    assert_string_equal(pytorch_without_folders("data/load"), "data/load");
}

static void a_line_is_the_number_before_the_function(void **state)
{
    struct frame_parts parts;
    assert_true(pytorch_split_frame("copy (2)/loss.py(32): forward", &parts));
    assert_true(slice_is(parts.file, "copy (2)/loss.py"));
    assert_int_equal(parts.line, 32);
    assert_true(slice_is(parts.function, "forward"));
    assert_false(pytorch_split_frame("layer(3)", &parts));
    assert_false(pytorch_split_frame("a.py(99999999999999999999): f", &parts));
}

static void assert_module(const char *name, const char *module_class, const char *path, enum purpose purpose)
{
    assert_true(slice_is(pytorch_module_class(name), module_class));
    assert_true(slice_is(pytorch_module_path(name), path));
    assert_int_equal(pytorch_purpose_of_frame(name), purpose);
}

static void a_recordings_frames_give_a_class_a_path_and_a_purpose(void **state)
{
    assert_module("nn.Module: Linear_3", "Linear", "", PURPOSE_UNKNOWN);
    assert_module("nn.Module: Block_2: model.layer_1", "Block_2", "model.layer_1", PURPOSE_UNKNOWN);
    assert_module("[buffer] Norm: a: b]", "Norm", "a: b]", PURPOSE_STATED_WEIGHTS);
    assert_module("[gradient] Linear: head", "Linear", "head", PURPOSE_STATED_GRADIENTS);
    assert_module("[optimizer state] Linear: head", "Linear", "head", PURPOSE_STATED_STATE);
}

UNIT_SUITE(pytorch)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recordings_frames_give_a_class_a_path_and_a_purpose),
        cmocka_unit_test(allocation_helpers_are_known_by_their_whole_name),
        cmocka_unit_test(a_module_class_loses_only_a_final_number),
        cmocka_unit_test(pytorch_and_the_interpreter_are_internal),
        cmocka_unit_test(scripts_and_other_packages_are_the_users),
        cmocka_unit_test(a_module_is_not_internal),
        cmocka_unit_test(line_and_step_numbers_are_stripped),
        cmocka_unit_test(other_numbers_stay),
        cmocka_unit_test(queries_and_waits_launch_nothing_but_copies_may),
        cmocka_unit_test(a_launch_starts_a_kernel_unless_it_is_of_a_host_function),
        cmocka_unit_test(only_a_step_of_the_optimizer_is_one),
        cmocka_unit_test(a_compiled_graph_is_a_wrapper_and_loses_its_hash),
        cmocka_unit_test(a_module_of_lightning_has_the_last_part_of_its_path_as_its_class),
        cmocka_unit_test(generated_code_is_known_by_its_folder_or_its_hashed_name),
        cmocka_unit_test(start_up_is_how_a_program_a_process_or_a_thread_comes_to_run),
        cmocka_unit_test(a_script_whose_name_ends_like_the_interpreters_is_no_start_up),
        cmocka_unit_test(a_pattern_matches_a_whole_frame_or_file_with_or_without_site_packages),
        cmocka_unit_test(only_a_frame_with_a_line_loses_its_folders),
        cmocka_unit_test(a_line_is_the_number_before_the_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
