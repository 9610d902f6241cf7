/* decimal.h - decimal text to integers, exactly: no double and no locale is involved. */
#ifndef TRACEPEAK_BASE_DECIMAL_H
#define TRACEPEAK_BASE_DECIMAL_H

#include "base/buffer.h"
#include "base/unknown.h"

#include <stdint.h>

/* The number times 10^scale, rounded half to even. Takes a sign, a fraction and an exponent.
 * False if the text is anything else or the result does not fit. */
bool decimal_scaled(struct slice text, int scale, int64_t *result);
/* As above, but the number must be whole: 5, 5.0 and 5e3 are; 5.5 is not. */
bool decimal_integer(struct slice text, int64_t *result);
/* A signed, unsigned or hexadecimal 64-bit pattern. */
bool decimal_address(struct slice text, uint64_t *result);

static inline bool decimal_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* What follows is the quick way for the numbers that traces are full of: eight digits at a time. */

#define DECIMAL_ZEROS UINT64_C(0x3030303030303030)

static inline uint64_t decimal_load(const char *text, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, text, size);
    return word;
}

/* One to eight bytes, without a loop and without reading past them. */
static inline uint64_t decimal_load_short(const char *text, size_t length)
{
    if (length >= 4)
        return decimal_load(text, 4) | decimal_load(text + length - 4, 4) << 8 * (length - 4);
    return decimal_load(text, 1) | decimal_load(text + length / 2, 1) << 8 * (length / 2) |
           decimal_load(text + length - 1, 1) << 8 * (length - 1);
}

static inline bool decimal_all_digits(uint64_t word)
{
    return !(((word + 0x4646464646464646u) | (word - DECIMAL_ZEROS)) & 0x8080808080808080u);
}

static inline uint64_t decimal_value(uint64_t word)
{
    word = (word & 0x0f0f0f0f0f0f0f0fu) * (10 << 8 | 1) >> 8;
    word = (word & 0x00ff00ff00ff00ffu) * (100 << 16 | 1) >> 16;
    return (word & 0x0000ffff0000ffffu) * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* One to eight bytes, with zeros in front to make eight. */
static inline uint64_t decimal_pad(uint64_t word, size_t length)
{
    return word << 8 * (8 - length) | DECIMAL_ZEROS >> 4 >> (8 * length - 4);
}

/* True for one to sixteen digits and nothing else. */
static inline __attribute__((always_inline)) bool decimal_plain(const char *text, size_t length,
                                                                uint64_t *value)
{
    if (length - 1 < 8) {
        uint64_t word = decimal_pad(decimal_load_short(text, length), length);
        *value = decimal_value(word);
        return decimal_all_digits(word);
    }
    if (length - 9 >= 8)
        return false;
    uint64_t high = decimal_pad(decimal_load(text, 8), length - 8), low = decimal_load(text + length - 8, 8);
    *value = decimal_value(high) * 100000000 + decimal_value(low);
    return decimal_all_digits(high) && decimal_all_digits(low);
}

/* The same as decimal_integer. */
static inline __attribute__((always_inline)) bool decimal_quick_integer(struct slice text, int64_t *result)
{
    bool negative = text.length && *text.data == '-';
    uint64_t value;
    if (!decimal_plain(text.data + negative, text.length - negative, &value))
        return decimal_integer(text, result);
    *result = negative ? -(int64_t)value : (int64_t)value;
    return true;
}

/* The same as decimal_scaled with a scale of 3. */
static inline bool decimal_quick_thousandths(struct slice text, int64_t *result)
{
    size_t decimals = 3;
    while (decimals && (text.length <= decimals || text.data[text.length - decimals - 1] != '.'))
        decimals--;
    uint64_t whole, fraction = 0;
    if (!decimal_plain(text.data, text.length - decimals - (decimals > 0), &whole) ||
        whole >= INT64_MAX / 1000 ||
        (decimals && !decimal_plain(text.data + text.length - decimals, decimals, &fraction)))
        return decimal_scaled(text, 3, result);
    *result = (int64_t)(whole * 1000 + fraction * (decimals == 1 ? 100 : decimals == 2 ? 10 : 1));
    return true;
}

#endif
