/* The scanner's primitives in plain C. A block is turned into its eight bit planes, after which a test
 * of all 64 bytes takes a few logical operations. */
#include "read/chrome/scan/scan.h"

#include "read/chrome/scan/shifts.h"

struct block {
    uint64_t plane[8]; /* bit i of plane k is bit k of byte i */
};

SCAN_INLINE struct block block_load(const char *text)
{
    struct block block = {{0}};
#pragma GCC unroll 8
    for (size_t part = 0; part < 8; part++) {
        uint64_t word;
        memcpy(&word, text + 8 * part, sizeof word);
#pragma GCC unroll 8
        for (size_t k = 0; k < 8; k++)
            block.plane[k] |= ((word >> k & 0x0101010101010101u) * 0x0102040810204080u >> 56) << 8 * part;
    }
    return block;
}

SCAN_INLINE uint64_t block_equal(struct block block, char c)
{
    uint64_t same = UINT64_MAX;
#pragma GCC unroll 8
    for (int k = 7; k >= 0; k--)
        same &= c >> k & 1 ? block.plane[k] : ~block.plane[k];
    return same;
}

SCAN_INLINE uint64_t at_least(struct block block, int bound)
{
    uint64_t reaches = UINT64_MAX;
#pragma GCC unroll 8
    for (int k = 0; k < 8; k++)
        reaches = bound >> k & 1 ? block.plane[k] & reaches : block.plane[k] | reaches;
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

#define VECTOR_BYTES 16
#include "read/chrome/scan/memo.h"

size_t scan_portable(struct slice text, uint32_t wanted, struct fields *fields, struct scan_memo *memo)
{
    return scan_remembering(text, wanted, fields, memo);
}
