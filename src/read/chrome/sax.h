/* sax.h - reads one JSON value with yajl, the authority on what is valid. */
#ifndef TRACEPEAK_READ_CHROME_SAX_H
#define TRACEPEAK_READ_CHROME_SAX_H

#include "read/chrome/fields.h"
#include "json/lookahead.h"

#include <yajl/yajl_tree.h>

enum sax_status {
    SAX_VALID,
    SAX_INVALID,
    SAX_SHORT, /* the view ends inside the value */
    SAX_TOO_DEEP,
};

/* Reads the value that starts at `at`, and sets `stop` to where it ended or failed. If the value is an
 * object and `fields` is not NULL, it is taken as an event. */
enum sax_status sax_read(struct lookahead *view, const char *at, struct fields *fields,
                         struct field_space *space, const char **stop);
/* Whether `quoted` is exactly one valid JSON string; if so, `out` is set to its contents. */
bool sax_unquote(struct slice quoted, struct buffer *out);
/* Words the refusal for SAX_TOO_DEEP, and returns false. */
bool sax_refuse_depth(uint64_t offset, struct error *error);

/* The tree of a whole, small document; NULL if it is invalid or too deep. Free it with yajl_tree_free. */
yajl_val sax_tree(struct slice text);
/* NULL if absent. Both accept NULL. */
yajl_val sax_member(yajl_val object, const char *key);
/* The text of a string or a number; empty for anything else. */
struct slice sax_text(yajl_val value);

#endif
