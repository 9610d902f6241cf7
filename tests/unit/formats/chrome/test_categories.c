#include "formats/chrome/categories.h"
#include "unit/suite.h"

static void only_the_autograd_engine_starts_backward(void **state)
{
    struct slice node = slice_of("autograd::engine::evaluate_function: AddmmBackward0");
    assert_int_equal(categories_flags(RECORD_OPERATOR, node), RECORD_BACKWARD);
    assert_int_equal(categories_flags(RECORD_OPERATOR, slice_of("AddmmBackward0")), 0);
}

UNIT_SUITE(categories)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_autograd_engine_starts_backward),
    };
    return cmocka_run_group_tests_name("categories", tests, NULL, NULL);
}
