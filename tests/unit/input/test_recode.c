#include "unit/suite.h"

#include "input/unwrap.h"
#include "unit/input/feed.h"

static const struct encoding utf16 = {.name = "UTF-16LE", .unit_bytes = 2};
static const struct encoding utf32 = {.name = "UTF-32BE", .unit_bytes = 4};

static struct stream *open_over(struct stream *below, struct encoding encoding)
{
    struct error error;
    struct stream *stream = recode_open(below, encoding, &error);
    assert_non_null(stream);
    return stream;
}

/* Wherever the reads split the input. */
static void assert_converts(struct encoding encoding, struct slice wide, const char *expected)
{
    for (size_t piece = 1; piece <= wide.length; piece++)
        feed_assert_whole(open_over(feed_stream(wide, piece), encoding), slice_of(expected));
}

static void characters_of_every_length_are_converted(void **state)
{
    assert_converts(utf16, FEED_BYTES("x\0\xe9\0\x21\x6a\x3d\xd8\x00\xde"), "xé模😀");
    assert_converts(utf32, FEED_BYTES("\0\0\0x\0\x01\xf6\x00"), "x😀");
}

static void a_unit_that_is_no_character_becomes_a_byte_that_is_never_utf8(void **state)
{
    assert_converts(utf16, FEED_BYTES("x\0\x3d\xd8y\0"), "x\xffy");
    assert_converts(utf16, FEED_BYTES("x\0\x00\xde\x00\xdey\0"), "x\xff\xffy");
    assert_converts(utf32, FEED_BYTES("\0\0\0x\0\x11\0\0\0\0\0y"), "x\xffy");
}

static void part_of_a_character_at_the_end_is_dropped(void **state)
{
    assert_converts(utf16, FEED_BYTES("x\0y"), "x");
    assert_converts(utf16, FEED_BYTES("x\0\x3d\xd8"), "x");
    assert_converts(utf32, FEED_BYTES("\0\0\0x\0\0\0"), "x");
}

static void long_text_that_grows_in_utf8_comes_out_whole(void **state)
{
    enum { CHARACTERS = 50000 };
    struct buffer wide = {0};
    struct buffer expected = {0};
    buffer_repeat(&wide, "\x21\x6a", CHARACTERS);
    buffer_repeat(&expected, "模", CHARACTERS);
    feed_assert_whole(open_over(feed_stream(buffer_slice(&wide), wide.length), utf16),
                      buffer_slice(&expected));
    buffer_free(&wide);
    buffer_free(&expected);
}

static void a_failure_below_is_passed_on(void **state)
{
    feed_assert_fails(open_over(feed_broken_stream(FEED_BYTES("x\0"), 2), utf16), "broken");
}

static void an_encoding_that_the_system_lacks_is_an_error(void **state)
{
    struct error error;
    struct stream *below = feed_stream(slice_of(""), 1);
    assert_null(recode_open(below, (struct encoding){.name = "UTF-24", .unit_bytes = 3}, &error));
    assert_string_equal(error.remedy, "save it as UTF-8");
    stream_free(below);
}

UNIT_SUITE(recode)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(characters_of_every_length_are_converted),
        cmocka_unit_test(a_unit_that_is_no_character_becomes_a_byte_that_is_never_utf8),
        cmocka_unit_test(part_of_a_character_at_the_end_is_dropped),
        cmocka_unit_test(long_text_that_grows_in_utf8_comes_out_whole),
        cmocka_unit_test(a_failure_below_is_passed_on),
        cmocka_unit_test(an_encoding_that_the_system_lacks_is_an_error),
    };
    return cmocka_run_group_tests_name("recode", tests, NULL, NULL);
}
