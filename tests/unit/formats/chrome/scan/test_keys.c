/* The table of keys, with keys that fields.c might get one day. test_scan.c tries those that it has. */
#include "unit/suite.h"

#include "formats/chrome/scan/keys.h"
#include "unit/json/sample.h"

static enum field find(const struct key_table *table, const char *key)
{
    char *text = alloc_printf("{\"%s\"", key);
    struct sample sample;
    sample_copy(&sample, slice_of(text));
    free(text);
    return keys_find(table, sample.ahead.end - 1);
}

static void keys_that_end_alike_are_told_apart(void **state)
{
    static const char *const keys[] = {"Total Allocated", "allocated",   "Allocated", "located",
                                       "Input Dims",      "Output Dims", "Dims",      "ms"};
    struct key_table table = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        keys_add(&table, keys[i], (enum field)i);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_int_equal(find(&table, keys[i]), i);
    assert_int_equal(find(&table, "Grand Allocated"), FIELD_NONE);
    assert_int_equal(find(&table, "put Dims"), FIELD_NONE);
    assert_int_equal(find(&table, ""), FIELD_NONE);
}

static void a_key_of_any_length_is_found_and_none_that_differs_in_one_letter(void **state)
{
    for (size_t length = 1; length <= FIELD_LONGEST_KEY; length++) {
        char longer[FIELD_LONGEST_KEY + 2] = "x";
        char *key = longer + 1;
        for (size_t i = 0; i < length; i++)
            key[i] = (char)('a' + i % 26);
        struct key_table table = {0};
        keys_add(&table, key, FIELD_BYTES);

        assert_int_equal(find(&table, key), FIELD_BYTES);
        assert_int_equal(find(&table, longer), FIELD_NONE);
        assert_int_equal(find(&table, key + 1), FIELD_NONE);
        for (size_t i = 0; i < length; i++) {
            char letter = key[i];
            key[i] = '_';
            assert_int_equal(find(&table, key), FIELD_NONE);
            key[i] = letter;
        }
    }
}

static void digits_matter_only_near_a_key_that_has_some(void **state)
{
    struct key_table table = {0};
    keys_add(&table, "Bytes", FIELD_BYTES);
    assert_false(table.any_digit);
    keys_add(&table, "Input 0", FIELD_SHAPES);
    assert_true(table.any_digit);
    assert_true(keys_may_hinge_on_digits(&table, slice_of("{\"Input 0\": 1}")));
    assert_true(keys_may_hinge_on_digits(&table, slice_of("{\"Input 7\": 1}")));
    assert_false(keys_may_hinge_on_digits(&table, slice_of("{\"Input Dims\": 1, \"Output 0\": 1}")));
}

UNIT_SUITE(scan_keys)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_that_end_alike_are_told_apart),
        cmocka_unit_test(a_key_of_any_length_is_found_and_none_that_differs_in_one_letter),
        cmocka_unit_test(digits_matter_only_near_a_key_that_has_some),
    };
    return cmocka_run_group_tests_name("scan_keys", tests, NULL, NULL);
}
