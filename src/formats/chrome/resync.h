/* resync.h - finds where reading can go on after damage, or from an arbitrary offset.
 * Quotes cannot be trusted there, so it judges each brace and bracket by the text around it.
 * Each search looks at a byte a bounded number of times. Any function may starve `ahead`, and its answer is
 * then not final; see json/lookahead.h. */
#ifndef TRACEPEAK_FORMATS_CHROME_RESYNC_H
#define TRACEPEAK_FORMATS_CHROME_RESYNC_H

#include "json/lookahead.h"

#include <stdbool.h>

/* Whether an event starts at `at`: a brace that stands where an event can, with a "ph" key after it.
 * `at` must be within `ahead`, whose earlier text is looked at too. */
bool resync_is_event(struct lookahead *ahead, const char *at);

/* The opening brace of the first event at or after `from`, or NULL. */
const char *resync_next_event(struct lookahead *ahead, const char *from);

/* Whether a bare array of events starts at `at`. */
bool resync_is_opening(struct lookahead *ahead, const char *at);

/* Whether the closing bracket at `at` is followed by what can follow the list of events. */
bool resync_is_closing(struct lookahead *ahead, const char *at);

/* The bracket that closes the list of events, or NULL if the text was cut short before it.
 * `ahead` must start inside the list, run to the end of the text, and not be empty. */
const char *resync_closing(struct lookahead *ahead);

#endif
