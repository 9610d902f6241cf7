#include "base/names.h"

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

static uint32_t hash_of(struct slice name)
{
    uint64_t hash = name.length, word = 0;
    if (name.length < sizeof word) {
        for (size_t i = 0; i < name.length; i++)
            word = word << 8 | (unsigned char)name.data[i];
    } else {
        for (size_t i = 0; i + sizeof word < name.length; i += sizeof word) {
            memcpy(&word, name.data + i, sizeof word);
            hash = mix(hash, word);
        }
        memcpy(&word, name.data + name.length - sizeof word, sizeof word);
    }
    return (uint32_t)mix(mix(hash, word), 0);
}

/* The slot that holds the name, or the free one where it belongs. */
static uint32_t *slot_for(const struct names *names, struct slice name, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        uint32_t *slot = &names->slots[i & (names->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct name_entry *entry = &names->entries.items[*slot - 1];
        if (entry->hash == hash && entry->length == name.length &&
            (!name.length || memcmp(names->text.data + entry->offset, name.data, name.length) == 0))
            return slot;
    }
}

static void grow(struct names *names)
{
    free(names->slots);
    names->slot_count = names->slot_count ? 2 * names->slot_count : 64;
    names->slots = alloc_zeroed(names->slot_count, sizeof *names->slots);
    for (uint32_t i = 0; i < names_count(names); i++)
        *slot_for(names, names_slice(names, i), names->entries.items[i].hash) = i + 1;
}

uint32_t names_add(struct names *names, struct slice name)
{
    if (2 * names->entries.count >= names->slot_count)
        grow(names);
    uint32_t hash = hash_of(name);
    uint32_t *slot = slot_for(names, name, hash);
    if (!*slot) {
        *ARRAY_PUSH(names->entries) = (struct name_entry){names->text.length, (uint32_t)name.length, hash};
        buffer_append(&names->text, name.data, name.length);
        buffer_append(&names->text, "", 1);
        *slot = names_count(names);
    }
    return *slot - 1;
}

uint32_t names_find(const struct names *names, struct slice name)
{
    return names->slot_count ? *slot_for(names, name, hash_of(name)) - 1 : NAME_NONE;
}

void names_clear(struct names *names)
{
    if (names->entries.count)
        memset(names->slots, 0, names->slot_count * sizeof *names->slots);
    names->entries.count = names->text.length = 0;
}

void names_free(struct names *names)
{
    free(names->entries.items);
    free(names->slots);
    buffer_free(&names->text);
    *names = (struct names){0};
}
