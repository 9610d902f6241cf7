/* scan.h - the fast way through one event: checks that it is valid JSON and finds its fields, 64 bytes
 * at a time. It accepts only events that yajl would accept, with the same fields, and declines anything
 * unusual. It depends on JSON's structure alone, not on white space or the order of keys.
 *
 * Where to read on:
 *
 *     kernel.h      the whole way of one event; start here
 *     grammar.h     JSON's rules on bit masks, with a worked example; built on tokens.h and masks.h
 *     members.h      from the masks of a valid event to its fields; keys.h recognises the keys
 *     patterns.h    how an event that differs from an earlier one only in digits skips all that; see memo.h
 *     primitives.h  what an instruction set supplies, as avx2.c, neon.c and portable.c do
 */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_SCAN_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_SCAN_H

#include "base/buffer.h"
#include "formats/chrome/fields.h"
#include "formats/chrome/scan/memo.h"

#include <stddef.h>
#include <stdint.h>

/* `text` starts at the event's brace and may go on past its end. It has the margins of a read buffer.
 * Returns the event's length in bytes, and sets `fields` to those of the following that the event has:
 *
 *     of any event         the name, the time, and the `wanted` set but for the address
 *     of a memory event    also its process and all of its args, the address only if it is wanted
 *     of one of type C     also its type and its category
 *     of Paddle's          also its category, where a memory event has no device type
 *
 * They borrow from `text`. Returns 0 to decline, and `fields` then holds nothing of use. Besides invalid or
 * cut JSON, it declines an event with any of these, which are rare and left to yajl:
 *
 *     more than 64 KiB                           an exponent
 *     more than three levels of objects          an escape in a key, or in a value that it has to give
 *     more than three levels of arrays           an object as such a value
 *     an object inside an array                  a known key that is repeated
 */
typedef size_t scan_function(struct slice text, uint32_t wanted, struct fields *fields,
                             struct scan_memo *memo);

struct scanner {
    const char *name;
    scan_function *scan;
};

/* The scanners that this processor can run, fastest first, ended by one whose name is NULL. There is always
 * at least one. Any thread may call it, and the list is never freed. */
const struct scanner *scan_available(void);

#endif
