#include "unit/suite.h"

#include "input/small_file.h"
#include "unit/base/sandbox.h"
#include "unit/input/feed.h"

#include <unistd.h>

static void assert_refused(const char *path, const char *part_of_cause)
{
    struct buffer text = {0};
    struct error error;
    assert_false(small_file_read(path, &text, &error));
    assert_non_null(strstr(error.cause, part_of_cause));
    assert_int_equal(text.length, 0);
    buffer_free(&text);
}

static void the_text_is_appended_as_utf8_without_a_mark(void **state)
{
    struct buffer text = {0};
    struct error error;
    buffer_add(&text, "before ");
    sandbox_write("file", FEED_BYTES("\xff\xfex\0\xe9\0"));
    assert_true(small_file_read("file", &text, &error));
    assert_string_equal(buffer_text(&text), "before xé");
    buffer_free(&text);
}

static void a_text_of_many_chunks_is_read_whole(void **state)
{
    struct buffer text = {0};
    struct error error;
    sandbox_write("file", feed_text(300000));
    assert_true(small_file_read("file", &text, &error));
    feed_assert_equal(buffer_slice(&text), feed_text(300000));
    buffer_free(&text);
}

static void a_missing_cut_or_corrupt_file_gives_no_text(void **state)
{
    enum { TRAILER_BYTES = 8 };
    assert_refused("missing", "cannot open it");

    struct buffer packed = {0};
    feed_add_gzip(&packed, feed_text(300000));
    sandbox_write("cut", (struct slice){.data = packed.data, .length = packed.length - 1});
    assert_refused("cut", "it is cut short");

    packed.data[packed.length - TRAILER_BYTES] ^= 1;
    sandbox_write("corrupt", buffer_slice(&packed));
    assert_refused("corrupt", "wrong checksum");
    buffer_free(&packed);
}

static void a_huge_file_is_refused(void **state)
{
    sandbox_write("file", slice_of("text"));
    assert_int_equal(truncate("file", (64 << 20) + 1), 0);
    assert_refused("file", "it is larger than 64 MiB");
}

UNIT_SUITE(small_file)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(the_text_is_appended_as_utf8_without_a_mark),
        SANDBOX_TEST(a_text_of_many_chunks_is_read_whole),
        SANDBOX_TEST(a_missing_cut_or_corrupt_file_gives_no_text),
        SANDBOX_TEST(a_huge_file_is_refused),
    };
    return cmocka_run_group_tests_name("small_file", tests, NULL, NULL);
}
