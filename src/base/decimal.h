/* decimal.h - decimal text to integers, exactly. A time such as 1735632191006858.801 has more digits than a
 * double holds, so none is involved, and no locale either. The whole slice must be the number. */
#ifndef TRACEPEAK_BASE_DECIMAL_H
#define TRACEPEAK_BASE_DECIMAL_H

#include "base/buffer.h"
#include "base/decimal_word.h"

#include <stdbool.h>
#include <stdint.h>

/* Sets `*result` to the number times 10^scale, rounded half to even. The text may have a minus sign, a
 * fraction and an exponent. Returns false and leaves `*result` alone if the text is anything else, or the
 * result lies beyond INT64_MAX on either side of 0. The result is therefore never UNKNOWN. */
bool decimal_scaled(struct slice text, int scale, int64_t *result);

/* Like decimal_scaled with a scale of 0, but the number must be whole: 5, 5.0 and 5e3 are; 5.5 is not. */
bool decimal_integer(struct slice text, int64_t *result);

/* Reads the 64 bits of a signed, unsigned or hexadecimal number: -1, 18446744073709551615 and
 * 0xffffffffffffffff are one address. Returns false for other text, and `*result` then means nothing. */
bool decimal_address(struct slice text, uint64_t *result);

/* Like isdigit, for any char and in any locale. */
static inline bool decimal_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* The same as decimal_integer, but quick for up to sixteen plain digits. */
static inline __attribute__((always_inline)) bool decimal_quick_integer(struct slice text, int64_t *result)
{
    bool negative = text.length > 0 && text.data[0] == '-';
    struct slice digits = negative ? slice_after(text, 1) : text;
    uint64_t value;
    if (!decimal_plain(digits.data, digits.length, &value))
        return decimal_integer(text, result);
    *result = negative ? -(int64_t)value : (int64_t)value;
    return true;
}

/* The same as decimal_scaled with a scale of 3, which turns a trace's microseconds into nanoseconds. It is
 * quick for up to sixteen plain digits and up to three decimals. */
static inline __attribute__((always_inline)) bool decimal_quick_thousandths(struct slice text,
                                                                            int64_t *result)
{
    /* PyTorch writes three decimals, so that place of the point is tried first. */
    size_t decimals = 3;
    while (decimals > 0 && (text.length <= decimals || text.data[text.length - decimals - 1] != '.'))
        decimals--;

    size_t whole_length = decimals > 0 ? text.length - decimals - 1 : text.length;
    uint64_t thousandths = 0;
    bool is_plain = true;
#pragma GCC unroll 3
    for (size_t place = 0; place < 3; place++) {
        unsigned digit = place < decimals ? (unsigned)(text.data[whole_length + 1 + place] - '0') : 0;
        is_plain &= digit <= 9;
        thousandths = 10 * thousandths + digit;
    }

    uint64_t whole;
    if (!is_plain || !decimal_plain(text.data, whole_length, &whole) || whole >= INT64_MAX / 1000)
        return decimal_scaled(text, 3, result);
    *result = (int64_t)(whole * 1000 + thousandths);
    return true;
}

#endif
