#include "unit/suite.h"

#include "input/unwrap.h"
#include "unit/input/feed.h"

enum {
    PIECE_BYTES = 5000,
    HEADER_BYTES = 10,
    TRAILER_BYTES = 8, /* the checksum, then the length */
};

static struct stream *open_bytes(struct slice bytes)
{
    return gzip_open(feed_stream(bytes, PIECE_BYTES));
}

/* {"a":1} from GNU gzip, with the name t.json in its header. */
static struct slice named_member(void)
{
    return FEED_BYTES("\x1f\x8b\x08\x08\x00\x00\x00\x00\x00\x03\x74\x2e\x6a\x73\x6f\x6e\x00"
                      "\xab\x56\x4a\x54\xb2\x32\xac\x05\x00\xaf\xac\x1b\x56\x07\x00\x00\x00");
}

static void a_file_of_gnu_gzip_inflates_from_single_bytes(void **state)
{
    feed_assert_whole(gzip_open(feed_stream(named_member(), 1)), slice_of("{\"a\":1}"));
}

static void members_are_joined_wherever_they_end(void **state)
{
    struct slice text = feed_text(1000000);
    struct buffer packed = {0};
    uint64_t seed = 6;
    feed_add_gzip(&packed, slice_of(""));
    for (struct slice rest = text; rest.length > 0;) {
        size_t wanted = random_below(&seed, 60000);
        struct slice member = {.data = rest.data, .length = MINIMUM(wanted, rest.length)};
        feed_add_gzip(&packed, member);
        rest = slice_after(rest, member.length);
    }
    feed_assert_whole(open_bytes(buffer_slice(&packed)), text);
    buffer_free(&packed);
}

static void zeros_after_a_member_are_padding(void **state)
{
    static const char zeros[200000];
    struct buffer packed = {0};
    feed_add_gzip(&packed, slice_of("one"));
    buffer_append(&packed, zeros, sizeof zeros);
    feed_add_gzip(&packed, slice_of("two"));
    buffer_append(&packed, zeros, 3);
    feed_assert_whole(open_bytes(buffer_slice(&packed)), slice_of("onetwo"));
    buffer_free(&packed);
}

static void a_header_may_straddle_the_end_of_a_read(void **state)
{
    enum { READ_BYTES = 128 << 10 };
    static const char zeros[READ_BYTES];
    for (size_t before_end = 1; before_end < named_member().length; before_end++) {
        struct buffer packed = {0};
        feed_add_gzip(&packed, slice_of("one"));
        buffer_append(&packed, zeros, READ_BYTES - before_end - packed.length);
        buffer_add_slice(&packed, named_member());
        feed_assert_whole(open_bytes(buffer_slice(&packed)), slice_of("one{\"a\":1}"));
        buffer_free(&packed);
    }
}

static void other_bytes_after_a_member_count_as_a_cut(void **state)
{
    struct buffer packed = {0};
    feed_add_gzip(&packed, slice_of("one"));
    buffer_add(&packed, "rubbish");
    assert_int_equal(feed_assert_cut(open_bytes(buffer_slice(&packed)), slice_of("one")), 3);
    buffer_free(&packed);
}

static void a_cut_at_any_byte_is_seen_and_keeps_what_came_before(void **state)
{
    struct slice text = feed_text(200);
    struct buffer packed = {0};
    feed_add_gzip(&packed, text);
    for (size_t length = 1; length < packed.length; length++) {
        size_t kept =
            feed_assert_cut(open_bytes((struct slice){.data = packed.data, .length = length}), text);
        if (length >= packed.length - TRAILER_BYTES)
            assert_int_equal(kept, text.length);
    }
    buffer_free(&packed);
}

static void a_wrong_checksum_is_an_error(void **state)
{
    struct buffer packed = {0};
    feed_add_gzip(&packed, feed_text(1000));
    packed.data[packed.length - TRAILER_BYTES] ^= 1;
    feed_assert_fails(open_bytes(buffer_slice(&packed)), "the gzip data is corrupt (wrong checksum)");
    buffer_free(&packed);
}

static void a_block_of_no_known_type_is_an_error(void **state)
{
    struct buffer packed = {0};
    feed_add_gzip(&packed, feed_text(1000));
    packed.data[HEADER_BYTES] = '\x07'; /* the last block, of the reserved type 3 */
    feed_assert_fails(open_bytes(buffer_slice(&packed)), "the gzip data is corrupt (it does not inflate)");
    buffer_free(&packed);
}

static void a_failure_below_is_passed_on(void **state)
{
    struct buffer packed = {0};
    feed_add_gzip(&packed, feed_text(400000));
    feed_assert_fails(gzip_open(feed_broken_stream(buffer_slice(&packed), PIECE_BYTES)), "broken");
    buffer_free(&packed);
}

UNIT_SUITE(gzip)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_of_gnu_gzip_inflates_from_single_bytes),
        cmocka_unit_test(members_are_joined_wherever_they_end),
        cmocka_unit_test(zeros_after_a_member_are_padding),
        cmocka_unit_test(a_header_may_straddle_the_end_of_a_read),
        cmocka_unit_test(other_bytes_after_a_member_count_as_a_cut),
        cmocka_unit_test(a_cut_at_any_byte_is_seen_and_keeps_what_came_before),
        cmocka_unit_test(a_wrong_checksum_is_an_error),
        cmocka_unit_test(a_block_of_no_known_type_is_an_error),
        cmocka_unit_test(a_failure_below_is_passed_on),
    };
    return cmocka_run_group_tests_name("gzip", tests, NULL, NULL);
}
