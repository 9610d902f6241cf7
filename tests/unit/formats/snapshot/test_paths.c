#include "unit/suite.h"

#include "formats/snapshot/paths.h"

struct naming_case {
    const char *path;
    const char *text;
    const char *package; /* NULL for none */
};

#define ASSERT_SHORTENED(...)                                                                                \
    assert_shortened((struct naming_case[]){__VA_ARGS__}, COUNT_OF(((struct naming_case[]){__VA_ARGS__})))

static void assert_shortened(const struct naming_case *cases, size_t count)
{
    struct paths paths = {0};
    for (size_t i = 0; i < count; i++)
        paths_add(&paths, cases[i].path);
    for (size_t i = 0; i < count; i++) {
        struct short_path path = paths_shorten(&paths, paths_add(&paths, cases[i].path));
        if (!slice_equals(path.text, slice_of(cases[i].text)))
            fail_msg("%s became %.*s", cases[i].path, (int)path.text.length, path.text.data);
        assert_true(slice_equals(path.package, slice_of(cases[i].package ? cases[i].package : "")));
    }
    paths_free(&paths);
}

static void an_installed_file_starts_at_its_package(void **state)
{
    ASSERT_SHORTENED({"/env/lib/python3.12/site-packages/timm/layers/mlp.py", "timm/layers/mlp.py", "timm"},
                     {"/usr/lib/python3/dist-packages/a/site-packages/b/c.py", "b/c.py", "b"},
                     {"C:\\env\\Lib\\site-packages\\torch\\nn.py", "torch/nn.py", "torch"});
}

static void files_of_pythons_library_and_of_a_bundled_pytorch_keep_their_folders(void **state)
{
    ASSERT_SHORTENED({"/usr/lib/python3.12/multiprocessing/spawn.py", "multiprocessing/spawn.py"},
                     {"torch/optim/optimizer.py", "torch/optim/optimizer.py"});
}

static void pytorch_is_known_in_its_source_folder_and_a_folder_of_that_name_is_not(void **state)
{
    ASSERT_SHORTENED({"/opt/pytorch/torch/nn/modules/linear.py", "torch/nn/modules/linear.py"},
                     {"/opt/pytorch/torch/nn/modules/module.py", "torch/nn/modules/module.py"},
                     {"/job/torch/layers.py", "layers.py"});
}

static void the_users_files_keep_what_tells_them_apart(void **state)
{
    ASSERT_SHORTENED({"/job/train.py", "train.py"}, {"/job/vision/net/model.py", "vision/net/model.py"},
                     {"/job/text/net/model.py", "text/net/model.py"},
                     {"/job/audio/model.py", "audio/model.py"});
}

static void a_path_that_ends_another_stays_whole(void **state)
{
    ASSERT_SHORTENED({"net/model.py", "net/model.py"}, {"/job/old/net/model.py", "old/net/model.py"});
}

static void an_installed_file_does_not_lengthen_the_users_of_its_name(void **state)
{
    ASSERT_SHORTENED({"/job/loss.py", "loss.py"},
                     {"/env/site-packages/timm/loss.py", "timm/loss.py", "timm"});
}

static void spellings_of_one_path_are_one_file(void **state)
{
    ASSERT_SHORTENED({"/job/scripts/../train.py", "train.py"}, {"/job//./train.py", "train.py"});
}

static void an_init_file_keeps_its_folder(void **state)
{
    ASSERT_SHORTENED({"/job/net/__init__.py", "net/__init__.py"});
}

static void a_path_may_be_no_files_or_cancel_itself(void **state)
{
    ASSERT_SHORTENED({"<a>/../..", ""}, {"<stdin>", "<stdin>"});
}

UNIT_SUITE(paths)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_installed_file_starts_at_its_package),
        cmocka_unit_test(files_of_pythons_library_and_of_a_bundled_pytorch_keep_their_folders),
        cmocka_unit_test(pytorch_is_known_in_its_source_folder_and_a_folder_of_that_name_is_not),
        cmocka_unit_test(the_users_files_keep_what_tells_them_apart),
        cmocka_unit_test(a_path_that_ends_another_stays_whole),
        cmocka_unit_test(an_installed_file_does_not_lengthen_the_users_of_its_name),
        cmocka_unit_test(spellings_of_one_path_are_one_file),
        cmocka_unit_test(an_init_file_keeps_its_folder),
        cmocka_unit_test(a_path_may_be_no_files_or_cancel_itself),
    };
    return cmocka_run_group_tests_name("paths", tests, NULL, NULL);
}
