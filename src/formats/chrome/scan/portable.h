/* portable.h - the scanner in plain C, for any little-endian processor. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_PORTABLE_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_PORTABLE_H

#include "base/buffer.h"
#include "formats/chrome/fields.h"
#include "formats/chrome/scan/memo.h"

/* A scan_function. Get it from scan_available, which prepares the keys that it needs. */
size_t scan_portable(struct slice text, uint32_t wanted, struct fields *fields, struct scan_memo *memo);

#endif
