#include "unit/suite.h"

#include "input/read_buffer.h"
#include "input/source.h"
#include "unit/base/sandbox.h"
#include "unit/input/feed.h"

#include <unistd.h>

static void open_bytes(struct read_buffer *buffer, struct slice bytes, size_t chunk)
{
    struct error error;
    sandbox_write("file", bytes);
    struct source *source = source_open("file", &(struct source_options){0}, &error);
    assert_non_null(source);
    read_buffer_open(buffer, source, chunk);
}

static void close_with_source(struct read_buffer *buffer)
{
    struct source *source = buffer->source;
    read_buffer_close(buffer);
    source_close(source);
}

static void the_held_text_is_that_at_its_offset_and_nul_follows(void **state)
{
    static const char zeros[READ_BUFFER_MARGIN];
    struct slice text = feed_text(20000);
    struct read_buffer buffer;
    open_bytes(&buffer, text, 64);
    uint64_t seed = 7;
    size_t taken = 0;
    while (!buffer.ended) {
        read_buffer_more(&buffer);
        size_t held = read_buffer_held(&buffer);
        assert_int_equal(read_buffer_offset(&buffer, buffer.next), taken);
        assert_memory_equal(buffer.next, text.data + taken, held);
        assert_memory_equal(buffer.end, zeros, sizeof zeros);

        size_t step = random_below(&seed, (uint32_t)held + 1);
        buffer.next += step;
        taken += step;
    }
    assert_int_equal(buffer.end_offset, text.length);
    assert_false(buffer.failed);
    close_with_source(&buffer);
}

static void text_that_is_not_taken_doubles(void **state)
{
    struct read_buffer buffer;
    open_bytes(&buffer, feed_text(5000), 16);
    for (size_t expected = 16; expected <= 4096; expected *= 2) {
        read_buffer_more(&buffer);
        assert_int_equal(read_buffer_held(&buffer), expected);
    }
    close_with_source(&buffer);
}

static void the_text_starts_after_a_mark_that_offsets_count(void **state)
{
    struct slice marked = slice_of("\xef\xbb\xbf{}");
    struct buffer packed = {0};
    feed_add_gzip(&packed, marked);
    const struct slice forms[] = {marked, buffer_slice(&packed)};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct read_buffer buffer;
        open_bytes(&buffer, forms[i], 16);
        read_buffer_more(&buffer);
        assert_string_equal(buffer.next, "{}");
        assert_int_equal(read_buffer_offset(&buffer, buffer.next), 3);
        close_with_source(&buffer);
    }
    buffer_free(&packed);
}

static void seeking_goes_back_even_after_the_end(void **state)
{
    struct read_buffer buffer;
    open_bytes(&buffer, slice_of("abcdef"), 16);
    read_buffer_more(&buffer);
    assert_true(buffer.ended);
    read_buffer_seek(&buffer, 4);
    assert_false(buffer.ended);
    assert_int_equal(read_buffer_held(&buffer), 0);
    read_buffer_more(&buffer);
    assert_string_equal(buffer.next, "ef");
    close_with_source(&buffer);
}

static void little_is_read_past_what_is_wanted(void **state)
{
    struct read_buffer buffer;
    open_bytes(&buffer, feed_text(200000), 100000);
    buffer.wanted_until = 30000;
    read_buffer_more(&buffer);
    assert_int_equal(buffer.end_offset, 30000);
    buffer.next = buffer.end;
    read_buffer_more(&buffer);
    assert_in_range(read_buffer_held(&buffer), 1, 10000);
    close_with_source(&buffer);
}

static void a_failure_ends_the_text_and_keeps_what_is_held(void **state)
{
    struct read_buffer buffer;
    open_bytes(&buffer, slice_of("abcdefgh"), 4);
    read_buffer_more(&buffer);
    assert_int_equal(truncate("file", 5), 0);
    read_buffer_more(&buffer);
    assert_true(buffer.failed);
    assert_true(buffer.ended);
    assert_non_null(strstr(buffer.failure.cause, "shrank"));
    assert_string_equal(buffer.next, "abcd");
    close_with_source(&buffer);
}

UNIT_SUITE(read_buffer)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(the_held_text_is_that_at_its_offset_and_nul_follows),
        SANDBOX_TEST(text_that_is_not_taken_doubles),
        SANDBOX_TEST(the_text_starts_after_a_mark_that_offsets_count),
        SANDBOX_TEST(seeking_goes_back_even_after_the_end),
        SANDBOX_TEST(little_is_read_past_what_is_wanted),
        SANDBOX_TEST(a_failure_ends_the_text_and_keeps_what_is_held),
    };
    return cmocka_run_group_tests_name("read_buffer", tests, NULL, NULL);
}
