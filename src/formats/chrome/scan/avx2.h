/* avx2.h - the scanner for x86-64 with AVX2. On other architectures its functions do not exist. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_AVX2_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_AVX2_H

#include "base/buffer.h"
#include "formats/chrome/fields.h"
#include "formats/chrome/scan/memo.h"

/* Whether this processor has the instructions that scan_avx2 uses. */
bool scan_avx2_is_supported(void);

/* A scan_function. Get it from scan_available, which prepares the keys that it needs. */
size_t scan_avx2(struct slice text, uint32_t wanted, struct fields *fields, struct scan_memo *memo);

#endif
