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

/* Copies the name, if there is room for it. */
void short_list_add(struct short_list *list, const char *name);

/* The same for a name that the user may paste into a shell, which gets quotes if it needs them. A list of
 * those stays short enough for an error, which would cut a quote off. */
void short_list_add_word(struct short_list *list, const char *name);

/* The same for each of those. */
void short_list_add_words(struct short_list *list, const struct names *names);

/* Call it once, after the last name. The result is valid until short_list_free. */
const char *short_list_finish(struct short_list *list);

/* Frees the text. */
void short_list_free(struct short_list *list);

#endif
