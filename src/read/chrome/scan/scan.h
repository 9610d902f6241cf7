/* scan.h - the fast way through one event: checks that it is valid JSON and finds its fields, 64 bytes
 * at a time. It accepts only events that yajl would accept, with the same fields, and declines anything
 * unusual. It depends on JSON's structure alone, not on white space or key order. */
#ifndef TRACEPEAK_READ_CHROME_SCAN_SCAN_H
#define TRACEPEAK_READ_CHROME_SCAN_SCAN_H

#include "read/chrome/fields.h"

enum { MEMO_SLOTS = 1 << 14, MEMO_BYTES = 2 << 20 };

struct memo_slot {
    uint32_t tag, offset;
};

/* What a scanner remembers of earlier events. It serves one scanner and one `wanted`. */
struct scan_memo {
    struct memo_slot slots[MEMO_SLOTS];
    size_t used;
    uint64_t patterns[MEMO_BYTES / sizeof(uint64_t)];
};

/* `text` starts at the event's brace and has the margins of a tape. Fills at least the `wanted` fields
 * (name and ts always), and a memory event's device, size and totals. Returns the event's length, or 0 to
 * decline. */
typedef size_t scan_function(struct slice text, uint32_t wanted, struct fields *fields,
                             struct scan_memo *memo);

/* The caller frees it. */
struct scan_memo *scan_memo_new(void);

struct scanner {
    const char *name;
    scan_function *scan;
};

/* The scanners that this processor can run, fastest first, ended by a NULL name. */
const struct scanner *scan_available(void);

scan_function scan_avx2, scan_neon, scan_portable;

#endif
