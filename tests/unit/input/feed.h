/* feed.h - makes input for the tests of streams and sources, and checks what comes out of them. */
#ifndef TRACEPEAK_TESTS_UNIT_INPUT_FEED_H
#define TRACEPEAK_TESTS_UNIT_INPUT_FEED_H

#include "base/buffer.h"
#include "base/error.h"
#include "input/stream.h"

/* A string literal as a slice, with any NUL inside it. */
#define FEED_BYTES(literal) ((struct slice){.data = (literal), .length = sizeof(literal) - 1})

/* The first `length` bytes, at most 3 MiB, of one random ASCII text. It is static, and deflates to over half
 * its size. */
struct slice feed_text(size_t length);

/* Each appends one member or frame, with a checksum. */
void feed_add_gzip(struct buffer *out, struct slice content);
void feed_add_zstd(struct buffer *out, struct slice content);

/* A lowest layer that gives the borrowed bytes, at most `piece` at a time, and then ends. */
struct stream *feed_stream(struct slice bytes, size_t piece);

/* The same, but in place of the end it fails with the cause "broken". */
struct stream *feed_broken_stream(struct slice bytes, size_t piece);

/* Fails the test unless the two hold the same bytes. */
void feed_assert_equal(struct slice actual, struct slice expected);

/* Reads the stream to its end and frees it. It must give exactly `expected`, and not be cut. */
void feed_assert_whole(struct stream *stream, struct slice expected);
/* It must be cut, and give a start of `whole`. Returns the length of that. */
size_t feed_assert_cut(struct stream *stream, struct slice whole);
/* It must fail with a cause that holds `part`. */
void feed_assert_fails(struct stream *stream, const char *part);

#endif
