/* read_buffer.h - holds a sliding part of a source's content, for a parser that needs each item in one piece.
 * Memory is two chunks, or about twice the largest item. Each buffer is for one thread.
 *
 * A failure to read sticks: the content seems to end there, so check `failed` before trusting that end. */
#ifndef TRACEPEAK_INPUT_READ_BUFFER_H
#define TRACEPEAK_INPUT_READ_BUFFER_H

#include "base/error.h"
#include "input/source.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* This many bytes before the held text can be read, and as many after it are NUL. A scanner can therefore
 * load whole vectors at either end. */
enum { READ_BUFFER_MARGIN = 128 };

struct read_buffer {
    const char *next;    /* the start of the held text; the parser moves it up to `end` */
    const char *end;     /* the end of the held text */
    uint64_t end_offset; /* of `end` in the source */
    bool ended;          /* nothing follows `end` */
    bool failed;         /* it ended because of `failure` */
    struct error failure;
    uint64_t wanted_until; /* a hint that the parser may set: little is needed past this offset */

    struct source *source; /* borrowed */
    char *storage;         /* a margin, `capacity` bytes and a margin */
    size_t capacity;
    size_t chunk; /* the usual size of a read */
};

/* Starts at the beginning of the content, with no text held. `chunk` is the usual size of a read, in bytes.
 * The source is borrowed, and must be plain or unread. */
void read_buffer_open(struct read_buffer *buffer, struct source *source, size_t chunk);

/* Keeps the text from `next` and at least doubles it, unless the content ends. Parsing an item again and
 * again until it is whole thus takes linear time. Pointers into the old text go stale. */
void read_buffer_more(struct read_buffer *buffer);

/* Drops the held text and any failure, and goes on from `offset`. Only for a plain file. */
void read_buffer_seek(struct read_buffer *buffer, uint64_t offset);

/* Frees the text, and leaves the source open. */
void read_buffer_close(struct read_buffer *buffer);

/* The offset in the source of `at`, which points into the text of the last read_buffer_more. */
static inline uint64_t read_buffer_offset(const struct read_buffer *buffer, const char *at)
{
    return buffer->end_offset - (uint64_t)(buffer->end - at);
}

/* The number of bytes from `next` to `end`. */
static inline size_t read_buffer_held(const struct read_buffer *buffer)
{
    return (size_t)(buffer->end - buffer->next);
}

#endif
