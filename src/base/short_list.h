/* short_list.h - the first few of many names, for a message: "a, b, c and 4 more". */
#ifndef TRACEPEAK_BASE_SHORT_LIST_H
#define TRACEPEAK_BASE_SHORT_LIST_H

#include "base/buffer.h"
#include "base/names.h"

#include <stddef.h>

/* Set `most` and zero the rest. */
struct short_list {
    size_t most;  /* the names that are spelled out */
    size_t count; /* of all that were added */
    struct buffer text;
};

/* Counts the name, and copies it if there is room. */
void short_list_add(struct short_list *list, const char *name);

/* Adds a name that the user may paste into a shell, with quotes if it needs them. A list of such names stays
 * short enough for an error, which would cut a quote off. */
void short_list_add_word(struct short_list *list, const char *name);

/* Calls short_list_add_word for each of the names. */
void short_list_add_words(struct short_list *list, const struct names *names);

/* Returns the text, which is valid until short_list_free. Call it once, after the last name. */
const char *short_list_finish(struct short_list *list);

/* Frees the text. */
void short_list_free(struct short_list *list);

#endif
