#include "formats/chrome/scan/portable.h"

#include "formats/chrome/scan/shifts.h"

#include <limits.h>
#include <string.h>

/* kernel.h needs these three before it is included; see primitives.h. */
#define SCAN_TARGET
#define SCAN_VECTOR_BYTES 16

/* Turned on its side, so that a test of all 64 bytes takes a few logical operations. The bytes that are
 * sought are constants, so the loops and branches below are gone once they have been unrolled. */
struct block {
    uint64_t plane[CHAR_BIT]; /* plane k is the mask of the bytes that have bit k set */
};

#include "formats/chrome/scan/kernel.h"

/* Packs the lowest bit of each of the eight bytes into one byte. */
SCAN_INLINE uint64_t gather_low_bits(uint64_t word)
{
    const uint64_t low_bits = 0x0101010101010101u;
    /* Moves the bit of byte i to bit 56 + i. No two terms of the product meet, so nothing carries. */
    const uint64_t to_top_byte = 0x0102040810204080u;
    return (word & low_bits) * to_top_byte >> 56;
}

SCAN_INLINE struct block block_load(const char *text)
{
    struct block block = {0};
#pragma GCC unroll 8
    for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, text + at, sizeof word);
#pragma GCC unroll 8
        for (int bit = 0; bit < CHAR_BIT; bit++)
            block.plane[bit] |= gather_low_bits(word >> bit) << at;
    }
    return block;
}

SCAN_INLINE uint64_t block_equal(struct block block, char byte)
{
    uint64_t same = UINT64_MAX;
    /* From the top, since the bytes that are sought share their high bits, and so can share that work. */
#pragma GCC unroll 8
    for (int bit = CHAR_BIT - 1; bit >= 0; bit--) {
        if (byte >> bit & 1)
            same &= block.plane[bit];
        else
            same &= ~block.plane[bit];
    }
    return same;
}

/* The mask of the bytes that are at least `bound`, taken as unsigned. */
SCAN_INLINE uint64_t at_least(struct block block, int bound)
{
    /* The answer for the bits so far. A higher bit that differs from the bound's overrules it. */
    uint64_t reaches = UINT64_MAX;
#pragma GCC unroll 8
    for (int bit = 0; bit < CHAR_BIT; bit++) {
        if (bound >> bit & 1)
            reaches &= block.plane[bit];
        else
            reaches |= block.plane[bit];
    }
    return reaches;
}

SCAN_INLINE uint64_t block_between(struct block block, char first, char last)
{
    return at_least(block, first) & ~at_least(block, last + 1);
}

SCAN_INLINE uint64_t block_spaces(struct block block)
{
    return block_equal(block, ' ') | block_equal(block, '\n') | block_equal(block, '\r') |
           block_equal(block, '\t');
}

SCAN_INLINE uint64_t prefix_xor(uint64_t mask)
{
    return shifts_prefix_xor(mask);
}

SCAN_TARGET size_t scan_portable(struct slice text, uint32_t wanted, struct fields *fields,
                                 struct scan_memo *memo)
{
    return kernel_scan(text, wanted, fields, memo);
}
