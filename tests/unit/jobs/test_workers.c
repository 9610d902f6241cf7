#include "base/files.h"
#include "jobs/file_name.h"
#include "jobs/workers.h"
#include "unit/base/sandbox.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <inttypes.h>
#include <stdlib.h>

/* `expected` has a line for each run, "WORKER:" and then " NUMBER=PATH" for each file. Frees the files. */
static void assert_runs(worker_file_list *files, const char *expected, const char *expected_findings)
{
    struct experiment experiment = {0};
    finding_list findings = {0};
    workers_add_runs(&experiment, 0, "job", files, &findings);
    struct buffer actual = {0};
    ARRAY_EACH (run, experiment.runs) {
        buffer_printf(&actual, "%s:", run->worker);
        ARRAY_EACH (file, run->files)
            buffer_printf(&actual, " %" PRId64 "=%s", file->number, file->path);
        buffer_add(&actual, "\n");
    }
    assert_string_equal(buffer_text(&actual), expected);
    spelled_assert_findings(&findings, expected_findings);
    buffer_free(&actual);
    findings_free(&findings);
    experiment_free(&experiment);
    workers_free(files);
}

static worker_file_list files_of(const char *const *paths)
{
    worker_file_list files = {0};
    for (size_t i = 0; paths[i]; i++)
        workers_add_file(&files, paths[i]);
    return files;
}

static void workers_go_by_name_and_their_cycles_by_the_value_of_the_time(void **state)
{
    worker_file_list files = files_of(TEXTS("w10.1700000000.pt.trace.json", "w2.10000000000.pt.trace.json",
                                            "profile_3.json", "w2.9999999999.pt.trace.json.gz"));
    assert_runs(&files,
                "profile_3: 1=profile_3.json\n"
                "w2: 1=w2.9999999999.pt.trace.json.gz 2=w2.10000000000.pt.trace.json\n"
                "w10: 1=w10.1700000000.pt.trace.json\n",
                "");
}

static void a_compressed_copy_is_no_second_cycle(void **state)
{
    worker_file_list files = files_of(TEXTS("r0.json.gz", "r0.json"));
    assert_runs(&files, "r0: 1=r0.json\n",
                "r0.json and r0.json.gz are named as the same cycle; the first is used\n");
}

/* Makes the files, which are empty, and looks through the subfolders of `folder`. */
static bool add_subfolders(worker_file_list *files, const char *folder, const char *const *paths,
                           bool ranks_declared, struct error *error)
{
    for (size_t i = 0; paths[i]; i++) {
        char *parent = alloc_printf("%.*s", (int)(file_name_in_path(paths[i]) - paths[i]), paths[i]);
        assert_true(files_make_folder(parent, error));
        sandbox_write(paths[i], slice_of(""));
        free(parent);
    }
    struct folder_listing listing = {0};
    assert_true(folder_list(folder, FOLDER_TRACES, &listing, error));
    bool added = workers_add_subfolders(files, folder, &listing, ranks_declared, error);
    folder_free(&listing);
    return added;
}

static void numbered_subfolders_are_cycles_that_keep_their_numbers(void **state)
{
    worker_file_list files = {0};
    struct error error;
    assert_true(add_subfolders(&files, "j",
                               TEXTS("j/it_5/a.json", "j/it_5/b.json", "j/it_10/a.json", "j/it_100/a.json",
                                     "j/it_100/b.json", "j/logs/out.txt"),
                               false, &error));
    assert_runs(&files,
                "a: 1=j/it_5/a.json 2=j/it_10/a.json 3=j/it_100/a.json\n"
                "b: 1=j/it_5/b.json 3=j/it_100/b.json\n",
                "");
}

static void assert_refused(const char *folder, const char *const *paths, const char *remedy)
{
    worker_file_list files = {0};
    struct error error;
    assert_false(add_subfolders(&files, folder, paths, false, &error));
    assert_string_equal(error.remedy, remedy);
    workers_free(&files);
}

static void other_subfolders_are_named_in_a_refusal(void **state)
{
    assert_refused("a", TEXTS("a/old/t.json", "a/new/t.json"), "name its subfolders that do: new, old");
    assert_refused("b", TEXTS("b/only/t.json"), "name its subfolders that do: only");
    assert_refused("c", TEXTS("c/b1_s1/t.json", "c/b2_s2/t.json"),
                   "name its subfolders that do: b1_s1, b2_s2");
    assert_refused("d", TEXTS("d/it_1/t.py"), "name one with .json, .json.gz, .json.zst or .pickle files");
}

static void subfolders_without_a_common_worker_are_a_job_only_if_declared(void **state)
{
    const char *const *paths = TEXTS("j/node1/r0.json", "j/node2/r1.json");
    assert_refused("j", paths, "name its subfolders that do: node1, node2");
    worker_file_list files = {0};
    struct error error;
    assert_true(add_subfolders(&files, "j", paths, true, &error));
    assert_int_equal(files.count, 2);
    workers_free(&files);
}

UNIT_SUITE(workers)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(workers_go_by_name_and_their_cycles_by_the_value_of_the_time),
        SANDBOX_TEST(a_compressed_copy_is_no_second_cycle),
        SANDBOX_TEST(numbered_subfolders_are_cycles_that_keep_their_numbers),
        SANDBOX_TEST(other_subfolders_are_named_in_a_refusal),
        SANDBOX_TEST(subfolders_without_a_common_worker_are_a_job_only_if_declared),
    };
    return cmocka_run_group_tests_name("workers", tests, NULL, NULL);
}
