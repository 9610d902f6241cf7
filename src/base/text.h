/* text.h - makes names from files and users safe to show, and compares them. */
#ifndef TRACEPEAK_BASE_TEXT_H
#define TRACEPEAK_BASE_TEXT_H

#include "base/buffer.h"

#include <stdint.h>

/* The length of the valid UTF-8 character that starts the text, or 0. */
size_t text_decode(struct slice text, uint32_t *character);

/* These append to `out`. */
/* Valid UTF-8 without NUL: other bytes become U+FFFD. */
void text_repair(struct buffer *out, struct slice text);
/* One line without control characters; with `ascii`, other characters become '?'. */
void text_printable(struct buffer *out, const char *text, bool ascii);
/* Valid UTF-8 cut to `width` terminal columns by dropping its middle. */
void text_shorten(struct buffer *out, const char *text, size_t width);
/* A JSON string, quotes included. */
void text_json(struct buffer *out, struct slice text);
/* One harmless part of a path, short enough to take a suffix. */
void text_file_name(struct buffer *out, const char *text);

/* Whether the character steers a terminal, breaks a line or reorders text. */
bool text_is_control(uint32_t character);
/* Like strcmp, but runs of digits compare as numbers: rank2 comes before rank10. */
int text_compare_natural(const char *first, const char *second);
size_t text_width(const char *text);
bool text_ends(const char *text, const char *suffix);
/* A shell pattern; a name also matches itself, whatever brackets it holds. */
bool text_matches(const char *pattern, const char *name);
/* The number of edits between two words, for suggestions. */
size_t text_distance(const char *first, const char *second);

static inline bool text_is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

struct slice text_trim(struct slice text);
/* The length of the UTF-8 byte order mark that starts the text, or 0. */
size_t text_mark_length(struct slice text);

#endif
