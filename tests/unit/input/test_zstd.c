#include "unit/suite.h"

#include "input/unwrap.h"
#include "unit/input/feed.h"

enum { PIECE_BYTES = 5000, CHECKSUM_BYTES = 4 };

static struct stream *open_bytes(struct slice bytes)
{
    return zstd_open(feed_stream(bytes, PIECE_BYTES));
}

static void a_long_frame_comes_out_whole(void **state)
{
    struct slice text = feed_text(600000);
    struct buffer packed = {0};
    feed_add_zstd(&packed, text);
    feed_assert_whole(open_bytes(buffer_slice(&packed)), text);
    buffer_free(&packed);
}

static void frames_are_joined_and_skippable_ones_passed_over(void **state)
{
    struct buffer packed = {0};
    feed_add_zstd(&packed, slice_of("one"));
    buffer_add_slice(&packed, FEED_BYTES("\x50\x2a\x4d\x18\x02\0\0\0xy"));
    feed_add_zstd(&packed, slice_of(""));
    feed_add_zstd(&packed, slice_of("two"));
    feed_assert_whole(open_bytes(buffer_slice(&packed)), slice_of("onetwo"));
    feed_assert_whole(zstd_open(feed_stream(buffer_slice(&packed), 1)), slice_of("onetwo"));
    buffer_free(&packed);
}

static void a_cut_at_any_byte_is_seen(void **state)
{
    struct slice text = feed_text(200);
    struct buffer packed = {0};
    feed_add_zstd(&packed, text);
    for (size_t length = 1; length < packed.length; length++)
        feed_assert_cut(open_bytes((struct slice){.data = packed.data, .length = length}), text);
    buffer_free(&packed);
}

static void a_cut_in_the_checksum_keeps_all_that_was_held_back(void **state)
{
    struct slice text = feed_text(100000);
    struct buffer packed = {0};
    feed_add_zstd(&packed, text);
    packed.length -= CHECKSUM_BYTES;
    assert_int_equal(feed_assert_cut(open_bytes(buffer_slice(&packed)), text), text.length);
    buffer_free(&packed);
}

static void a_wrong_checksum_is_an_error(void **state)
{
    struct buffer packed = {0};
    feed_add_zstd(&packed, feed_text(1000));
    packed.data[packed.length - CHECKSUM_BYTES] ^= 1;
    feed_assert_fails(open_bytes(buffer_slice(&packed)), "the zstd data is corrupt");
    buffer_free(&packed);
}

static void other_bytes_after_a_frame_are_an_error(void **state)
{
    struct buffer packed = {0};
    feed_add_zstd(&packed, slice_of("one"));
    buffer_add(&packed, "rubbish");
    feed_assert_fails(open_bytes(buffer_slice(&packed)), "the zstd data is corrupt");
    buffer_free(&packed);
}

static void a_failure_below_is_passed_on(void **state)
{
    struct buffer packed = {0};
    feed_add_zstd(&packed, slice_of("one"));
    feed_assert_fails(zstd_open(feed_broken_stream(buffer_slice(&packed), PIECE_BYTES)), "broken");
    buffer_free(&packed);
}

UNIT_SUITE(zstd)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_frame_comes_out_whole),
        cmocka_unit_test(frames_are_joined_and_skippable_ones_passed_over),
        cmocka_unit_test(a_cut_at_any_byte_is_seen),
        cmocka_unit_test(a_cut_in_the_checksum_keeps_all_that_was_held_back),
        cmocka_unit_test(a_wrong_checksum_is_an_error),
        cmocka_unit_test(other_bytes_after_a_frame_are_an_error),
        cmocka_unit_test(a_failure_below_is_passed_on),
    };
    return cmocka_run_group_tests_name("zstd", tests, NULL, NULL);
}
