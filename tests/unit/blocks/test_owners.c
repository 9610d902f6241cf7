#include "blocks/owners.h"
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

static void changes_rank_by_their_size_whether_up_or_down(void **state)
{
    const struct owner expected[] = {
        {.name = "gone", .reference_bytes = 70},
        {.name = "new", .bytes = 50},
        {.name = "also gone", .reference_bytes = 50},
        {.name = "large", .bytes = 1010, .reference_bytes = 1000},
    };
    struct owners changes = {0};
    for (size_t i = COUNT_OF(expected); i > 0; i--) {
        struct owner *row = owners_row(&changes, slice_of(expected[i - 1].name));
        row->bytes = expected[i - 1].bytes;
        row->reference_bytes = expected[i - 1].reference_bytes;
    }
    owners_rank_changes(&changes);
    assert_rows(&changes, expected, COUNT_OF(expected));
    assert_int_equal(owners_bytes(&changes, "large"), 1010);
    assert_int_equal(owners_bytes(&changes, "absent"), 0);
    owners_free(&changes);
}

UNIT_SUITE(owners)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_has_one_row_and_rows_rank_by_size_then_name),
        cmocka_unit_test(changes_rank_by_their_size_whether_up_or_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
