/* sax.h - finds an event's fields with yajl. It reads any valid JSON, far more slowly than the scanner. */
#ifndef TRACEPEAK_FORMATS_CHROME_SAX_H
#define TRACEPEAK_FORMATS_CHROME_SAX_H

#include "formats/chrome/fields.h"
#include "json/lookahead.h"
#include "json/parser.h"

/* Reads the event at the start of `ahead`; the status and `stop` are those of json_parse.
 * Sets `fields` to all that the event has, or to those before the fault. They borrow from `ahead` and from
 * `space`. Of a key that is repeated, the last counts. */
enum json_status sax_read_event(struct lookahead *ahead, struct fields *fields, struct field_space *space,
                                const char **stop);

#endif
