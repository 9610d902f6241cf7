#include "unit/suite.h"

#include "base/buffer.h"

#include <inttypes.h>
#include <stdio.h>

static void an_empty_buffer_has_an_empty_text(void **state)
{
    struct buffer buffer = {0};
    buffer_append(&buffer, NULL, 0);
    assert_string_equal(buffer_text(&buffer), "");
    buffer_free(&buffer);
}

static void printf_appends_text_of_any_length(void **state)
{
    for (int width = 1; width < 300; width++) {
        struct buffer buffer = {0};
        buffer_add(&buffer, "<");
        buffer_printf(&buffer, "%*s", width, ">");
        assert_int_equal(strlen(buffer_text(&buffer)), width + 1);
        assert_int_equal(buffer.data[0], '<');
        assert_int_equal(buffer.data[width], '>');
        buffer_free(&buffer);
    }
}

static void integers_are_appended_in_decimal(void **state)
{
    static const int64_t numbers[] = {0, -7, 1000, INT64_MAX, INT64_MIN};
    struct buffer buffer = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        buffer_add_integer(&buffer, numbers[i]);
        buffer_add(&buffer, " ");
    }
    assert_string_equal(buffer_text(&buffer), "0 -7 1000 9223372036854775807 -9223372036854775808 ");

    /* Every group of four digits, at every place. */
    for (int64_t place = 1; place < INT64_MAX / 10000; place *= 10) {
        for (int64_t number = 0; number <= 10000 * place; number += place) {
            char expected[48];
            snprintf(expected, sizeof expected, "%" PRId64 " %" PRId64, number, number - 1);
            buffer.length = 0;
            buffer_add_integer(&buffer, number);
            buffer_add(&buffer, " ");
            buffer_add_integer(&buffer, number - 1);
            assert_string_equal(buffer_text(&buffer), expected);
        }
    }
    buffer_free(&buffer);
}

static void searches_stay_within_the_slice(void **state)
{
    struct slice slice = {.data = "a/b/c/d", .length = 5};
    assert_true(slice_is(slice, "a/b/c"));
    assert_false(slice_is(slice, "a/b"));
    assert_true(slice_starts(slice, "a/b"));
    assert_false(slice_starts(slice, "a/b/c/"));
    assert_true(slice_holds(slice, "b/c"));
    assert_false(slice_holds(slice, "c/"));
    assert_ptr_equal(slice_find_last(slice, '/'), slice.data + 3);
    assert_null(slice_find_last(slice, 'd'));
}

UNIT_SUITE(buffer)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_buffer_has_an_empty_text),
        cmocka_unit_test(printf_appends_text_of_any_length),
        cmocka_unit_test(integers_are_appended_in_decimal),
        cmocka_unit_test(searches_stay_within_the_slice),
    };
    return cmocka_run_group_tests_name("buffer", tests, NULL, NULL);
}
