#include "unit/suite.h"

#include "formats/snapshot/entry_list.h"
#include "unit/base/sandbox.h"
#include "unit/formats/snapshot/pickled.h"

#include <stdlib.h>

static struct entry_list entry_list_of(int64_t count)
{
    struct entry_list list = {0};
    for (int64_t i = 0; i < count; i++)
        *entry_list_push(&list) = (struct entry){.time = i, .size = 3 * i, .action = ACTION_ALLOC};
    return list;
}

static void assert_entry(struct entry_list *list, int64_t place)
{
    struct entry entry = *entry_list_get(list, (uint64_t)place);
    assert_int_equal(entry.time, place);
    assert_int_equal(entry.size, 3 * place);
    assert_int_equal(entry.action, ACTION_ALLOC);
}

static void entries_come_back_in_either_direction_across_pages(void **state)
{
    static const int64_t counts[] = {1, ENTRIES_IN_A_PAGE, ENTRIES_IN_A_PAGE + 1, 2 * ENTRIES_IN_A_PAGE,
                                     2 * ENTRIES_IN_A_PAGE + 7};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        struct entry_list list = entry_list_of(counts[i]);
        for (int64_t place = counts[i] - 1; place >= 0; place--)
            assert_entry(&list, place);
        for (int64_t place = 0; place < counts[i]; place++)
            assert_entry(&list, place);
        assert_true(entry_list_check(&list, &(struct error){0}));
        entry_list_free(&list);
    }
}

static void only_a_second_page_needs_a_scratch_file_and_its_failure_sticks(void **state)
{
    setenv("TMPDIR", "missing", 1);
    struct error error = {0};
    struct entry_list list = entry_list_of(ENTRIES_IN_A_PAGE);
    assert_entry(&list, 0);
    assert_true(entry_list_check(&list, &error));
    entry_list_free(&list);

    list = entry_list_of(ENTRIES_IN_A_PAGE + 1);
    assert_int_equal(entry_list_get(&list, 0)->action, ACTION_OTHER);
    assert_false(entry_list_check(&list, &error));
    pickled_assert_holds(error.cause, "scratch file in missing");
    entry_list_free(&list);
}

UNIT_SUITE(entry_list)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_come_back_in_either_direction_across_pages),
        SANDBOX_TEST(only_a_second_page_needs_a_scratch_file_and_its_failure_sticks),
    };
    return cmocka_run_group_tests_name("entry_list", tests, NULL, NULL);
}
