/* text_match.h - compares, orders and trims names, byte by byte. Nothing here allocates. */
#ifndef TRACEPEAK_BASE_TEXT_MATCH_H
#define TRACEPEAK_BASE_TEXT_MATCH_H

#include "base/buffer.h"

/* Like strcmp, but runs of digits compare as numbers: rank2 comes before rank10. A run with zeros in front
 * counts as a fraction, so the order is 000, 00, 01, 010, 09, 0, 1, 9, 10. */
int text_compare_natural(const char *first, const char *second);

/* The same order, for qsort on an array of strings. */
int text_order_natural(const void *a, const void *b);

/* Whether the text ends with `suffix`, in capitals or not. */
bool text_ends(const char *text, const char *suffix);

/* Whether the name fits a shell pattern. A name also matches itself, whatever brackets it holds. */
bool text_matches(const char *pattern, const char *name);

/* Returns what to add to the advice on a pattern that matches nothing. That is empty unless the pattern has a
 * bare bracket. */
const char *text_advice_on_brackets(const char *pattern);

/* The fewest edits that turn one word into the other, for suggestions. An edit adds, drops or changes a byte,
 * or swaps two neighbours. Only the first 40 bytes of each word count. */
size_t text_distance(const char *first, const char *second);

/* Whether the byte is white space as JSON defines it. */
static inline bool text_is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* The first CR or LF, or NULL. */
const char *text_find_line_end(struct slice text);

/* The part of the text without the white space at its ends. */
struct slice text_trim(struct slice text);

#endif
