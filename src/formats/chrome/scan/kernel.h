/* kernel.h - the scanner's way through one event, the same for all instruction sets.
 * Each of them includes this once, after the three definitions that primitives.h asks for.
 *
 *     1. If the event fits the pattern that followed the last few before, its fields   memo.h
 *        are where they were then.
 *     2. Otherwise hash it with all digits alike, and try the pattern of that hash.    patterns.h
 *     3. If that fails too, check its grammar, block by block,                         outline.h, grammar.h
 *     4. find its keys and their values,                                               members.h
 *     5. and keep its pattern.                                                         patterns.h
 *
 * In real traces most events end at step 1, and nearly all others at step 2. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_KERNEL_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_KERNEL_H

#include "base/buffer.h"
#include "formats/chrome/fields.h"
#include "formats/chrome/scan/keys.h"
#include "formats/chrome/scan/members.h"
#include "formats/chrome/scan/memo.h"
#include "formats/chrome/scan/outline.h"
#include "formats/chrome/scan/patterns.h"
#include "formats/chrome/scan/primitives.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Steps 3 and 4. Not inlined, so that steps 1 and 2 do not pay for its registers and its large frame. */
static __attribute__((noinline)) SCAN_TARGET size_t scan_in_full(const char *text, uint32_t wanted,
                                                                 struct fields *fields)
{
    struct outline outline;
    size_t length = outline_event(text, &outline);
    if (length == 0)
        return 0;
    if (!members_take(&outline, wanted, fields))
        return 0;
    return length;
}

/* Whether all events that fit this one's pattern have the same fields. A pattern cannot tell "Input 0" from
 * "Input 1", which matters if one of them is the key of a field. */
SCAN_INLINE bool pattern_is_safe(struct slice event)
{
    if (SCAN_RARELY(keys_of_event.any_digit) && keys_may_hinge_on_digits(&keys_of_event, event))
        return false;
    if (SCAN_RARELY(keys_of_args.any_digit) && keys_may_hinge_on_digits(&keys_of_args, event))
        return false;
    return true;
}

/* Does all that scan.h promises of a scan_function. */
SCAN_INLINE size_t kernel_scan(struct slice text, uint32_t wanted, struct fields *fields,
                               struct scan_memo *memo)
{
    const struct memo_pattern *pattern = memo_predict(memo);
    if (pattern && pattern->length <= text.length && pattern_fits(pattern, text.data)) {
        memo_follow(memo, pattern);
        pattern_give_fields(pattern, text.data, fields);
        return pattern->length;
    }

    struct fingerprint fingerprint = pattern_fingerprint(text);
    pattern = memo_find(memo, fingerprint.hash);
    /* The length comes first: a longer pattern would have the comparison read past the text. */
    if (pattern && pattern->length == fingerprint.length && pattern_fits(pattern, text.data)) {
        memo_follow(memo, pattern);
        pattern_give_fields(pattern, text.data, fields);
        return fingerprint.length;
    }

    size_t length = scan_in_full(text.data, wanted, fields);
    if (length == 0)
        return 0;
    /* Where the guess was wrong, the hash is not this event's, and the pattern would never be found. */
    struct slice event = {.data = text.data, .length = length};
    if (length == fingerprint.length && pattern_is_safe(event))
        pattern_fill(memo_add(memo, fingerprint.hash, length), text.data, fields);
    return length;
}

#endif
