/* salvage.h - reads an event that is not valid JSON.
 * PyTorch prints its JSON by hand, and does not escape everything. So this bears bare quotes, backslashes and
 * control bytes in strings, keys without values, bare words, and stray or missing commas. It never guesses at
 * a number: a value is given as it stands. It goes from byte to byte, and never past the next event. */
#ifndef TRACEPEAK_FORMATS_CHROME_SALVAGE_H
#define TRACEPEAK_FORMATS_CHROME_SALVAGE_H

#include "formats/chrome/fields.h"
#include "json/lookahead.h"

/* Reads the event whose opening brace starts `ahead`, and returns the place after its closing brace.
 * Returns NULL if the event has lost its structure; `fields` then holds what came before the break.
 * The fields borrow from `ahead` and from `space`. If `ahead` is starved, the answer is not final. */
const char *salvage_event(struct lookahead *ahead, struct fields *fields, struct field_space *space);

#endif
