#include "unit/suite.h"

#include "base/files.h"
#include "base/threads.h"
#include "input/source.h"
#include "unit/base/sandbox.h"
#include "unit/input/feed.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARK "\xef\xbb\xbf"

enum { LONG_BYTES = 300000, HEAD_BYTES = 64 << 10 };

static struct source *open_path(const char *path, struct source_options options)
{
    struct error error;
    struct source *source = source_open(path, &options, &error);
    assert_non_null(source);
    return source;
}

static struct source *open_bytes(struct slice bytes, struct source_options options)
{
    sandbox_write("file", bytes);
    return open_path("file", options);
}

/* Checks the head, and reads the content to its end. */
static void assert_content(struct source *source, struct slice expected)
{
    size_t head_length = MINIMUM(expected.length, HEAD_BYTES - source_start(source));
    feed_assert_equal(source_head(source), (struct slice){.data = expected.data, .length = head_length});

    struct error error;
    char *content = alloc_zeroed(expected.length + 1, 1);
    ssize_t got = source_read(source, source_start(source), content, expected.length + 1, &error);
    assert_true(got >= 0);
    feed_assert_equal((struct slice){.data = content, .length = (size_t)got}, expected);
    free(content);
}

/* As it is and inside gzip. `start` is the offset that the content must have. */
static void assert_reads_as(struct slice bytes, struct slice expected, uint64_t start)
{
    struct buffer packed = {0};
    feed_add_gzip(&packed, bytes);
    const struct slice forms[] = {bytes, buffer_slice(&packed)};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct source *source = open_bytes(forms[i], (struct source_options){0});
        assert_int_equal(source_start(source), start);
        assert_content(source, expected);
        assert_false(source_is_cut(source));
        source_close(source);
    }
    buffer_free(&packed);
}

static void assert_unchanged(struct slice bytes)
{
    assert_reads_as(bytes, bytes, 0);
}

static void a_plain_file_is_read_at_any_offset(void **state)
{
    struct source *source = open_bytes(slice_of(MARK "abcdef"), (struct source_options){0});
    struct error error;
    char data[4];
    assert_int_equal(source_plain_size(source), 9);
    assert_int_equal(source_read(source, 7, data, sizeof data, &error), 2);
    assert_memory_equal(data, "ef", 2);
    assert_int_equal(source_read(source, 4, data, sizeof data, &error), 4);
    assert_memory_equal(data, "bcde", 4);
    assert_int_equal(source_read(source, 20, data, sizeof data, &error), 0);
    source_close(source);
}

static void one_byte_order_mark_is_dropped_but_counted(void **state)
{
    assert_reads_as(slice_of(MARK "{}"), slice_of("{}"), 3);
    assert_reads_as(slice_of(MARK), slice_of(""), 3);
    assert_reads_as(slice_of(MARK MARK "{}"), slice_of(MARK "{}"), 3);
    assert_unchanged(slice_of("\xef\xbb"));
}

static void wide_text_with_a_mark_becomes_utf8(void **state)
{
    struct slice expected = slice_of("{é");
    assert_reads_as(FEED_BYTES("\xff\xfe{\0\xe9\0"), expected, 3);
    assert_reads_as(FEED_BYTES("\xfe\xff\0{\0\xe9"), expected, 3);
    assert_reads_as(FEED_BYTES("\xff\xfe\0\0{\0\0\0\xe9\0\0\0"), expected, 3);
    assert_reads_as(FEED_BYTES("\0\0\xfe\xff\0\0\0{\0\0\0\xe9"), expected, 3);
}

static void utf16_needs_no_mark_but_utf32_does(void **state)
{
    assert_reads_as(FEED_BYTES("{\0\xe9\0"), slice_of("{é"), 0);
    assert_reads_as(FEED_BYTES("\0{\0\xe9"), slice_of("{é"), 0);
    assert_unchanged(FEED_BYTES("{\0\0\0}\0\0\0"));
    assert_unchanged(FEED_BYTES("\0\0\0{\0\0\0}"));
}

