#include "base/decimal.h"

#include "base/order.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_EXPONENT = 100000, /* larger ones count as this, which bounds the work and cannot overflow */
    LONGEST_ADDRESS = 23,
};

/* -12.50e3 is negative, with the digits 12 and 50 and the exponent 3. */
struct number {
    bool negative;
    struct slice whole;
    struct slice fraction;
    long exponent;
};

struct rounded {
    int64_t value;
    bool exact;
};

/* Moves past `byte` if the text starts with it, and returns whether it did. */
static bool skip_byte(struct slice *text, char byte)
{
    if (text->length == 0 || text->data[0] != byte)
        return false;
    *text = slice_after(*text, 1);
    return true;
}

static struct slice read_digits(struct slice *text)
{
    struct slice digits = {.data = text->data};
    while (digits.length < text->length && decimal_is_digit(text->data[digits.length]))
        digits.length++;
    *text = slice_after(*text, digits.length);
    return digits;
}

/* Reads e3, E+3 or e-3. The text must not be empty. */
static bool read_exponent(struct slice text, long *exponent)
{
    if (text.data[0] != 'e' && text.data[0] != 'E')
        return false;
    text = slice_after(text, 1);
    bool negative = skip_byte(&text, '-');
    if (!negative)
        skip_byte(&text, '+');
    struct slice digits = read_digits(&text);
    if (digits.length == 0 || text.length > 0)
        return false;

    long size = 0;
    for (size_t i = 0; i < digits.length; i++)
        size = MINIMUM(size * 10 + (digits.data[i] - '0'), LARGEST_EXPONENT);
    *exponent = negative ? -size : size;
    return true;
}

/* Splits the text into the parts of a number. It accepts .5 and 007, which JSON does not, but refuses 5. as
 * JSON does. */
static bool split_number(struct slice text, struct number *number)
{
    if (text.length == 0)
        return false;
    *number = (struct number){0};
    number->negative = skip_byte(&text, '-');
    number->whole = read_digits(&text);
    bool has_point = skip_byte(&text, '.');
    if (has_point)
        number->fraction = read_digits(&text);

    struct slice required = has_point ? number->fraction : number->whole;
    if (required.length == 0)
        return false;
    if (text.length == 0)
        return true;
    return read_exponent(text, &number->exponent);
}

/* Returns the digit at a position that counts through the whole part and on into the fraction. There are
 * zeros without end on both sides. */
static unsigned digit_at(const struct number *number, long position)
{
    if (position < 0)
        return 0;
    size_t index = (size_t)position;
    if (index < number->whole.length)
        return (unsigned)(number->whole.data[index] - '0');
    index -= number->whole.length;
    if (index < number->fraction.length)
        return (unsigned)(number->fraction.data[index] - '0');
    return 0;
}

static bool only_zeros_from(const struct number *number, long position)
{
    long digit_count = (long)(number->whole.length + number->fraction.length);
    for (long i = MAXIMUM(position, 0); i < digit_count; i++)
        if (digit_at(number, i) != 0)
            return false;
    return true;
}

static bool read_rounded(struct slice text, int scale, struct rounded *rounded)
{
    struct number number;
    if (!split_number(text, &number))
        return false;

    /* The exponent and the scale only move the point. The digits before it are the result. */
    long point = (long)number.whole.length + number.exponent + scale;
    uint64_t size = 0;
    for (long i = 0; i < point; i++) {
        if (size > INT64_MAX / 10)
            return false;
        size = size * 10 + digit_at(&number, i);
    }

    unsigned first_dropped = digit_at(&number, point);
    bool rest_is_zero = only_zeros_from(&number, point + 1);
    bool is_tie = first_dropped == 5 && rest_is_zero;
    bool is_even = size % 2 == 0;
    if (first_dropped >= 5 && !(is_tie && is_even))
        size++;
    if (size > INT64_MAX)
        return false;

    rounded->value = number.negative ? -(int64_t)size : (int64_t)size;
    rounded->exact = first_dropped == 0 && rest_is_zero;
    return true;
}

bool decimal_scaled(struct slice text, int scale, int64_t *result)
{
    struct rounded rounded;
    if (!read_rounded(text, scale, &rounded))
        return false;
    *result = rounded.value;
    return true;
}

bool decimal_integer(struct slice text, int64_t *result)
{
    struct rounded rounded;
    if (!read_rounded(text, 0, &rounded))
        return false;
    if (!rounded.exact)
        return false;
    *result = rounded.value;
    return true;
}

bool decimal_address(struct slice text, uint64_t *result)
{
    int64_t value;
    if (decimal_quick_integer(text, &value)) {
        *result = (uint64_t)value;
        return true;
    }

    /* strtoull needs a NUL at the end, and would pass over white space and a sign at the start. */
    if (text.length == 0 || text.length > LONGEST_ADDRESS || !decimal_is_digit(text.data[0]))
        return false;
    char copy[LONGEST_ADDRESS + 1] = {0};
    memcpy(copy, text.data, text.length);

    int base = slice_starts(text, "0x") ? 16 : 10;
    char *end;
    errno = 0;
    *result = strtoull(copy, &end, base);
    return errno == 0 && end == copy + text.length;
}
