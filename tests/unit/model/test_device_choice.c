#include "model/device_choice.h"
#include "unit/suite.h"

static void no_choice_includes_every_device(void **state)
{
    struct error error;
    assert_true(device_choice_includes(NULL, "cpu"));
    assert_true(device_choice_includes(NULL, "hip:3"));
    assert_true(device_choice_includes_gpus(NULL));
    assert_true(device_choice_check(NULL, &error));
}

static void an_item_is_a_whole_name_or_a_whole_type(void **state)
{
    assert_true(device_choice_includes("cuda:1", "cuda:1"));
    assert_true(device_choice_includes("cuda", "cuda:1"));
    assert_false(device_choice_includes("cuda:1", "cuda:10"));
    assert_false(device_choice_includes("cuda:10", "cuda:1"));
    assert_false(device_choice_includes("cu", "cuda:1"));
}

static void gpu_includes_only_accelerators(void **state)
{
    assert_true(device_choice_includes("gpu", "cuda:0"));
    assert_true(device_choice_includes("GPU", "mps:0"));
    assert_false(device_choice_includes("gpu", "cpu"));
    assert_false(device_choice_includes("gpu", "shared"));
}

static void any_item_may_match_whatever_its_case_and_spaces(void **state)
{
    assert_true(device_choice_includes("hip, CPU ,xpu:2", "hip:0"));
    assert_true(device_choice_includes("hip, CPU ,xpu:2", "cpu"));
    assert_true(device_choice_includes("hip, CPU ,xpu:2", "xpu:2"));
    assert_false(device_choice_includes("hip, CPU ,xpu:2", "xpu:0"));
}

static void gpus_are_included_unless_every_item_is_the_cpu_or_shared(void **state)
{
    assert_false(device_choice_includes_gpus("cpu"));
    assert_false(device_choice_includes_gpus("cpu, CPU, shared"));
    assert_true(device_choice_includes_gpus("cpu,cuda:3"));
}

static void names_that_a_trace_could_have_pass_the_check(void **state)
{
    struct error error;
    assert_true(
        device_choice_check("cpu,shared,gpu, CUDA ,cuda:12,hip:0,privateuse1:0,type21,type42:3", &error));
}

static void other_names_fail_the_check(void **state)
{
    static const char *const choices[] = {"",      "cpu,",   "cpu:0", "shared:0", "gpu:0",
                                          "cuda:", "cuda:x", "cud",   "type",     "typex:0"};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (device_choice_check(choices[i], &error))
            fail_msg("'%s' passed", choices[i]);
}

static void the_check_names_the_item_that_is_wrong(void **state)
{
    struct error error;
    assert_false(device_choice_check("cpu, tpu ,gpu", &error));
    assert_string_equal(error.cause, "--device: 'tpu' is no device");
    assert_string_equal(error.remedy, "use names such as cpu, shared, pinned, gpu, cuda, cuda:1 or hip:0");
}

static void shared_is_named_only_by_its_own_name(void **state)
{
    assert_true(device_choice_names_shared("gpu, Shared"));
    assert_false(device_choice_names_shared("cpu,gpu"));
    assert_false(device_choice_names_shared(NULL));
    assert_true(device_choice_includes(NULL, "shared"));
}

UNIT_SUITE(device_choice)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_choice_includes_every_device),
        cmocka_unit_test(an_item_is_a_whole_name_or_a_whole_type),
        cmocka_unit_test(gpu_includes_only_accelerators),
        cmocka_unit_test(any_item_may_match_whatever_its_case_and_spaces),
        cmocka_unit_test(gpus_are_included_unless_every_item_is_the_cpu_or_shared),
        cmocka_unit_test(names_that_a_trace_could_have_pass_the_check),
        cmocka_unit_test(other_names_fail_the_check),
        cmocka_unit_test(the_check_names_the_item_that_is_wrong),
        cmocka_unit_test(shared_is_named_only_by_its_own_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
