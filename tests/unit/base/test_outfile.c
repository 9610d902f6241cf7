#include "unit/suite.h"

#include "base/outfile.h"
#include "unit/base/sandbox.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct outfile *begin_with(const char *path, const char *text)
{
    struct error error;
    struct outfile *file = outfile_begin(path, &error);
    assert_non_null(file);
    assert_true(outfile_write(file, text, strlen(text)));
    return file;
}

static void commit_and_free(struct outfile *file)
{
    struct error error;
    assert_true(outfile_commit(file, &error));
    outfile_free(file);
}

static void a_file_is_replaced_only_at_the_commit(void **state)
{
    sandbox_write("out", slice_of("old"));
    struct outfile *file = begin_with("out", "new");
    sandbox_assert_holds("out", "old");
    commit_and_free(file);
    sandbox_assert_holds("out", "new");
    assert_int_equal(sandbox_count("."), 1);
}

static void a_file_that_is_not_committed_leaves_nothing(void **state)
{
    assert_int_equal(mkdir("folder", 0700), 0);
    struct outfile *file = begin_with("folder/out", "half");
    assert_int_equal(sandbox_count("folder"), 1);
    outfile_free(file);
    assert_int_equal(sandbox_count("folder"), 0);
}

static void a_link_is_followed_and_its_target_stays_private(void **state)
{
    sandbox_write("target", slice_of("old"));
    assert_int_equal(chmod("target", 0600), 0);
    assert_int_equal(symlink("target", "link"), 0);
    commit_and_free(begin_with("link", "new"));
    sandbox_assert_holds("target", "new");

    struct stat status;
    assert_int_equal(stat("target", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void a_missing_folder_has_its_own_remedy(void **state)
{
    struct error error;
    assert_false(outfile_finish(outfile_begin("missing/out", &error), slice_of("text"), &error));
    assert_non_null(strstr(error.cause, "cannot write missing/out: "));
    assert_string_equal(error.remedy, "make its folder first or choose another path");
}

static void a_pipe_is_written_directly_and_a_failed_write_sticks(void **state)
{
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    struct outfile *file = begin_with("pipe", "text");
    char got[8] = {0};
    assert_int_equal(read(reader, got, sizeof got), 4);
    assert_string_equal(got, "text");

    close(reader);
    void (*former_handler)(int) = signal(SIGPIPE, SIG_IGN);
    assert_false(outfile_write(file, "more", 4));
    signal(SIGPIPE, former_handler);

    struct error error;
    assert_false(outfile_commit(file, &error));
    assert_non_null(strstr(error.cause, "cannot write pipe: "));
    outfile_free(file);
}

/* Abandoning is for good, so it is tried in a child. */
static void run_in_child(void (*work)(struct outfile *inherited), struct outfile *inherited)
{
    pid_t child = fork();
    if (child == 0) {
        work(inherited);
        _exit(EXIT_SUCCESS);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void begin_another_and_abandon(struct outfile *inherited)
{
    struct error error;
    if (!outfile_begin("another", &error))
        _exit(EXIT_FAILURE);
    outfile_abandon_all();
}

static void disown_first(struct outfile *inherited)
{
    outfile_disown_all();
    begin_another_and_abandon(inherited);
}

static void disown_and_free(struct outfile *inherited)
{
    outfile_disown_all();
    outfile_free(inherited);
}

static void abandoning_removes_every_temporary_file(void **state)
{
    struct outfile *file = begin_with("out", "text");
    run_in_child(begin_another_and_abandon, file);
    assert_int_equal(sandbox_count("."), 0);
    outfile_free(file);
}

static void a_child_that_disowns_removes_only_its_own_files(void **state)
{
    struct outfile *file = begin_with("out", "text");
    run_in_child(disown_first, file);
    run_in_child(disown_and_free, file);
    commit_and_free(file);
    sandbox_assert_holds("out", "text");
    assert_int_equal(sandbox_count("."), 1);
}

UNIT_SUITE(outfile)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_file_is_replaced_only_at_the_commit),
        SANDBOX_TEST(a_file_that_is_not_committed_leaves_nothing),
        SANDBOX_TEST(a_link_is_followed_and_its_target_stays_private),
        SANDBOX_TEST(a_missing_folder_has_its_own_remedy),
        SANDBOX_TEST(a_pipe_is_written_directly_and_a_failed_write_sticks),
        SANDBOX_TEST(abandoning_removes_every_temporary_file),
        SANDBOX_TEST(a_child_that_disowns_removes_only_its_own_files),
    };
    return cmocka_run_group_tests_name("outfile", tests, NULL, NULL);
}
