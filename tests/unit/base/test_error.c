#include "unit/suite.h"

#include "base/error.h"

static void a_new_error_forgets_the_last(void **state)
{
    struct error error = {.cause = "old", .remedy = "old", .foreign = true};
    error_set(&error, "byte %d", 7);
    assert_string_equal(error.cause, "byte 7");
    assert_string_equal(error.remedy, "");
    assert_false(error.foreign);
}

static void a_prefix_changes_only_the_cause(void **state)
{
    struct error error;
    error_set(&error, "it is cut; or empty");
    error_advise(&error, "copy it %s", "again");
    error.foreign = true;
    error_prefix(&error, "rank%d.json", 3);
    assert_string_equal(error.cause, "rank3.json: it is cut; or empty");
    assert_string_equal(error.remedy, "copy it again");
    assert_true(error.foreign);
}

static void a_long_cause_keeps_both_ends(void **state)
{
    struct error error;
    error_set(&error, "cannot write %5000s: disk full", "path");
    const char *end = "path: disk full";
    assert_ptr_equal(strstr(error.cause, "cannot write"), error.cause);
    assert_non_null(strstr(error.cause, " ... "));
    assert_string_equal(error.cause + strlen(error.cause) - strlen(end), end);
}

UNIT_SUITE(error)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_error_forgets_the_last),
        cmocka_unit_test(a_prefix_changes_only_the_cause),
        cmocka_unit_test(a_long_cause_keeps_both_ends),
    };
    return cmocka_run_group_tests_name("error", tests, NULL, NULL);
}