static void binary_data_and_tiny_files_pass_unchanged(void **state)
{
    assert_unchanged(slice_of(""));
    assert_unchanged(slice_of("\x1f"));
    assert_unchanged(FEED_BYTES("\0\0\0\0\0"));
    assert_unchanged(FEED_BYTES("\x80\0x\0"));

    /* A pickle starts with its protocol, and any byte may follow. */
    for (char protocol = 2; protocol <= 5; protocol++) {
        char pickle[2 + 256] = {'\x80', protocol};
        for (size_t byte = 0; byte < 256; byte++)
            pickle[2 + byte] = (char)byte;
        assert_unchanged((struct slice){.data = pickle, .length = sizeof pickle});
    }
}

static void zstd_may_start_with_a_skippable_frame(void **state)
{
    struct buffer packed = {0};
    buffer_add_slice(&packed, FEED_BYTES("\x5e\x2a\x4d\x18\0\0\0\0"));
    feed_add_zstd(&packed, slice_of("text"));
    assert_reads_as(buffer_slice(&packed), slice_of("text"), 0);
    buffer_free(&packed);
}

static void three_wrappings_are_taken_off_and_no_more(void **state)
{
    struct buffer layers[4] = {0};
    feed_add_gzip(&layers[0], slice_of("text"));
    feed_add_zstd(&layers[1], buffer_slice(&layers[0]));
    feed_add_gzip(&layers[2], buffer_slice(&layers[1]));
    feed_add_zstd(&layers[3], buffer_slice(&layers[2]));

    struct source *source = open_bytes(buffer_slice(&layers[2]), (struct source_options){0});
    assert_content(source, slice_of("text"));
    source_close(source);
    source = open_bytes(buffer_slice(&layers[3]), (struct source_options){0});
    assert_content(source, buffer_slice(&layers[0]));
    source_close(source);
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        buffer_free(&layers[i]);
}

static void a_cut_in_an_outer_wrapping_is_seen(void **state)
{
    struct buffer packed = {0};
    feed_add_gzip(&packed, FEED_BYTES("{\0}\0"));
    packed.length--;
    struct source *source = open_bytes(buffer_slice(&packed), (struct source_options){.prefetch = true});
    assert_content(source, slice_of("{}"));
    assert_true(source_is_cut(source));
    source_close(source);
    buffer_free(&packed);
}

static void a_compressed_file_rewinds_from_anywhere(void **state)
{
    struct slice text = feed_text(LONG_BYTES);
    struct buffer packed = {0};
    feed_add_gzip(&packed, slice_of(MARK));
    feed_add_gzip(&packed, text);
    struct source *source = open_bytes(buffer_slice(&packed), (struct source_options){.prefetch = true});
    assert_int_equal(source_plain_size(source), 0);

    struct error error;
    char start[10];
    assert_int_equal(source_read(source, 0, start, sizeof start, &error), sizeof start);
    for (int round = 0; round < 2; round++) {
        assert_true(source_rewind(source, &error));
        assert_content(source, text);
    }
    source_close(source);
    buffer_free(&packed);
}

static void progress_counts_the_bytes_of_the_file(void **state)
{
    struct slice text = feed_text(LONG_BYTES);
    struct buffer packed = {0};
    feed_add_zstd(&packed, text);
    _Atomic uint64_t progress = 0;
    struct source *source =
        open_bytes(buffer_slice(&packed), (struct source_options){.prefetch = true, .progress = &progress});
    assert_content(source, text);
    source_close(source);
    assert_int_equal(progress, packed.length);
    buffer_free(&packed);
}

static void *write_pipe(void *context)
{
    const struct slice *bytes = context;
    int descriptor = open("pipe", O_WRONLY);
    files_write(descriptor, bytes->data, bytes->length);
    close(descriptor);
    return NULL;
}

