#include "base/files.h"
#include "jobs/operands.h"
#include "unit/base/sandbox.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

static void make_folder(const char *path)
{
    struct error error;
    assert_true(files_make_folder(path, &error));
}

static bool first_is_a_name(char *const *words, size_t count, enum folder_filter filter)
{
    struct operands operands = {0};
    struct error error;
    assert_true(operands_resolve(words, count, "traces", filter, &operands, &error));
    bool is_name = operands.form == OPERANDS_NAME_AND_FOLDERS;
    operands_free(&operands);
    return is_name;
}

/* Whether the path "model" hides the experiment that a folder has. */
static bool hides(enum folder_filter filter)
{
    make_folder("current");
    spelled_write("current/model.json", "");
    char *words[] = {"model", "current"};
    return first_is_a_name(words, COUNT_OF(words), filter);
}

static void a_folder_of_other_files_hides_the_name(void **state)
{
    make_folder("model");
    assert_true(hides(FOLDER_TRACES));
    spelled_write("model/config.json", "{'layers': 12}");
    spelled_write("model/requirements.txt", "torch\n");
    assert_true(hides(FOLDER_TRACES));
    assert_true(hides(FOLDER_TRACES_AND_LOGS));
}

static void a_file_hides_the_name(void **state)
{
    spelled_write("model", FILE_OF(ON_GPU(1, 8, 8)));
    assert_true(hides(FOLDER_TRACES));
}

static void a_folder_with_a_trace_or_what_is_left_of_one_hides_nothing(void **state)
{
    make_folder("model");
    spelled_write("model/config.json", "{'layers': 12}");
    spelled_write("model/t.json", FILE_OF(ON_GPU(1, 8, 8)));
    assert_false(hides(FOLDER_TRACES));
    spelled_write("model/t.json", "");
    assert_false(hides(FOLDER_TRACES));
}

static void a_folder_of_cycles_hides_nothing(void **state)
{
    make_folder("model/iteration_10");
    spelled_write("model/iteration_10/rank0.json", FILE_OF(ON_GPU(1, 8, 8)));
    assert_false(hides(FOLDER_TRACES));
}

static void a_timing_log_counts_only_where_logs_are_read(void **state)
{
    make_folder("model");
    spelled_write("model/run.log", "Vulkan Timings:\n");
    assert_true(hides(FOLDER_TRACES));
    assert_false(hides(FOLDER_TRACES_AND_LOGS));
}

static void nothing_is_hidden_unless_every_folder_has_the_name(void **state)
{
    make_folder("model");
    make_folder("other");
    assert_true(hides(FOLDER_TRACES));
    char *words[] = {"model", "current", "other"};
    assert_false(first_is_a_name(words, COUNT_OF(words), FOLDER_TRACES));
}

UNIT_SUITE(operands)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_folder_of_other_files_hides_the_name),
        SANDBOX_TEST(a_file_hides_the_name),
        SANDBOX_TEST(a_folder_with_a_trace_or_what_is_left_of_one_hides_nothing),
        SANDBOX_TEST(a_folder_of_cycles_hides_nothing),
        SANDBOX_TEST(a_timing_log_counts_only_where_logs_are_read),
        SANDBOX_TEST(nothing_is_hidden_unless_every_folder_has_the_name),
    };
    return cmocka_run_group_tests_name("operands", tests, NULL, NULL);
}
