/* decimal.h - decimal text to integers, exactly: no double and no locale is involved. */
#ifndef TRACEPEAK_BASE_DECIMAL_H
#define TRACEPEAK_BASE_DECIMAL_H

#include "base/buffer.h"

#include <stdint.h>

/* Stands for a figure that the input does not give. No parse yields it. */
#define UNKNOWN INT64_MIN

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

/* Whether all eight bytes at `text` are digits. */
static inline bool decimal_eight_digits(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return !(((word + 0x4646464646464646u) | (word - 0x3030303030303030u)) & 0x8080808080808080u);
}

#endif