/* Makes "pipe", and a thread that writes the bytes into it. The caller joins that. */
static pthread_t start_pipe(struct slice *bytes)
{
    assert_int_equal(mkfifo("pipe", 0600), 0);
    pthread_t writer;
    assert_true(threads_start(&writer, write_pipe, bytes));
    return writer;
}

static void a_pipe_gives_its_head_again(void **state)
{
    struct slice text = feed_text(LONG_BYTES);
    pthread_t writer = start_pipe(&text);
    struct source *source = open_path("pipe", (struct source_options){0});
    assert_int_equal(source_plain_size(source), 0);
    assert_content(source, text);
    source_close(source);
    pthread_join(writer, NULL);
}

static void a_compressed_pipe_rewinds_if_that_was_asked_for(void **state)
{
    struct slice text = feed_text(LONG_BYTES);
    struct buffer packed = {0};
    feed_add_gzip(&packed, text);
    struct slice bytes = buffer_slice(&packed);
    pthread_t writer = start_pipe(&bytes);
    struct source *source = open_path("pipe", (struct source_options){.prefetch = true, .rewindable = true});
    pthread_join(writer, NULL);

    struct error error;
    assert_content(source, text);
    assert_true(source_rewind(source, &error));
    assert_content(source, text);
    source_close(source);
    buffer_free(&packed);
}

static void standard_input_is_read_from_where_it_stands(void **state)
{
    sandbox_write("file", slice_of("banner\n{}"));
    int file = open("file", O_RDONLY);
    assert_int_equal(lseek(file, 7, SEEK_SET), 7);
    int former = dup(STDIN_FILENO);
    dup2(file, STDIN_FILENO);
    struct source *source = open_path("-", (struct source_options){0});
    dup2(former, STDIN_FILENO);
    close(former);
    close(file);

    assert_int_equal(source_plain_size(source), 2);
    assert_content(source, slice_of("{}"));
    source_close(source);
}

static void a_file_that_shrinks_is_an_error(void **state)
{
    struct source *source = open_bytes(feed_text(100), (struct source_options){0});
    assert_int_equal(truncate("file", 50), 0);
    struct error error;
    char data[100];
    assert_int_equal(source_read(source, 0, data, sizeof data, &error), -1);
    assert_string_equal(error.cause, "the file shrank while it was read");
    source_close(source);
}

static void a_missing_file_and_a_folder_are_errors(void **state)
{
    struct error error;
    assert_null(source_open("missing", &(struct source_options){0}, &error));
    assert_non_null(strstr(error.cause, "cannot open it: "));
    assert_null(source_open(".", &(struct source_options){0}, &error));
    assert_non_null(strstr(error.cause, "cannot read it: "));
}

UNIT_SUITE(source)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_plain_file_is_read_at_any_offset),
        SANDBOX_TEST(one_byte_order_mark_is_dropped_but_counted),
        SANDBOX_TEST(wide_text_with_a_mark_becomes_utf8),
        SANDBOX_TEST(utf16_needs_no_mark_but_utf32_does),
        SANDBOX_TEST(binary_data_and_tiny_files_pass_unchanged),
        SANDBOX_TEST(zstd_may_start_with_a_skippable_frame),
        SANDBOX_TEST(three_wrappings_are_taken_off_and_no_more),
        SANDBOX_TEST(a_cut_in_an_outer_wrapping_is_seen),
        SANDBOX_TEST(a_compressed_file_rewinds_from_anywhere),
        SANDBOX_TEST(progress_counts_the_bytes_of_the_file),
        SANDBOX_TEST(a_pipe_gives_its_head_again),
        SANDBOX_TEST(a_compressed_pipe_rewinds_if_that_was_asked_for),
        SANDBOX_TEST(standard_input_is_read_from_where_it_stands),
        SANDBOX_TEST(a_file_that_shrinks_is_an_error),
        SANDBOX_TEST(a_missing_file_and_a_folder_are_errors),
    };
    return cmocka_run_group_tests_name("source", tests, NULL, NULL);
}
