#include "base/names.h"

#include <string.h>

/* 2^64 over the golden ratio, whose bits have no pattern. */
#define GOLDEN_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

enum { FIRST_SLOT_COUNT = 64, FREE_SLOT = 0, WORD_BYTES = 8 };

static uint64_t mix(uint64_t hash, uint64_t word)
{
    /* A product carries bits only upwards, so its high half is folded down again. */
    uint64_t product = (hash ^ word) * GOLDEN_MULTIPLIER;
    return product ^ (product >> 32);
}

static uint64_t load_word(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, WORD_BYTES);
    return word;
}

/* The last eight bytes, which may overlap the word before them, or all of a shorter name. */
static uint64_t last_word(struct slice name)
{
    if (name.length >= WORD_BYTES)
        return load_word(name.data + name.length - WORD_BYTES);
    uint64_t word = 0;
    for (size_t i = 0; i < name.length; i++)
        word = word << 8 | (unsigned char)name.data[i];
    return word;
}

uint64_t names_hash(struct slice name)
{
    uint64_t hash = name.length;
    for (size_t i = 0; i + WORD_BYTES < name.length; i += WORD_BYTES)
        hash = mix(hash, load_word(name.data + i));
    hash = mix(hash, last_word(name));
    /* Names often differ only in their last byte, which needs one more round to reach the lowest bits. */
    return mix(hash, 0);
}

static bool has_name(const struct names *names, uint32_t number, struct slice name, uint32_t hash)
{
    const struct name_entry *entry = &names->entries.items[number];
    if (entry->hash != hash || entry->length != name.length)
        return false;
    /* An empty slice may have no data, which memcmp forbids. */
    return name.length == 0 || memcmp(names_text(names, number), name.data, name.length) == 0;
}

/* The slot that holds the name, or the free one where it belongs. */
static inline __attribute__((always_inline)) uint32_t *slot_for(const struct names *names, struct slice name,
                                                                uint32_t hash)
{
    for (size_t i = hash;; i++) {
        uint32_t *slot = &names->slots[i & (names->slot_count - 1)];
        if (*slot == FREE_SLOT || has_name(names, *slot - 1, name, hash))
            return slot;
    }
}

static void grow(struct names *names)
{
    free(names->slots);
    names->slot_count = MAXIMUM(2 * names->slot_count, FIRST_SLOT_COUNT);
    names->slots = alloc_zeroed(names->slot_count, sizeof *names->slots);
    for (uint32_t number = 0; number < names_count(names); number++) {
        uint32_t *slot = slot_for(names, names_slice(names, number), names->entries.items[number].hash);
        *slot = number + 1;
    }
}

uint32_t names_add(struct names *names, struct slice name)
{
    /* Half of the slots stay free, which keeps searches short. */
    if (2 * names->entries.count >= names->slot_count)
        grow(names);
    uint32_t hash = (uint32_t)names_hash(name);
    uint32_t *slot = slot_for(names, name, hash);
    if (*slot != FREE_SLOT)
        return *slot - 1;

    uint32_t number = names_count(names);
    *slot = number + 1;
    *ARRAY_PUSH(names->entries) = (struct name_entry){
        .offset = names->text.length,
        .length = (uint32_t)name.length,
        .hash = hash,
    };
    buffer_add_slice(&names->text, name);
    buffer_append(&names->text, "\0", 1);
    return number;
}

uint32_t names_find(const struct names *names, struct slice name)
{
    if (names->slot_count == 0)
        return NAME_NONE;
    const uint32_t *slot = slot_for(names, name, (uint32_t)names_hash(name));
    return *slot == FREE_SLOT ? NAME_NONE : *slot - 1;
}

void names_clear(struct names *names)
{
    if (names->entries.count > 0)
        memset(names->slots, FREE_SLOT, names->slot_count * sizeof *names->slots);
    names->entries.count = 0;
    names->text.length = 0;
}

void names_free(struct names *names)
{
    free(names->entries.items);
    free(names->slots);
    buffer_free(&names->text);
    *names = (struct names){0};
}
