/* parser.h - reads one JSON value with yajl, which is the authority on what is valid.
 * Time is linear in the value, and memory follows its longest string. Each call sets up a new parser. */
#ifndef TRACEPEAK_JSON_PARSER_H
#define TRACEPEAK_JSON_PARSER_H

#include "base/buffer.h"
#include "base/error.h"
#include "json/lookahead.h"

#include <stdbool.h>
#include <stdint.h>

enum { JSON_DEEPEST_NESTING = 1000 };

enum json_status {
    JSON_VALID,
    JSON_INVALID,
    JSON_SHORT,    /* the text ends inside the value, or right after a bare number, which might go on */
    JSON_TOO_DEEP, /* more than JSON_DEEPEST_NESTING objects and arrays are open at once */
};

/* Gets the parts of a value in their order, up to the first fault. Any of the functions may be NULL.
 * `depth` is the number of objects and arrays around the part; a bracket is outside its own container.
 * A `text` is borrowed for the call. That of a string or key has neither quotes nor escapes; any other is as
 * it was written. A `bracket` points into the text that is being parsed. */
struct json_visitor {
    void (*key)(void *context, int depth, struct slice text);
    void (*scalar)(void *context, int depth, struct slice text);
    void (*open)(void *context, int depth, const char *bracket);
    void (*close)(void *context, int depth, const char *bracket);
    void *context;
    int deepest; /* parts that lie deeper are checked, but cost no call */
};

/* Reads the value at the start of `ahead`, and ignores what follows it. Sets `stop` to just after the value,
 * or to where reading failed. With JSON_SHORT, `ahead` is starved. */
enum json_status json_parse(struct lookahead *ahead, const struct json_visitor *visitor, const char **stop);

/* json_parse for a caller that wants only the verdict and the end. */
enum json_status json_check(struct lookahead *ahead, const char **stop);

/* Whether `text` is one valid value with nothing after it, not even white space. A bare number is not. */
bool json_is_one_value(struct slice text);

/* `quoted` starts with a quote. Returns whether it is exactly one valid string, and if so replaces the
 * contents of `out` by the string's. If not, `out` holds nothing of use. */
bool json_unquote(struct slice quoted, struct buffer *out);

/* Fills `error` for JSON_TOO_DEEP, which was met `offset` bytes into the input. */
void json_refuse_depth(uint64_t offset, struct error *error);

#endif
