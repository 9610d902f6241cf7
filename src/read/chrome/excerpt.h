/* excerpt.h - copies the events that overlap a stretch of time, as valid JSON whatever the source was. */
#ifndef TRACEPEAK_READ_CHROME_EXCERPT_H
#define TRACEPEAK_READ_CHROME_EXCERPT_H

#include "read/chrome/fields.h"

struct excerpt {
    int64_t from, to; /* both included */
    bool zero_is_unknown;
};

/* Appends ",\n" and the event, if it overlaps or is metadata. `valid` is its text, or empty if it had to
 * be salvaged; then only its known fields are written. */
void excerpt_event(struct buffer *out, const struct excerpt *excerpt, const struct fields *fields,
                   struct slice valid);
/* Appends valid JSON without its white space, and with its strings in strict UTF-8. */
void excerpt_compact(struct buffer *out, struct slice valid);
/* Appends a number if the text is a whole one, and else a string. */
void excerpt_identifier(struct buffer *out, struct slice text);
/* Appends nanoseconds as microseconds. */
void excerpt_time(struct buffer *out, int64_t time);

#endif
