/* shifts.h - the scanner's prefix_xor, for processors that need not have carry-less multiplication. */
#ifndef TRACEPEAK_READ_CHROME_SCAN_SHIFTS_H
#define TRACEPEAK_READ_CHROME_SCAN_SHIFTS_H

#include "read/chrome/scan/keys.h"

SCAN_INLINE uint64_t prefix_xor(uint64_t mask)
{
    mask ^= mask << 1;
    mask ^= mask << 2;
    mask ^= mask << 4;
    mask ^= mask << 8;
    mask ^= mask << 16;
    return mask ^ mask << 32;
}

#endif
