/* buffer.h - runs of bytes: a slice borrows them, a buffer owns them and grows.
 * A buffer doubles its room, so appending costs constant time for each byte. */
#ifndef TRACEPEAK_BASE_BUFFER_H
#define TRACEPEAK_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A slice borrows its bytes, which need not end in a NUL. `data` may be NULL if the length is 0. */
struct slice {
    const char *data;
    size_t length;
};

/* The text without its NUL. */
static inline struct slice slice_of(const char *text)
{
    return (struct slice){.data = text, .length = strlen(text)};
}

/* The bytes from `start` up to `end`, which is not one of them. */
static inline struct slice slice_between(const char *start, const char *end)
{
    return (struct slice){.data = start, .length = (size_t)(end - start)};
}

/* What follows the first `count` bytes. The slice must have that many. */
static inline struct slice slice_after(struct slice slice, size_t count)
{
    return (struct slice){.data = slice.data + count, .length = slice.length - count};
}

/* Whether the slice starts with `prefix`. */
static inline bool slice_starts(struct slice slice, const char *prefix)
{
    return slice.length >= strlen(prefix) && memcmp(slice.data, prefix, strlen(prefix)) == 0;
}

/* Whether the slice is exactly `text`. */
static inline bool slice_is(struct slice slice, const char *text)
{
    return slice.length == strlen(text) && slice_starts(slice, text);
}

/* Whether the two hold the same bytes. */
static inline bool slice_equals(struct slice first, struct slice second)
{
    if (first.length != second.length)
        return false;
    return first.length == 0 || memcmp(first.data, second.data, first.length) == 0;
}

/* Whether `part`, which must not be empty, occurs in the slice. */
static inline bool slice_holds(struct slice slice, const char *part)
{
    return slice.length > 0 && memmem(slice.data, slice.length, part, strlen(part)) != NULL;
}

/* The last place of `byte`, or NULL. */
static inline const char *slice_find_last(struct slice slice, char byte)
{
    for (size_t i = slice.length; i > 0; i--)
        if (slice.data[i - 1] == byte)
            return &slice.data[i - 1];
    return NULL;
}

/* A buffer owns its bytes, and is empty when zeroed. Set `length` to 0 to use it again. Appending may move
 * `data`, so what is appended must not lie in the same buffer. */
struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

/* Appends any bytes. `data` may be NULL if the length is 0. */
void buffer_append(struct buffer *buffer, const void *data, size_t length);

/* Appends the bytes of a slice. */
static inline void buffer_add_slice(struct buffer *buffer, struct slice slice)
{
    buffer_append(buffer, slice.data, slice.length);
}

/* Appends the text without its NUL. */
void buffer_add(struct buffer *buffer, const char *text);

/* Appends the text that many times. */
void buffer_repeat(struct buffer *buffer, const char *text, size_t times);

/* Appends the number in decimal, several times as fast as buffer_printf. */
void buffer_add_integer(struct buffer *buffer, int64_t number);

/* Appends one byte. It is inline for writers that call it millions of times. */
static inline void buffer_add_byte(struct buffer *buffer, char byte)
{
    /* One more byte must stay free, for the NUL of buffer_text. */
    if (buffer->length + 2 > buffer->capacity) {
        buffer_append(buffer, &byte, 1);
        return;
    }
    buffer->data[buffer->length] = byte;
    buffer->length++;
}

/* Appends what printf would print. */
void buffer_printf(struct buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Both give the contents with a NUL after them: never NULL, and valid until the next change. */
char *buffer_text(struct buffer *buffer);
struct slice buffer_slice(struct buffer *buffer);

/* Leaves the buffer empty. */
void buffer_free(struct buffer *buffer);

#endif
