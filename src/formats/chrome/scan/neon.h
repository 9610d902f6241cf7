/* neon.h - the scanner for 64-bit Arm, which always has NEON. On other architectures it does not exist. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_NEON_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_NEON_H

#include "base/buffer.h"
#include "formats/chrome/fields.h"
#include "formats/chrome/scan/memo.h"

/* A scan_function. Get it from scan_available, which prepares the keys that it needs. */
size_t scan_neon(struct slice text, uint32_t wanted, struct fields *fields, struct scan_memo *memo);

#endif
