/* writer.h - writes JSON through yajl's generator. Whatever bytes a string holds, the output is valid UTF-8,
 * and harmless on a terminal and inside the <script> element of a page.
 * Calls must follow JSON's grammar: one value, and in an object a key before each member. Others abort. */
#ifndef TRACEPEAK_JSON_WRITER_H
#define TRACEPEAK_JSON_WRITER_H

#include "base/buffer.h"

#include <stdint.h>

enum json_spacing {
    JSON_COMPACT, /* {"a":1,"b":2}    */
    JSON_SPACED,  /* {"a": 1, "b": 2} */
};

struct json_writer;

/* Appends to `out`, which must outlive the writer. The caller may empty `out` between calls. */
struct json_writer *json_writer_new(struct buffer *out, enum json_spacing spacing);

/* Accepts NULL. */
void json_writer_free(struct json_writer *writer);

/* Puts the next key, value or bracket on a new line, after that many spaces. */
void json_break_line(struct json_writer *writer, size_t indent);

void json_begin_object(struct json_writer *writer);
void json_end_object(struct json_writer *writer);
void json_begin_array(struct json_writer *writer);
void json_end_array(struct json_writer *writer);

/* A key or a string. Bytes that are not UTF-8 become U+FFFD. */
void json_write_text(struct json_writer *writer, const char *text);
void json_write_slice(struct json_writer *writer, struct slice text);

void json_write_integer(struct json_writer *writer, int64_t value);
void json_write_flag(struct json_writer *writer, bool value);
void json_write_null(struct json_writer *writer);

/* Each writes a key and its value. */
void json_write_text_member(struct json_writer *writer, const char *key, const char *text);
void json_write_integer_member(struct json_writer *writer, const char *key, int64_t value);
void json_write_flag_member(struct json_writer *writer, const char *key, bool value);

/* Text that is one valid JSON value already, such as a number with exact digits. */
void json_write_valid(struct json_writer *writer, struct slice valid);

/* The same, for text whose strings a json_writer has written, so that they need no second look. */
void json_write_screened(struct json_writer *writer, struct slice valid);

#endif
