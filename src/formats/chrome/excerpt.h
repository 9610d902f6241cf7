/* excerpt.h - collects the text of the events that overlap a time window, as valid JSON whatever the
 * source was. An excerpt is a buffer of events without white space, each ended by a NUL. */
#ifndef TRACEPEAK_FORMATS_CHROME_EXCERPT_H
#define TRACEPEAK_FORMATS_CHROME_EXCERPT_H

#include "base/buffer.h"
#include "formats/chrome/fields.h"
#include "json/writer.h"

#include <stdbool.h>
#include <stdint.h>

/* The bounds are nanoseconds on the trace's clock, and both ends are included. */
struct excerpt_bounds {
    int64_t from;
    int64_t to;
    bool zero_is_unknown; /* events with a "ts" of 0 are to be left out */
    bool has_only_metadata;
};

/* Whether the event overlaps the bounds, or is metadata. It needs the fields of FIELDS_OF_EVENT. */
bool excerpt_includes(const struct excerpt_bounds *bounds, const struct fields *fields);

/* Appends an event whose text is valid JSON, with all that it holds. */
void excerpt_add_valid(struct buffer *excerpt, struct slice valid);

/* Appends a damaged event, with only the fields that were salvaged. */
void excerpt_add_salvaged(struct buffer *excerpt, const struct fields *fields);

/* Writes the events into an open array, each on a line of its own. Metadata gets an alias in place of `host`,
 * which may be NULL. */
void excerpt_write(const struct buffer *excerpt, const char *host, struct json_writer *writer);

#endif
