#include "unit/suite.h"

#include "base/units.h"

static void assert_reads_bytes(const char *text, int64_t expected)
{
    int64_t bytes;
    assert_true(units_parse_bytes(text, &bytes));
    assert_int_equal(bytes, expected);
}

static void assert_reads_time(const char *text, int64_t expected)
{
    int64_t nanoseconds;
    assert_true(units_parse_time(text, &nanoseconds));
    assert_int_equal(nanoseconds, expected);
}

static void sizes_are_printed_in_binary_units(void **state)
{
    assert_string_equal(units_bytes(0).text, "0 B");
    assert_string_equal(units_bytes(1023).text, "1023 B");
    assert_string_equal(units_bytes(1536).text, "1.50 KiB");
    assert_string_equal(units_bytes(1000000).text, "976.6 KiB");
    assert_string_equal(units_bytes(INT64_C(1) << 40).text, "1.00 TiB");
    assert_string_equal(units_bytes(INT64_C(1) << 50).text, "1.00 PiB");
    assert_string_equal(units_bytes(INT64_MIN).text, "-8.00 EiB");
}

static void rounding_up_reaches_the_next_unit_or_drops_a_decimal(void **state)
{
    assert_string_equal(units_bytes(1048575).text, "1.00 MiB");
    assert_string_equal(units_time(999999).text, "1.00 ms");
    assert_string_equal(units_time(99994).text, "99.99 us");
    assert_string_equal(units_time(99996).text, "100.0 us");
}

static void times_are_printed_in_seconds_at_most(void **state)
{
    assert_string_equal(units_time(-109200000).text, "-109.2 ms");
    assert_string_equal(units_time(7200000000000).text, "7200.0 s");
}

static void a_change_has_a_sign_unless_it_is_zero(void **state)
{
    assert_string_equal(units_change(3 << 29).text, "+1.50 GiB");
    assert_string_equal(units_change(-5).text, "-5 B");
    assert_string_equal(units_change(0).text, "0 B");
}

static void counts_have_commas_and_plurals(void **state)
{
    assert_string_equal(units_count(999).text, "999");
    assert_string_equal(units_count(-123456).text, "-123,456");
    assert_string_equal(units_count(INT64_MIN).text, "-9,223,372,036,854,775,808");
    assert_string_equal(units_amount(1, "event").text, "1 event");
    assert_string_equal(units_amount(1000, "event").text, "1,000 events");
    assert_string_equal(units_percent(0.1234).text, "12.3%");
    assert_string_equal(units_relative_change(900, 800).text, "+12.5%");
    assert_string_equal(units_relative_change(800, 800).text, "same");
    assert_string_equal(units_relative_change(9600, 800).text, "12×");
    assert_string_equal(units_relative_change(800, 0).text, "+800 B");
}

static void sizes_are_read_in_binary_and_decimal_units(void **state)
{
    assert_reads_bytes("1.5GiB", 1610612736);
    assert_reads_bytes("2 MB", 2000000);
    assert_reads_bytes("4k", 4096);
    assert_reads_bytes("512", 512);
    assert_reads_bytes("0.3KiB", 307);
}

static void sizes_that_make_no_sense_are_refused(void **state)
{
    static const char *const refused[] = {"",       "GiB",    "1.5",  "1.5B",          "-1KiB",
                                          "1  GiB", "3 bits", "8EiB", "99999999999TiB"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        int64_t bytes;
        assert_false(units_parse_bytes(refused[i], &bytes));
    }
}

static void a_time_needs_a_unit_and_is_at_most_a_year(void **state)
{
    assert_reads_time("0", 0);
    assert_reads_time("0.25ms", 250000);
    assert_reads_time("-3µs", -3000);
    assert_reads_time("2min", 120000000000);
    assert_reads_time("8784h", 31622400000000000);
    int64_t nanoseconds;
    assert_false(units_parse_time("5", &nanoseconds));
    assert_false(units_parse_time("8785h", &nanoseconds));
    assert_false(units_parse_time("-8785h", &nanoseconds));
}

UNIT_SUITE(units)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_printed_in_binary_units),
        cmocka_unit_test(rounding_up_reaches_the_next_unit_or_drops_a_decimal),
        cmocka_unit_test(times_are_printed_in_seconds_at_most),
        cmocka_unit_test(a_change_has_a_sign_unless_it_is_zero),
        cmocka_unit_test(counts_have_commas_and_plurals),
        cmocka_unit_test(sizes_are_read_in_binary_and_decimal_units),
        cmocka_unit_test(sizes_that_make_no_sense_are_refused),
        cmocka_unit_test(a_time_needs_a_unit_and_is_at_most_a_year),
    };
    return cmocka_run_group_tests_name("units", tests, NULL, NULL);
}
