/* resync.h - finds where reading can go on after damage, and judges what the damage may have cost.
 * Each search looks at a byte a bounded number of times. */
#ifndef TRACEPEAK_READ_CHROME_RECOVER_RESYNC_H
#define TRACEPEAK_READ_CHROME_RECOVER_RESYNC_H

#include "json/lookahead.h"

/* Whether the brace at `at` starts an event: it stands where one can, and a "ph" key follows it. */
bool resync_is_event(struct lookahead *view, const char *at);
/* The first event that starts at or after `from`, or NULL. */
const char *resync_next_event(struct lookahead *view, const char *from);
/* Whether the bracket at `at` is followed by what can follow the array of events. */
bool resync_is_closing(struct lookahead *view, const char *at);
/* In a view that runs to the end of the text, the bracket that closes the events; else NULL. */
const char *resync_closing(struct lookahead *view);

/* How often `needle` occurs. */
uint64_t resync_count(struct slice text, const char *needle);
/* The number of memory events that left a mark in text that could not be read. */
uint64_t resync_count_memory(struct slice text);
/* Whether the text was overwritten with binary data, which may have replaced whole events. */
bool resync_is_hole(struct slice text, bool parsed);

#endif
