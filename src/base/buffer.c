#include "base/buffer.h"

#include "base/alloc.h"

#include <stdio.h>

/* Also keeps room for the NUL of buffer_text. */
static void reserve(struct buffer *buffer, size_t more)
{
    if (!buffer->data || buffer->length + more >= buffer->capacity)
        buffer->data = alloc_grow(buffer->data, &buffer->capacity, buffer->length + more + 1, 1);
}

void buffer_append(struct buffer *buffer, const void *data, size_t length)
{
    reserve(buffer, length);
    if (length)
        memcpy(buffer->data + buffer->length, data, length);
    buffer->length += length;
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_repeat(struct buffer *buffer, const char *text, size_t times)
{
    for (size_t i = 0; i < times; i++)
        buffer_add(buffer, text);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    reserve(buffer, 128);
    size_t room = buffer->capacity - buffer->length;
    int length = vsnprintf(buffer->data + buffer->length, room, format, arguments);
    if (length >= 0 && (size_t)length >= room) {
        reserve(buffer, (size_t)length);
        length = vsnprintf(buffer->data + buffer->length, (size_t)length + 1, format, again);
    }
    va_end(again);
    if (length < 0)
        alloc_fail();
    buffer->length += (size_t)length;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

char *buffer_text(struct buffer *buffer)
{
    reserve(buffer, 0);
    buffer->data[buffer->length] = '\0';
    return buffer->data;
}

struct slice buffer_slice(struct buffer *buffer)
{
    return (struct slice){buffer_text(buffer), buffer->length};
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
