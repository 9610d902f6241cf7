/* decode.h - gives an event its meaning: turns its fields into a record of a batch, and counts it.
 * It runs for every event of a trace, whichever parser found the fields. */
#ifndef TRACEPEAK_FORMATS_CHROME_DECODE_H
#define TRACEPEAK_FORMATS_CHROME_DECODE_H

#include "formats/chrome/batch.h"
#include "formats/chrome/fields.h"

#include <stdbool.h>
#include <stdint.h>

/* The set of fields that decoding needs for those wants, besides the ones that a scanner always gives. */
uint32_t decode_fields_wanted(unsigned wants);

/* Counts an event that was valid JSON, and adds its record if `wants` asks for it. `offset` is the event's in
 * the text, for messages. Returns false if it is a memory event that is lost. */
bool decode_event(struct batch *batch, unsigned wants, const struct fields *fields, uint64_t offset);

/* Does the same for the fields that were salvaged from a damaged event, any of which may be missing. */
bool decode_salvaged_event(struct batch *batch, unsigned wants, const struct fields *fields, uint64_t offset);

/* Counts an event without decoding it, because it was read as a counter's sample. */
void decode_count_only(struct batch *batch, const struct fields *fields);

#endif
