#include "base/buffer.h"

#include "base/alloc.h"
#include "base/decimal_word.h"

#include <stdarg.h>
#include <stdio.h>

/* This much room is enough for nearly every printf, which then runs only once. */
enum { USUAL_PRINTF_BYTES = 128 };

/* Makes room for `more` bytes, and for the NUL of buffer_text. */
static void reserve(struct buffer *buffer, size_t more)
{
    size_t needed = buffer->length + more + 1;
    if (!buffer->data || needed > buffer->capacity)
        buffer->data = alloc_grow(buffer->data, &buffer->capacity, needed, 1);
}

void buffer_append(struct buffer *buffer, const void *data, size_t length)
{
    reserve(buffer, length);
    /* memcpy forbids NULL even for no bytes. */
    if (length > 0)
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

/* Prints as much as fits after the contents, and returns the length of the whole text. */
__attribute__((format(printf, 2, 0))) static size_t print_into_room(struct buffer *buffer, const char *format,
                                                                    va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(buffer->data + buffer->length, buffer->capacity - buffer->length, format, copy);
    va_end(copy);
    if (length < 0)
        alloc_fail();
    return (size_t)length;
}

/* Appends a number below 10^8. There must be room for eight digits. */
static void add_digits(struct buffer *buffer, uint64_t number, bool is_padded)
{
    uint64_t digits = decimal_digits(number);
    /* The last digit stays even if it is 0. */
    size_t zeros = is_padded ? 0 : (size_t)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    uint64_t text = (digits | DECIMAL_EACH_BYTE('0')) >> 8 * zeros;
    memcpy(buffer->data + buffer->length, &text, sizeof text);
    buffer->length += DECIMAL_WORD_DIGITS - zeros;
}

void buffer_add_integer(struct buffer *buffer, int64_t number)
{
    const uint64_t group = 100000000; /* eight digits */
    uint64_t value = number < 0 ? -(uint64_t)number : (uint64_t)number;
    if (number < 0)
        buffer_add_byte(buffer, '-');
    reserve(buffer, 3 * DECIMAL_WORD_DIGITS);
    if (value >= group * group)
        add_digits(buffer, value / group / group, false);
    if (value >= group)
        add_digits(buffer, value / group % group, value >= group * group);
    add_digits(buffer, value % group, value >= group);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reserve(buffer, USUAL_PRINTF_BYTES);
    size_t length = print_into_room(buffer, format, arguments);
    if (buffer->length + length >= buffer->capacity) {
        reserve(buffer, length);
        print_into_room(buffer, format, arguments);
    }
    va_end(arguments);
    buffer->length += length;
}

char *buffer_text(struct buffer *buffer)
{
    reserve(buffer, 0);
    buffer->data[buffer->length] = '\0';
    return buffer->data;
}

struct slice buffer_slice(struct buffer *buffer)
{
    return (struct slice){.data = buffer_text(buffer), .length = buffer->length};
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
