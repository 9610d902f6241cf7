/* keys.h - the scanner's second stage: from the bit masks of a valid event to its fields. */
#ifndef TRACEPEAK_READ_CHROME_SCAN_KEYS_H
#define TRACEPEAK_READ_CHROME_SCAN_KEYS_H

#include "base/text.h"
#include "read/chrome/fields.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tracepeak needs a little-endian processor"
#endif

#ifndef SCAN_TARGET
#define SCAN_TARGET
#endif
#define SCAN_INLINE static inline __attribute__((always_inline)) SCAN_TARGET

enum { BLOCK_BYTES = 64, MOST_BLOCKS = 1024, KEY_SLOTS = 32 };

/* What the first stage found; bit i of word b stands for byte 64 b + i. */
struct outline {
    size_t blocks;
    bool escapes;
    uint64_t event_colons[MOST_BLOCKS];
    uint64_t inner_colons[MOST_BLOCKS]; /* of the objects directly inside the event */
    uint64_t stops[MOST_BLOCKS];        /* quotes, and whatever ends a number or a word */
    uint64_t outside_arrays[MOST_BLOCKS];
};

/* A key is recognised backwards from its colon, by the eight bytes that end with its closing quote. */
struct key_slot {
    uint64_t tail, mask;
    enum field field;
    uint32_t length;
};

struct key_table {
    uint32_t multiplier;
    struct key_slot slots[KEY_SLOTS];
};

extern struct key_table scan_event_keys, scan_args_keys;

SCAN_INLINE uint64_t key_tail(const char *closing_quote)
{
    uint64_t tail;
    memcpy(&tail, closing_quote - 7, sizeof tail);
    return tail;
}

SCAN_INLINE size_t key_hash(const struct key_table *table, uint64_t tail)
{
    return (uint32_t)(tail >> 32) * table->multiplier >> 27;
}

SCAN_INLINE enum field field_before(const char *colon, bool in_args)
{
    const struct key_table *table = in_args ? &scan_args_keys : &scan_event_keys;
    const char *quote = colon - 1;
    while (__builtin_expect(*quote != '"', 0))
        quote--;
    uint64_t tail = key_tail(quote);
    const struct key_slot *slot = &table->slots[key_hash(table, tail)];
    enum field field = (tail & slot->mask) == slot->tail ? slot->field : FIELD_NONE;
    if (in_args && field != FIELD_NONE && slot->length > 6) {
        const char *start = quote - slot->length;
        if (start[-1] != '"' || memcmp(start, field_keys[field], 8) != 0)
            return FIELD_NONE;
    }
    return field;
}

/* The caller knows that a set bit follows. */
SCAN_INLINE size_t next_bit(const uint64_t *words, size_t from)
{
    uint64_t rest = words[from / BLOCK_BYTES] >> from % BLOCK_BYTES;
    if (rest)
        return from + (size_t)__builtin_ctzll(rest);
    size_t block = from / BLOCK_BYTES + 1;
    while (!words[block])
        block++;
    return block * BLOCK_BYTES + (size_t)__builtin_ctzll(words[block]);
}

/* False for a value that only yajl can give. */
SCAN_INLINE bool take_value(const char *text, const struct outline *outline, size_t colon,
                            struct slice *value)
{
    size_t start = colon + 1, end;
    while ((unsigned char)text[start] <= ' ')
        start++;
    if ((text[start] | 0x20) != '{') {
        end = next_bit(outline->stops, start + 1);
        start += text[start] == '"';
    } else if (text[start] == '[') {
        end = next_bit(outline->outside_arrays, start) + 1;
    } else {
        return false;
    }
    *value = (struct slice){text + start, end - start};
    return !outline->escapes || !memchr(value->data, '\\', value->length);
}

SCAN_INLINE bool take_values(const char *text, const struct outline *outline, const uint32_t *colons,
                             uint32_t chosen, struct fields *fields)
{
    fields->present |= chosen;
    for (; chosen; chosen &= chosen - 1) {
        int field = __builtin_ctz(chosen);
        if (!take_value(text, outline, colons[field], &fields->value[field]))
            return false;
    }
    return true;
}

/* Notes the colon of each known key among `mask`, and returns the set of their fields. */
SCAN_INLINE uint32_t find_keys(const char *text, size_t block, uint64_t mask, bool in_args, uint32_t *colons,
                               uint32_t *repeated, uint32_t found)
{
    for (; mask; mask &= mask - 1) {
        size_t colon = block * BLOCK_BYTES + (size_t)__builtin_ctzll(mask);
        enum field field = field_before(text + colon, in_args);
        colons[field] = (uint32_t)colon;
        *repeated |= found & FIELD_BIT(field);
        found |= FIELD_BIT(field);
    }
    return found;
}

/* The inner colons between that of "args" and the event's next own colon. */
SCAN_INLINE uint32_t find_args(const char *text, const struct outline *outline, uint32_t *colons,
                               uint32_t *repeated)
{
    uint32_t found = 0;
    uint64_t after = ~UINT64_C(1) << colons[FIELD_ARGS] % BLOCK_BYTES, next_key = 0;
    for (size_t block = colons[FIELD_ARGS] / BLOCK_BYTES; block < outline->blocks && !next_key; block++) {
        next_key = outline->event_colons[block] & after;
        uint64_t inside = after & (next_key - 1) & ~next_key;
        found = find_keys(text, block, outline->inner_colons[block] & inside, true, colons, repeated, found);
        after = UINT64_MAX;
    }
    return found;
}

SCAN_INLINE bool scan_fields(const char *text, const struct outline *outline, uint32_t wanted,
                             struct fields *fields)
{
    const uint32_t always = FIELD_BIT(FIELD_NAME) | FIELD_BIT(FIELD_TS);
    uint32_t colons[FIELD_NONE + 1], found = 0, repeated = 0;
    for (size_t block = 0; block < outline->blocks; block++)
        found = find_keys(text, block, outline->event_colons[block], false, colons, &repeated, found);
    fields->present = 0;
    if (!take_values(text, outline, colons, found & always, fields))
        return false;
    if (fields_name_memory(fields))
        wanted |= FIELDS_OF_ARGS & ~FIELD_BIT(FIELD_ADDRESS);
    else
        wanted &= ~FIELD_BIT(FIELD_ADDRESS);
    if ((wanted & FIELDS_OF_ARGS) && (found & FIELD_BIT(FIELD_ARGS)))
        found |= find_args(text, outline, colons, &repeated);
    return !(repeated & ~FIELD_BIT(FIELD_NONE)) &&
           take_values(text, outline, colons, found & wanted & ~always, fields);
}

#endif
