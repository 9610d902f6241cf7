/* names.h - gives each distinct run of bytes a number, counting from 0 in order of first sight.
 * Empty when zeroed. One thread at a time. */
#ifndef TRACEPEAK_BASE_NAMES_H
#define TRACEPEAK_BASE_NAMES_H

#include "base/alloc.h"
#include "base/buffer.h"

#include <stdint.h>

#define NAME_NONE UINT32_MAX

struct name_entry {
    size_t offset;
    uint32_t length, hash;
};

struct names {
    ARRAY(struct name_entry) entries;
    struct buffer text;
    uint32_t *slots; /* number + 1, or 0 */
    size_t slot_count;
};

uint32_t names_add(struct names *names, struct slice name);
/* NAME_NONE if it was never added. */
uint32_t names_find(const struct names *names, struct slice name);

/* NUL-terminated, and valid until the next names_add. */
static inline const char *names_text(const struct names *names, uint32_t number)
{
    return names->text.data + names->entries.items[number].offset;
}

static inline struct slice names_slice(const struct names *names, uint32_t number)
{
    return (struct slice){names_text(names, number), names->entries.items[number].length};
}

static inline uint32_t names_count(const struct names *names)
{
    return (uint32_t)names->entries.count;
}

/* Forgets the names and keeps the memory. */
void names_clear(struct names *names);
void names_free(struct names *names);

#endif
