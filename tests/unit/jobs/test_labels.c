#include "base/buffer.h"
#include "jobs/labels.h"
#include "unit/suite.h"

/* `paths` ends with NULL, and `expected` is the labels with " | " between them. */
static void assert_labels_of_list(const char *expected, char *const *paths)
{
    size_t count = 0;
    while (paths[count])
        count++;
    char **labels = labels_from_paths(paths, count);
    struct buffer joined = {0};
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_add(&joined, " | ");
        buffer_add(&joined, labels[i]);
    }
    assert_string_equal(buffer_text(&joined), expected);
    buffer_free(&joined);
    labels_free(labels, count);
}

#define ASSERT_LABELS(expected, ...) assert_labels_of_list(expected, (char *[]){__VA_ARGS__, NULL})

static void the_last_part_is_enough_where_it_differs(void **state)
{
    (void)state;
    ASSERT_LABELS("old", "/data/runs/old");
    ASSERT_LABELS("old | new", "runs/old", "elsewhere/new");
}

static void last_parts_that_all_share_are_dropped(void **state)
{
    (void)state;
    ASSERT_LABELS("old | new", "runs/old/profile/trace", "runs/new/profile/trace");
}

static void a_shared_last_part_stays_if_a_path_has_no_other(void **state)
{
    (void)state;
    ASSERT_LABELS("trace | old/trace", "trace", "runs/old/trace");
    ASSERT_LABELS("/trace | old/trace", "/trace", "old/trace");
}

static void all_labels_take_as_many_parts_as_the_closest_two_need(void **state)
{
    (void)state;
    ASSERT_LABELS("a/x | b/x | b/y", "runs/a/x", "runs/b/x", "runs/b/y");
}

static void final_slashes_do_not_count(void **state)
{
    (void)state;
    ASSERT_LABELS("old | new | /", "old/", "runs/new//", "/");
}

static void a_repeated_path_is_numbered_by_its_place(void **state)
{
    (void)state;
    ASSERT_LABELS("old | old (2)", "runs/old", "runs/old/");
    ASSERT_LABELS("old | new | old (3)", "runs/old", "runs/new", "runs/old");
}

UNIT_SUITE(labels)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_part_is_enough_where_it_differs),
        cmocka_unit_test(last_parts_that_all_share_are_dropped),
        cmocka_unit_test(a_shared_last_part_stays_if_a_path_has_no_other),
        cmocka_unit_test(all_labels_take_as_many_parts_as_the_closest_two_need),
        cmocka_unit_test(final_slashes_do_not_count),
        cmocka_unit_test(a_repeated_path_is_numbered_by_its_place),
    };
    return cmocka_run_group_tests_name("labels", tests, NULL, NULL);
}
