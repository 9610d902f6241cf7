/* names.h - gives each distinct run of bytes a number, counting from 0 in order of first sight. A table is
 * empty when zeroed, and for one thread at a time. A look-up takes time in the length of the name, and memory
 * is the names themselves and about 40 bytes for each. */
#ifndef TRACEPEAK_BASE_NAMES_H
#define TRACEPEAK_BASE_NAMES_H

#include "base/alloc.h"
#include "base/buffer.h"

#include <stdint.h>

/* The number of no name. */
#define NAME_NONE UINT32_MAX

struct name_entry {
    size_t offset; /* in `text` */
    uint32_t length;
    uint32_t hash;
};

struct names {
    ARRAY(struct name_entry) entries; /* by number */
    struct buffer text;               /* all names, each with a NUL after it */
    uint32_t *slots;                  /* a hash table of number + 1; 0 is a free slot */
    size_t slot_count;                /* a power of two, or 0 */
};

/* Returns the name's number, and copies the name if it is new. It may be empty or hold NUL, and must be under
 * 4 GiB. */
uint32_t names_add(struct names *names, struct slice name);

/* The name's number, or NAME_NONE if it was never added. */
uint32_t names_find(const struct names *names, struct slice name);

/* The name that has this number: NUL-terminated, and valid until the next names_add. */
static inline const char *names_text(const struct names *names, uint32_t number)
{
    return names->text.data + names->entries.items[number].offset;
}

/* The same name as a slice. */
static inline struct slice names_slice(const struct names *names, uint32_t number)
{
    return (struct slice){.data = names_text(names, number), .length = names->entries.items[number].length};
}

/* How many names there are, which is also the number that the next new one gets. */
static inline uint32_t names_count(const struct names *names)
{
    return (uint32_t)names->entries.count;
}

/* A number that is the same for equal names, in any table and any process, and nearly never for others. */
uint64_t names_hash(struct slice name);

/* About the bytes that the table takes. */
static inline size_t names_size(const struct names *names)
{
    return names->text.length + names->entries.count * sizeof *names->entries.items +
           names->slot_count * sizeof *names->slots;
}

/* Forgets the names and keeps the memory. */
void names_clear(struct names *names);

/* Leaves the table empty. */
void names_free(struct names *names);

#endif
