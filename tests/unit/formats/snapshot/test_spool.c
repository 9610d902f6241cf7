#include "unit/suite.h"

#include "formats/snapshot/spool.h"
#include "unit/base/sandbox.h"
#include "unit/formats/snapshot/pickled.h"

#include <stdlib.h>

enum { PAGE = 32768 };

static struct spool spool_of(int64_t count)
{
    struct spool spool = {0};
    for (int64_t i = 0; i < count; i++)
        spool_add(&spool, (struct entry){.time = i, .size = 3 * i, .action = ACTION_ALLOC});
    return spool;
}

static void assert_entry(struct spool *spool, int64_t place)
{
    struct entry entry = spool_get(spool, (uint64_t)place);
    assert_int_equal(entry.time, place);
    assert_int_equal(entry.size, 3 * place);
    assert_int_equal(entry.action, ACTION_ALLOC);
}

static void entries_come_back_in_either_direction_across_pages(void **state)
{
    static const int64_t counts[] = {1, PAGE, PAGE + 1, 2 * PAGE, 2 * PAGE + 7};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        struct spool spool = spool_of(counts[i]);
        for (int64_t place = counts[i] - 1; place >= 0; place--)
            assert_entry(&spool, place);
        for (int64_t place = 0; place < counts[i]; place++)
            assert_entry(&spool, place);
        assert_true(spool_check(&spool, &(struct error){0}));
        spool_free(&spool);
    }
}

static void only_a_second_page_needs_a_scratch_file_and_its_failure_sticks(void **state)
{
    setenv("TMPDIR", "missing", 1);
    struct error error = {0};
    struct spool spool = spool_of(PAGE);
    assert_entry(&spool, 0);
    assert_true(spool_check(&spool, &error));
    spool_free(&spool);

    spool = spool_of(PAGE + 1);
    assert_int_equal(spool_get(&spool, 0).action, ACTION_OTHER);
    assert_false(spool_check(&spool, &error));
    pickled_assert_holds(error.cause, "scratch file in missing");
    spool_free(&spool);
}

UNIT_SUITE(spool)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_come_back_in_either_direction_across_pages),
        SANDBOX_TEST(only_a_second_page_needs_a_scratch_file_and_its_failure_sticks),
    };
    return cmocka_run_group_tests_name("spool", tests, NULL, NULL);
}
