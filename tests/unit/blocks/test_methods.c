#include "blocks/methods.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

/* `expected` has a line for each of the trace's names that gets a class. */
static void assert_methods(const struct sample_span *spans, size_t count, const char *expected)
{
    const struct sample_event event = {.time = 1, .bytes = 8};
    struct sample sample;
    sample_make(&sample, &event, 1, spans, count);
    struct methods methods = {0};
    methods_find(&sample.trace, &methods);

    struct buffer actual = {0};
    for (uint32_t i = 0; i < names_count(&sample.trace.names); i++) {
        struct slice name = methods_name(&methods, &sample.trace, i);
        if (!slice_equals(name, names_slice(&sample.trace.names, i)))
            buffer_printf(&actual, "%s\n", name.data);
    }
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    methods_free(&methods);
    sample_free(&sample);
}

static void hooks_wrappers_helpers_and_base_classes_get_no_class(void **state)
{
    const struct sample_span spans[] = {
        SAMPLE_CALL("nn.Module: Net_0", 10, 90),
        SAMPLE_CALL("hooks.py(1): gather", 11, 20),
        SAMPLE_CALL("<built-in method apply of FunctionMeta object at 0x7f01>", 12, 19),
        SAMPLE_CALL("hooks.py(9): forward", 13, 18),
        SAMPLE_CALL("accelerate/utils/operations.py(819): forward", 21, 89),
        SAMPLE_CALL("generic.py(5): wrapper", 22, 88),
        SAMPLE_CALL("net.py(20): forward", 23, 87),
        SAMPLE_CALL("net.py(3): attention_forward", 30, 40),
        SAMPLE_CALL("base.py(7): forward", 50, 60),
    };
    assert_methods(spans, COUNT_OF(spans), "net.py(20): Net.forward\n");
}

static void a_forward_that_no_module_waits_for_gets_no_class(void **state)
{
    const struct sample_span spans[] = {
        SAMPLE_CALL("nn.Module: Ended_0", 10, 20),
        SAMPLE_CALL("other_thread.py(1): forward", 11, 19, .thread = 1),
        SAMPLE_CALL("later.py(1): forward", 20, 29),
        SAMPLE_CALL("nn.Module: Sequential_0", 30, 40),
        SAMPLE_CALL("torch/nn/modules/container.py(254): forward", 31, 39),
        SAMPLE_CALL("inside.py(1): forward", 32, 38),
    };
    assert_methods(spans, COUNT_OF(spans), "");
}

static void instances_share_a_method_but_classes_do_not(void **state)
{
    const struct sample_span spans[] = {
        SAMPLE_CALL("nn.Module: Norm_0", 10, 20),   SAMPLE_CALL("norm.py(1): forward", 11, 19),
        SAMPLE_CALL("nn.Module: Norm_1", 20, 30),   SAMPLE_CALL("norm.py(1): forward", 21, 29),
        SAMPLE_CALL("nn.Module: Row_0", 30, 40),    SAMPLE_CALL("linear.py(1): forward", 31, 39),
        SAMPLE_CALL("nn.Module: Column_0", 40, 50), SAMPLE_CALL("linear.py(1): forward", 41, 49),
    };
    assert_methods(spans, COUNT_OF(spans), "norm.py(1): Norm.forward\n");
}

UNIT_SUITE(methods)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hooks_wrappers_helpers_and_base_classes_get_no_class),
        cmocka_unit_test(a_forward_that_no_module_waits_for_gets_no_class),
        cmocka_unit_test(instances_share_a_method_but_classes_do_not),
    };
    return cmocka_run_group_tests_name("methods", tests, NULL, NULL);
}
