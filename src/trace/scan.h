/* scan.h - the fast way through one event: checks that it is valid JSON and finds its fields, 64 bytes
 * at a time. It accepts only events that yajl would accept, with the same fields, and declines anything
 * unusual. It depends on JSON's structure alone, not on white space or key order. */
#ifndef TRACEPEAK_TRACE_SCAN_H
#define TRACEPEAK_TRACE_SCAN_H

#include "trace/fields.h"

/* `text` starts at the event's brace and has the margins of a tape. Fills at least the `wanted` fields
 * (name and ts always), and all fields of a memory event. Returns the event's length, or 0 to decline. */
typedef size_t scan_function(const char *text, uint32_t wanted, struct fields *fields);

struct scanner {
    const char *name;
    scan_function *scan;
};

/* The scanners that this processor can run, fastest first, ended by a NULL name. */
const struct scanner *scan_available(void);

scan_function scan_avx2, scan_neon, scan_portable;

#endif
