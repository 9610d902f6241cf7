/* buffer.h - borrowed and growing runs of bytes. */
#ifndef TRACEPEAK_BASE_BUFFER_H
#define TRACEPEAK_BASE_BUFFER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Borrowed bytes, not NUL-terminated. */
struct slice {
    const char *data;
    size_t length;
};

static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

static inline struct slice slice_between(const char *start, const char *end)
{
    return (struct slice){start, (size_t)(end - start)};
}

static inline bool slice_starts(struct slice slice, const char *prefix)
{
    return slice.length >= strlen(prefix) && memcmp(slice.data, prefix, strlen(prefix)) == 0;
}

static inline bool slice_is(struct slice slice, const char *text)
{
    return slice.length == strlen(text) && slice_starts(slice, text);
}

static inline bool slice_holds(struct slice slice, const char *part)
{
    return slice.length && memmem(slice.data, slice.length, part, strlen(part));
}

/* The last place of `byte`, or NULL. */
static inline const char *slice_find_last(struct slice slice, char byte)
{
    for (size_t i = slice.length; i > 0; i--)
        if (slice.data[i - 1] == byte)
            return &slice.data[i - 1];
    return NULL;
}

/* Owned bytes; empty when zeroed. Set `length` to 0 to use it again. */
struct buffer {
    char *data;
    size_t length, capacity;
};

void buffer_append(struct buffer *buffer, const void *data, size_t length);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_repeat(struct buffer *buffer, const char *text, size_t times);
void buffer_printf(struct buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* The contents with a NUL after them, valid until the next change. */
char *buffer_text(struct buffer *buffer);
struct slice buffer_slice(struct buffer *buffer);
/* Leaves the buffer empty. */
void buffer_free(struct buffer *buffer);

#endif
