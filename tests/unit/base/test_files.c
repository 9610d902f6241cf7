#include "unit/suite.h"

#include "base/files.h"
#include "unit/base/sandbox.h"

#include <errno.h>
#include <unistd.h>

static void assert_joins(const char *folder, const char *expected)
{
    char *path = files_join(folder, "name");
    assert_string_equal(path, expected);
    free(path);
}

static void joining_adds_a_slash_only_where_one_is_missing(void **state)
{
    assert_joins("a", "a/name");
    assert_joins("a/", "a/name");
    assert_joins("", "name");
}

static void a_folder_is_made_with_its_parents(void **state)
{
    struct error error;
    assert_true(files_make_folder("a/b//c", &error));
    assert_true(files_is_folder("a/b/c"));
    assert_true(files_make_folder("a/b/", &error));
    assert_int_equal(sandbox_count("a"), 1);
}

static void a_file_in_the_way_of_a_folder_is_named(void **state)
{
    struct error error;
    sandbox_write("file", slice_of(""));
    assert_false(files_make_folder("file/folder", &error));
    assert_non_null(strstr(error.cause, "cannot make the folder file: "));
    assert_true(files_exists("file"));
    assert_false(files_exists("file/folder"));
}

static void a_scratch_file_has_no_name_and_reads_back(void **state)
{
    struct error error;
    setenv("TMPDIR", ".", 1);
    int descriptor = files_open_scratch(&error);
    assert_true(descriptor >= 0);
    assert_int_equal(sandbox_count("."), 0);

    char bytes[4] = {0};
    assert_true(files_write(descriptor, "abcde", 5));
    assert_true(files_read_at(descriptor, bytes, 3, 2));
    assert_string_equal(bytes, "cde");
    assert_false(files_read_at(descriptor, bytes, 3, 3));
    assert_int_equal(errno, EIO);
    close(descriptor);
}

static void a_missing_scratch_folder_is_named(void **state)
{
    struct error error;
    setenv("TMPDIR", "missing", 1);
    assert_int_equal(files_open_scratch(&error), -1);
    assert_non_null(strstr(error.cause, "in missing: "));
    assert_string_equal(error.remedy, "set TMPDIR to a folder with free space");
}

UNIT_SUITE(files)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(joining_adds_a_slash_only_where_one_is_missing),
        SANDBOX_TEST(a_folder_is_made_with_its_parents),
        SANDBOX_TEST(a_file_in_the_way_of_a_folder_is_named),
        SANDBOX_TEST(a_scratch_file_has_no_name_and_reads_back),
        SANDBOX_TEST(a_missing_scratch_folder_is_named),
    };
    return cmocka_run_group_tests_name("files", tests, NULL, NULL);
}
