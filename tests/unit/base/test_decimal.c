#include "unit/suite.h"

#include "base/decimal.h"

#include <inttypes.h>
#include <stdio.h>

static void assert_thousandths(const char *text, int64_t expected)
{
    int64_t value;
    assert_true(decimal_quick_thousandths(slice_of(text), &value));
    assert_int_equal(value, expected);
    assert_true(decimal_scaled(slice_of(text), 3, &value));
    assert_int_equal(value, expected);
}

static void assert_address(const char *text, uint64_t expected)
{
    uint64_t address;
    assert_true(decimal_address(slice_of(text), &address));
    assert_int_equal(address, expected);
}

static void times_keep_all_nineteen_digits(void **state)
{
    assert_thousandths("1735632191006858.801", 1735632191006858801);
    assert_thousandths("7.340350000520501e12", 7340350000520501);
    assert_thousandths("9223372036854775.807", INT64_MAX);
}

static void times_take_any_number_of_decimals_and_an_exponent(void **state)
{
    assert_thousandths("12", 12000);
    assert_thousandths("12.3", 12300);
    assert_thousandths("12.34", 12340);
    assert_thousandths("12.045", 12045);
    assert_thousandths("-1.5", -1500);
    assert_thousandths("1E+2", 100000);
    assert_thousandths("25e-2", 250);
    assert_thousandths("5e-9999999999", 0);
}

static void halves_round_to_even(void **state)
{
    assert_thousandths("0.0005", 0);
    assert_thousandths("0.0015", 2);
    assert_thousandths("0.00250", 2);
    assert_thousandths("0.00051", 1);
    assert_thousandths("0.00149", 1);
    assert_thousandths("-0.0006", -1);
}

static void other_text_and_huge_numbers_are_refused(void **state)
{
    static const char *const refused[] = {
        "",
        "-",
        "1.",
        "1e",
        "1e+",
        "1e-+2",
        "10?48",
        "1 2",
        "0x10",
        "nan",
        "1e400",
        "1.2.3",
        "9223372036854775.808",
        "-9223372036854775.808",
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        int64_t value;
        assert_false(decimal_quick_thousandths(slice_of(refused[i]), &value));
    }
}

static void integers_of_every_length_are_exact_and_any_wrong_byte_is_seen(void **state)
{
    /* The first two are the neighbours of the digits. */
    static const char wrong_bytes[] = {'/', ':', ' ', '\x01', '\xb5', '\xff', 'x'};
    enum { MOST_DIGITS = 18 };
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        int64_t expected = 0;
        for (int digit = 0; digit <= round % MOST_DIGITS; digit++)
            expected = expected * 10 + random_below(&seed, 10);
        if (random_below(&seed, 3) == 0)
            expected = -expected;
        char text[32];
        int length = snprintf(text, sizeof text, "%" PRId64, expected);

        int64_t actual;
        assert_true(decimal_quick_integer(slice_of(text), &actual));
        assert_int_equal(actual, expected);

        uint32_t place = random_below(&seed, (uint32_t)length);
        text[place] = wrong_bytes[random_below(&seed, COUNT_OF(wrong_bytes))];
        assert_false(decimal_quick_integer(slice_of(text), &actual));
    }
}

static void an_integer_may_have_any_form_but_must_be_whole(void **state)
{
    int64_t value;
    assert_true(decimal_integer(slice_of("2.56e2"), &value));
    assert_int_equal(value, 256);
    assert_false(decimal_integer(slice_of("2.5"), &value));
    assert_false(decimal_integer(slice_of("2.001"), &value));
    assert_int_equal(value, 256);
}

static void addresses_are_signed_unsigned_or_hexadecimal(void **state)
{
    assert_address("-1", UINT64_MAX);
    assert_address("18446744073709551615", UINT64_MAX);
    assert_address("0x7f00", 0x7f00);
    uint64_t address;
    assert_false(decimal_address(slice_of("18446744073709551616"), &address));
    assert_false(decimal_address(slice_of("7f00"), &address));
    assert_false(decimal_address(slice_of(" 1"), &address));
}

UNIT_SUITE(decimal)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_keep_all_nineteen_digits),
        cmocka_unit_test(times_take_any_number_of_decimals_and_an_exponent),
        cmocka_unit_test(halves_round_to_even),
        cmocka_unit_test(other_text_and_huge_numbers_are_refused),
        cmocka_unit_test(integers_of_every_length_are_exact_and_any_wrong_byte_is_seen),
        cmocka_unit_test(an_integer_may_have_any_form_but_must_be_whole),
        cmocka_unit_test(addresses_are_signed_unsigned_or_hexadecimal),
    };
    return cmocka_run_group_tests_name("decimal", tests, NULL, NULL);
}
