#include "unit/suite.h"

#include "base/decimal.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>

static void times_keep_all_nineteen_digits(void **state)
{
    static const struct {
        const char *text;
        int64_t nanoseconds;
    } cases[] = {
        {"1735632191006858.801", 1735632191006858801},
        {"7.340350000520501e12", 7340350000520501},
        {"12", 12000},
        {"-1.5", -1500},
        {"0.0005", 0},
        {"0.0015", 2},
        {"0.00051", 1},
        {"1E+2", 100000},
        {"5e-9999999999", 0},
        {"9223372036854775.807", INT64_MAX},
    };
    static const char *const refused[] = {
        "", "-", "1.", "1e", "1e+", "10?48", "1 2", "0x10", "nan", "1e400", "9223372036854775.808", "1.2.3"};
    int64_t value;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(decimal_quick_thousandths(slice_of(cases[i].text), &value));
        assert_int_equal(value, cases[i].nanoseconds);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(decimal_quick_thousandths(slice_of(refused[i]), &value));
}

static void integers_of_every_length_are_exact_and_any_wrong_byte_is_seen(void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        int64_t expected = 0, actual;
        char text[32];
        for (int digits = 1 + round % 18; digits; digits--)
            expected = expected * 10 + random_below(&seed, 10);
        expected *= round % 3 ? 1 : -1;
        int length = snprintf(text, sizeof text, "%" PRId64, expected);
        assert_true(decimal_quick_integer(slice_of(text), &actual));
        assert_int_equal(actual, expected);
        text[random_below(&seed, (uint32_t)length)] = "/: \x01\xb5x"[round % 6];
        assert_false(decimal_quick_integer(slice_of(text), &actual));
    }
}

static void sizes_must_be_whole(void **state)
{
    int64_t value;
    uint64_t address;
    assert_true(decimal_integer(slice_of("2.56e2"), &value));
    assert_int_equal(value, 256);
    assert_false(decimal_integer(slice_of("2.5"), &value));
    assert_true(decimal_address(slice_of("18446744073709551615"), &address));
    assert_int_equal(address, UINT64_MAX);
    assert_true(decimal_address(slice_of("0x7f00"), &address));
    assert_int_equal(address, 0x7f00);
}

static void units_read_and_write_as_people_do(void **state)
{
    int64_t value;
    assert_string_equal(units_bytes(1023).text, "1023 B");
    assert_string_equal(units_bytes(1048575).text, "1.00 MiB");
    assert_string_equal(units_change(3 << 29).text, "+1.50 GiB");
    assert_string_equal(units_time(-109200000).text, "-109.2 ms");
    assert_string_equal(units_count(-123456).text, "-123,456");
    assert_true(units_parse_bytes("1.5GiB", &value));
    assert_int_equal(value, 1610612736);
    assert_true(units_parse_bytes("2 MB", &value));
    assert_int_equal(value, 2000000);
    assert_true(units_parse_time("0.25ms", &value));
    assert_int_equal(value, 250000);
    assert_false(units_parse_time("5", &value));
    assert_false(units_parse_bytes("99999999999TiB", &value));
}

static void text_is_made_safe_and_short(void **state)
{
    struct buffer out = {0};
    text_printable(&out, "a\x1b[2J\nb\xff\xc2\x9b\xe2\x80\xae", false);
    assert_string_equal(buffer_text(&out), "a?[2J b\xef\xbf\xbd??");
    out.length = 0;
    text_shorten(&out, "模型模型模型模型", 11);
    assert_string_equal(buffer_text(&out), "模型...模型");
    out.length = 0;
    text_shorten(&out, "some/long/path/model.py(12): forward", 24);
    assert_string_equal(buffer_text(&out), "...model.py(12): forward");
    out.length = 0;
    text_file_name(&out, "../a/b\n");
    assert_string_equal(buffer_text(&out), "_._a_b_");
    buffer_free(&out);
}

static void a_map_agrees_with_an_array(void **state)
{
    enum { KEYS = 300 };
    uint32_t model[KEYS];
    struct map map = {0};
    uint64_t seed = 2;
    memset(model, 0xff, sizeof model);
    for (uint32_t round = 0; round < 100000; round++) {
        uint32_t key = random_below(&seed, KEYS);
        bool put = random_below(&seed, 2);
        assert_int_equal(put ? map_put(&map, key * UINT64_C(512), round)
                             : map_remove(&map, key * UINT64_C(512)),
                         model[key]);
        model[key] = put ? round : MAP_NONE;
    }
    map_free(&map);
}

UNIT_SUITE(base)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_keep_all_nineteen_digits),
        cmocka_unit_test(integers_of_every_length_are_exact_and_any_wrong_byte_is_seen),
        cmocka_unit_test(sizes_must_be_whole),
        cmocka_unit_test(units_read_and_write_as_people_do),
        cmocka_unit_test(text_is_made_safe_and_short),
        cmocka_unit_test(a_map_agrees_with_an_array),
    };
    return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
