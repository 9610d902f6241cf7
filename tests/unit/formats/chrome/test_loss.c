/* The samples in the comments of loss.c. */
#include "unit/suite.h"

#include "formats/chrome/loss.h"
#include "unit/json/sample.h"

static uint64_t count_memory_events(const char *written)
{
    struct sample sample;
    sample_write(&sample, written);
    return loss_count_memory_events(sample.text);
}

static void the_mark_that_is_left_most_often_counts_the_memory_events(void **state)
{
    const char *one_name =
        "'name': '[mem####'Device Type': 1}}, {'name': '[memory]', 'args': {'Device Type': 1";
    assert_int_equal(count_memory_events(one_name), 2);
    assert_int_equal(count_memory_events("'[memory]' ## '[OutOfMemory]' ## 'Device Type'"), 2);
    assert_int_equal(count_memory_events("'Total Allocated' ## 'Total Allocated' ## '[memory]'"), 2);
    assert_int_equal(count_memory_events("'name': 'free [memory] now'"), 0);
}

static void a_name_alone_is_no_device_key(void **state)
{
    struct sample sample;
    sample_write(&sample, "'[memory]' '[memory]' 'Device Type': 1, Device Type");
    assert_int_equal(loss_count_device_keys(sample.text), 1);
}

static void append_zeros(struct buffer *text, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_append(text, "", 1);
}

/* Each run of NULs has a letter after it. */
static bool is_zero_filled(size_t runs, size_t length)
{
    struct buffer text = {0};
    buffer_add(&text, "{\"ph\": \"X\", \"name\": \"aten::");
    for (size_t i = 0; i < runs; i++) {
        append_zeros(&text, length);
        buffer_add(&text, "x");
    }
    buffer_add(&text, "::add\", \"ts\": 9}");
    bool filled = loss_is_zero_filled(buffer_slice(&text));
    buffer_free(&text);
    return filled;
}

static void only_a_long_run_of_nuls_in_a_name_is_a_hole(void **state)
{
    assert_true(is_zero_filled(1, 4096));
    assert_true(is_zero_filled(1, 65));
    assert_false(is_zero_filled(3, 64));
}

static void many_control_bytes_are_binary_data(void **state)
{
    static const char binary[] =
        "{\"ph\": \"X\", \"na\x1f\x8b\x08\x00\x02\x03\xed\x1d\x07\x10\x04\x9a\x16\x01\x0e\x05";
    struct slice thirteen_controls = {.data = binary, .length = sizeof binary - 1};
    struct slice twelve_controls = {.data = binary, .length = sizeof binary - 2};
    assert_true(loss_is_overwritten(thirteen_controls));
    assert_false(loss_is_overwritten(twelve_controls));
    assert_false(loss_is_zero_filled(thirteen_controls));
}

static void white_space_and_other_alphabets_are_not_binary_data(void **state)
{
    assert_false(loss_is_overwritten(slice_of("\r\n\t\r\n\t\r\n\t\r\n\t\r\n\t 模模模模模")));
}

UNIT_SUITE(loss)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mark_that_is_left_most_often_counts_the_memory_events),
        cmocka_unit_test(a_name_alone_is_no_device_key),
        cmocka_unit_test(only_a_long_run_of_nuls_in_a_name_is_a_hole),
        cmocka_unit_test(many_control_bytes_are_binary_data),
        cmocka_unit_test(white_space_and_other_alphabets_are_not_binary_data),
    };
    return cmocka_run_group_tests_name("loss", tests, NULL, NULL);
}
