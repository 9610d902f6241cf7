/* sax.h - takes an event's fields with yajl. It reads any valid JSON, at a fraction of the scanner's speed.
 */
#ifndef TRACEPEAK_READ_CHROME_SAX_H
#define TRACEPEAK_READ_CHROME_SAX_H

#include "read/chrome/fields.h"
#include "json/lookahead.h"
#include "json/parser.h"

/* Reads the event at the start of `ahead`; the status and `stop` are those of json_parse.
 * Sets `fields` to all that the event has, or to those before the fault. They borrow from `ahead` and from
 * `space`. Of a key that is repeated, the last counts. */
enum json_status sax_read_event(struct lookahead *ahead, struct fields *fields, struct field_space *space,
                                const char **stop);

/* TRANSITION: use the names on the right, from json/parser.h and json/tree.h */
#include "json/tree.h"
#define sax_status json_status
#define SAX_VALID JSON_VALID
#define SAX_INVALID JSON_INVALID
#define SAX_SHORT JSON_SHORT
#define SAX_TOO_DEEP JSON_TOO_DEEP
#define DEEPEST_NESTING JSON_DEEPEST_NESTING
#define sax_unquote json_unquote
#define sax_refuse_depth json_refuse_depth
#define sax_tree json_tree_parse
#define sax_member json_tree_member
#define sax_text json_tree_text

/* TRANSITION: use sax_read_event, or json_check where there are no fields */
static inline enum json_status sax_read(struct lookahead *ahead, const char *at, struct fields *fields,
                                        struct field_space *space, const char **stop)
{
    if (at != ahead->start)
        __builtin_trap();
    return fields ? sax_read_event(ahead, fields, space, stop) : json_check(ahead, stop);
}

#endif
