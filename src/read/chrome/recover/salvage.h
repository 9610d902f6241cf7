/* salvage.h - reads an event that is not valid JSON.
 * It bears bare quotes, backslashes and control bytes in strings, keys without values, bare words, and
 * stray or missing commas. It never guesses at a number: a value is given as it stands. */
#ifndef TRACEPEAK_READ_CHROME_RECOVER_SALVAGE_H
#define TRACEPEAK_READ_CHROME_RECOVER_SALVAGE_H

#include "read/chrome/fields.h"
#include "json/lookahead.h"

/* Reads the event at the start of the view and returns its end. Returns NULL if the event has lost its
 * structure; `fields` then holds what came before the break. */
const char *salvage_event(struct lookahead *view, struct fields *fields, struct field_space *space);

#endif
