#include "analysis/memory/owners/owners.h"
#include "unit/suite.h"

static struct owners ranked(const struct owner *rows, size_t count)
{
    struct owners owners = {0};
    for (size_t i = 0; i < count; i++) {
        struct owner *row = owners_row(&owners, slice_of(rows[i].name));
        row->bytes += rows[i].bytes;
    }
    owners_rank(&owners);
    return owners;
}

static void assert_rows(const struct owners *owners, const struct owner *expected, size_t count)
{
    assert_int_equal(owners->rows.count, count);
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(owners->rows.items[i].name, expected[i].name);
        assert_int_equal(owners->rows.items[i].bytes, expected[i].bytes);
        assert_int_equal(owners->rows.items[i].reference_bytes, expected[i].reference_bytes);
    }
}

static void a_name_has_one_row_and_rows_rank_by_size_then_name(void **state)
{
    const struct owner added[] = {
        {.name = "lost", .bytes = -900}, {.name = "b", .bytes = 30},     {.name = "twice", .bytes = 20},
        {.name = "a", .bytes = 30},      {.name = "twice", .bytes = 20},
    };
    const struct owner expected[] = {
        {.name = "twice", .bytes = 40},
        {.name = "a", .bytes = 30},
        {.name = "b", .bytes = 30},
        {.name = "lost", .bytes = -900},
    };
    struct owners owners = ranked(added, COUNT_OF(added));
    assert_rows(&owners, expected, COUNT_OF(expected));
    owners_free(&owners);
}

static void changes_match_without_line_numbers_and_rank_by_their_size(void **state)
{
    const struct owner now[] = {
        {.name = "net.py(12): forward", .bytes = 500},
        {.name = "net.py(30): forward", .bytes = 510},
        {.name = "new", .bytes = 50},
    };
    const struct owner before[] = {
        {.name = "net.py(10): forward", .bytes = 1000},
        {.name = "gone", .bytes = 70},
        {.name = "also gone", .bytes = 50},
    };
    const struct owner expected[] = {
        {.name = "gone", .reference_bytes = 70},
        {.name = "new", .bytes = 50},
        {.name = "also gone", .reference_bytes = 50},
        {.name = "net.py: forward", .bytes = 1010, .reference_bytes = 1000},
    };
    struct owners run = ranked(now, COUNT_OF(now));
    struct owners reference = ranked(before, COUNT_OF(before));
    struct owners changes = {0};
    owners_subtract(&run, &reference, &changes);
    assert_rows(&changes, expected, COUNT_OF(expected));
    owners_free(&run);
    owners_free(&reference);
    owners_free(&changes);
}

UNIT_SUITE(owners)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_has_one_row_and_rows_rank_by_size_then_name),
        cmocka_unit_test(changes_match_without_line_numbers_and_rank_by_their_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
