/* masks.h - the scanner's arithmetic on masks, which knows nothing of JSON. Each step takes a few
 * instructions for a whole block. It is compiled for each instruction set; see primitives.h.
 *
 * The drawings here and in grammar.h put bit 0 on the left, under the first byte. A shift to the left and the
 * carry of an addition therefore both move to the right, towards later bytes.
 * A `carry` is what one block hands to the next. It is 0 before the first. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_MASKS_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_MASKS_H

#include "formats/chrome/scan/primitives.h"

#include <stddef.h>
#include <stdint.h>

/* The index of the first byte of a mask that is not empty. */
SCAN_INLINE size_t mask_first(uint64_t mask)
{
    return (size_t)__builtin_ctzll(mask);
}

/* The mask without its first byte. */
SCAN_INLINE uint64_t mask_rest(uint64_t mask)
{
    return mask & (mask - 1);
}

/* All bytes up to the first of the mask, and that one too. All 64 if the mask is empty. */
SCAN_INLINE uint64_t mask_through_first(uint64_t mask)
{
    return mask ^ (mask - 1);
}

/* All bytes before the first of the mask. All 64 if the mask is empty. */
SCAN_INLINE uint64_t mask_before_first(uint64_t mask)
{
    return ~mask & (mask - 1);
}

/* The number of bytes in the mask. */
SCAN_INLINE int mask_count(uint64_t mask)
{
    return __builtin_popcountll(mask);
}

/* The bit of the last byte, as 0 or 1. */
SCAN_INLINE uint64_t mask_last_bit(uint64_t mask)
{
    return mask >> (BLOCK_BYTES - 1);
}

/* All 64 bytes if the mask has the last one, and else none: how a state lasts into the next block. */
SCAN_INLINE uint64_t mask_spread_last(uint64_t mask)
{
    return 0 - mask_last_bit(mask);
}

/* The bytes that come right after those of the mask. */
SCAN_INLINE uint64_t mask_after(uint64_t mask, uint64_t *carry)
{
    uint64_t moved = mask << 1 | *carry;
    *carry = mask_last_bit(mask);
    return moved;
}

struct skip {
    uint64_t passed;  /* the bytes that were skipped */
    uint64_t reached; /* for each start, the first byte after it that was not */
};

/* From each of `starts`, skips the bytes of `over` that follow it. The two masks must share no byte.
 * It is one addition: a one that is added to a run of ones clears the run, and sets the bit after it.
 *
 *     text         a,   b  c,d
 *     starts       .1.......1.    the commas
 *     over         ..111.11...    the spaces
 *     starts << 1  ..1.......1
 *     sum          .....111..1
 *     passed       ..111......
 *     reached      .....1....1
 */
SCAN_INLINE struct skip mask_skip(uint64_t starts, uint64_t over, uint64_t *carry)
{
    uint64_t sum = over + (starts << 1 | *carry);
    struct skip skip = {.passed = over & ~sum, .reached = sum & ~over};
    *carry = mask_last_bit(starts | skip.passed);
    return skip;
}

/* For each byte, a count from 0 to 3 in binary: the brackets that are open once that byte has been read. */
struct depth {
    uint64_t ones;
    uint64_t twos;
};

/* Moves `depth` on from the block before to this one. Returns the bytes at which the count leaves its range,
 * by a fourth opening bracket or by a closing one too many. It is wrong from there on. */
SCAN_INLINE uint64_t mask_count_depth(uint64_t opens, uint64_t closes, struct depth *depth)
{
    /* Every bracket flips the ones. */
    depth->ones = prefix_xor(opens | closes) ^ mask_spread_last(depth->ones);
    /* The twos flip where counting up gives an even number, or counting down an odd one. */
    uint64_t flips = (opens & ~depth->ones) | (closes & depth->ones);
    depth->twos = prefix_xor(flips) ^ mask_spread_last(depth->twos);
    /* In range, such a flip sets the twos going up (1 to 2), and clears them going down (2 to 1). */
    return flips & (opens ^ depth->twos);
}

/* The bytes at which the count is not 0. */
SCAN_INLINE uint64_t mask_is_nested(struct depth depth)
{
    return depth.ones | depth.twos;
}

#endif
