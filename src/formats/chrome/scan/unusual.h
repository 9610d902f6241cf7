/* unusual.h - the scanner's checks of what few strings hold: escapes, and bytes that are not printable ASCII.
 * They go from byte to byte, and run only for blocks that have such bytes.
 * `text` is the block's first byte, and a mask has a bit for each of its 64; see primitives.h.
 * They read a few bytes beyond the block on either side, which the margins of a read buffer allow. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_UNUSUAL_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_UNUSUAL_H

#include <stdint.h>

struct escapes {
    uint64_t escaped; /* the bytes that come right after a backslash that is not itself escaped */
    uint64_t invalid; /* the backslashes that start none of JSON's escapes */
    uint64_t carry;   /* 1 if the next block's first byte is escaped, else 0 */
};

/* `carry` is that of the block before, or 0. */
struct escapes unusual_find_escapes(const char *text, uint64_t backslashes, uint64_t carry);

/* `unprintable` has the bytes in strings that are not printable ASCII. Returns the first of them that is a
 * control byte or no part of a valid UTF-8 character, as a mask; 0 if there is none. */
uint64_t unusual_find_bad_byte(const char *text, uint64_t unprintable);

#endif
