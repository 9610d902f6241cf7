/* shifts.h - prefix_xor in six shifts, for processors that may lack carry-less multiplication. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_SHIFTS_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_SHIFTS_H

#include <stdint.h>

/* Bit i of the result is set if an odd number of the bits 0 to i of `mask` are. */
static inline uint64_t shifts_prefix_xor(uint64_t mask)
{
    /* Each step doubles the number of lower bits that a bit has taken in. */
    mask ^= mask << 1;
    mask ^= mask << 2;
    mask ^= mask << 4;
    mask ^= mask << 8;
    mask ^= mask << 16;
    mask ^= mask << 32;
    return mask;
}

#endif
