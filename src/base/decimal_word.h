/* decimal_word.h - reads and writes up to eight digits at once, as the bytes of one 64-bit word.
 * A trace is mostly numbers, and a loop over their digits would mispredict a branch at the end of each.
 *
 * The first byte of the text is the lowest of the word. The examples list bytes in the order of the text:
 *
 *     "4096"                34 30 39 36 00 00 00 00
 *     decimal_pad           30 30 30 30 34 30 39 36
 *     decimal_value          0  0  0  0  4  0  9  6    digits
 *                               0     0    40    96    pairs
 *                                     0        4096    fours
 *                                              4096
 */
#ifndef TRACEPEAK_BASE_DECIMAL_WORD_H
#define TRACEPEAK_BASE_DECIMAL_WORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first byte of a word must be its lowest");

enum { DECIMAL_WORD_DIGITS = 8 };

#define DECIMAL_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Loads `size` bytes, at most eight, with zero bytes after them. That is a single load if `size` is 1, 2, 4
 * or 8. */
static inline uint64_t decimal_load(const char *text, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, text, size);
    return word;
}

/* Loads one to eight bytes whose number is not a constant, without a loop and without reading past them. The
 * loads overlap, which does no harm: "12345" is "1234" and "2345", and "12" is "1", "2" and "2". */
static inline uint64_t decimal_load_short(const char *text, size_t length)
{
    if (length >= 4) {
        uint64_t first_four = decimal_load(text, 4);
        uint64_t last_four = decimal_load(text + length - 4, 4) << 8 * (length - 4);
        return first_four | last_four;
    }
    uint64_t first = decimal_load(text, 1);
    uint64_t middle = decimal_load(text + length / 2, 1) << 8 * (length / 2);
    uint64_t last = decimal_load(text + length - 1, 1) << 8 * (length - 1);
    return first | middle | last;
}

/* The first `length` bytes of the word, one to eight, with enough '0' in front to make eight. */
static inline uint64_t decimal_pad(uint64_t word, size_t length)
{
    uint64_t digits = word << 8 * (DECIMAL_WORD_DIGITS - length);
    /* The shift takes two steps, because one by all 64 bits is undefined. */
    uint64_t zeros = DECIMAL_EACH_BYTE('0') >> 4 >> (8 * length - 4);
    return digits | zeros;
}

/* Whether all eight bytes are digits. Only a byte that is no digit carries or borrows, and the first of those
 * sets its own top bit in one of the two sums. */
static inline bool decimal_all_digits(uint64_t word)
{
    uint64_t above_nine = word + DECIMAL_EACH_BYTE(0x7f - '9'); /* '9' gives 7f, and ':' gives 80 */
    uint64_t below_zero = word - DECIMAL_EACH_BYTE('0');        /* '0' gives 00, and '/' gives ff */
    return ((above_nine | below_zero) & DECIMAL_EACH_BYTE(0x80)) == 0;
}

/* The number that eight digits spell. Each multiplication adds 10, 100 or 10,000 times a field to the field
 * after it. The shift moves those sums back by one field, and the next mask keeps every other one. */
static inline uint64_t decimal_value(uint64_t word)
{
    uint64_t digits = word & DECIMAL_EACH_BYTE(0x0f);
    uint64_t pairs = (digits * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ffu;
    uint64_t fours = (pairs * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffffu;
    return fours * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* The reverse, for a number below 10^8, but with bytes from 0 to 9. Each product divides all fields at once:
 * by 100, and then by 10. */
static inline uint64_t decimal_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007fu;
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000fu;
    return tens | (pairs - 10 * tens) << 8;
}

/* Reads one to sixteen digits. Returns false for any other text, and `*value` then means nothing. */
static inline __attribute__((always_inline)) bool decimal_plain(const char *text, size_t length,
                                                                uint64_t *value)
{
    if (length >= 1 && length <= DECIMAL_WORD_DIGITS) {
        uint64_t word = decimal_pad(decimal_load_short(text, length), length);
        *value = decimal_value(word);
        return decimal_all_digits(word);
    }
    if (length <= DECIMAL_WORD_DIGITS || length > 2 * DECIMAL_WORD_DIGITS)
        return false;

    size_t high_length = length - DECIMAL_WORD_DIGITS;
    uint64_t high = decimal_pad(decimal_load(text, DECIMAL_WORD_DIGITS), high_length);
    uint64_t low = decimal_load(text + high_length, DECIMAL_WORD_DIGITS);
    *value = decimal_value(high) * 100000000 + decimal_value(low);
    return decimal_all_digits(high) && decimal_all_digits(low);
}

#endif
