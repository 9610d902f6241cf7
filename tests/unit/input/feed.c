#include "unit/input/feed.h"

#include "unit/suite.h"

#include "base/deflate.h"

#include <zstd.h>

enum {
    LONGEST_TEXT = 3 << 20,
    READ_BYTES = 10007, /* a prime, so that reads straddle the blocks of every layer */
};

struct slice feed_text(size_t length)
{
    static char text[LONGEST_TEXT];
    static size_t made;
    static uint64_t seed = 5;
    assert_true(length <= LONGEST_TEXT);
    for (; made < length; made++)
        text[made] = (char)('a' + random_below(&seed, 26));
    return (struct slice){.data = text, .length = length};
}

void feed_add_gzip(struct buffer *out, struct slice content)
{
    struct deflater *deflater = deflate_new(DEFLATE_GZIP);
    deflate_add(deflater, content, true, out);
    deflate_free(deflater);
}

void feed_add_zstd(struct buffer *out, struct slice content)
{
    size_t room = ZSTD_compressBound(content.length);
    char *frame = alloc_zeroed(room, 1);
    ZSTD_CCtx *context = alloc_check(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t length = ZSTD_compress2(context, frame, room, content.data, content.length);
    assert_false(ZSTD_isError(length));
    buffer_append(out, frame, length);
    ZSTD_freeCCtx(context);
    free(frame);
}

struct pieces {
    struct stream stream;
    struct slice unread;
    size_t piece;
};

static ssize_t read_piece(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct pieces *pieces = (struct pieces *)stream;
    size_t most = MINIMUM(size, pieces->piece);
    size_t count = MINIMUM(most, pieces->unread.length);
    memcpy(data, pieces->unread.data, count);
    pieces->unread = slice_after(pieces->unread, count);
    return (ssize_t)count;
}

static ssize_t read_piece_or_fail(struct stream *stream, char *data, size_t size, struct error *error)
{
    ssize_t got = read_piece(stream, data, size, error);
    if (got == 0) {
        error_set(error, "broken");
        return -1;
    }
    return got;
}

struct stream *feed_stream(struct slice bytes, size_t piece)
{
    struct pieces *pieces = alloc_zeroed(1, sizeof *pieces);
    pieces->stream.read = read_piece;
    pieces->unread = bytes;
    pieces->piece = piece;
    return &pieces->stream;
}

struct stream *feed_broken_stream(struct slice bytes, size_t piece)
{
    struct stream *stream = feed_stream(bytes, piece);
    stream->read = read_piece_or_fail;
    return stream;
}

void feed_assert_equal(struct slice actual, struct slice expected)
{
    assert_int_equal(actual.length, expected.length);
    /* assert_memory_equal would print each of many differences. */
    assert_true(memcmp(actual.data, expected.data, expected.length) == 0);
}

struct drained {
    struct buffer content;
    bool failed;
    bool cut;
    struct error error;
};

static struct drained drain(struct stream *stream)
{
    struct drained drained = {0};
    char data[READ_BYTES];
    for (;;) {
        ssize_t got = stream->read(stream, data, sizeof data, &drained.error);
        drained.failed = got < 0;
        if (got <= 0)
            break;
        buffer_append(&drained.content, data, (size_t)got);
    }
    /* The end must last. */
    if (!drained.failed)
        assert_int_equal(stream->read(stream, data, sizeof data, &drained.error), 0);
    drained.cut = stream_is_cut(stream);
    stream_free(stream);
    return drained;
}

void feed_assert_whole(struct stream *stream, struct slice expected)
{
    struct drained drained = drain(stream);
    assert_false(drained.failed);
    assert_false(drained.cut);
    feed_assert_equal(buffer_slice(&drained.content), expected);
    buffer_free(&drained.content);
}

size_t feed_assert_cut(struct stream *stream, struct slice whole)
{
    struct drained drained = drain(stream);
    assert_false(drained.failed);
    assert_true(drained.cut);
    struct slice start = {.data = whole.data, .length = MINIMUM(drained.content.length, whole.length)};
    feed_assert_equal(buffer_slice(&drained.content), start);
    buffer_free(&drained.content);
    return start.length;
}

void feed_assert_fails(struct stream *stream, const char *part)
{
    struct drained drained = drain(stream);
    assert_true(drained.failed);
    assert_non_null(strstr(drained.error.cause, part));
    buffer_free(&drained.content);
}
