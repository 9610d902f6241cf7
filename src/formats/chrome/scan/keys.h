/* keys.h - tells the scanner which field a key stands for, in a few instructions.
 *
 * The scanner comes to a key from its colon, and does not know where the key starts. So a key is recognised
 * backwards from its closing quote. Its last bytes choose a bucket, and each known key in that bucket is
 * compared in full, both quotes included. Keys that end alike share a bucket, which does no harm. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_KEYS_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_KEYS_H

#include "base/buffer.h"
#include "formats/chrome/fields.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    KEYS_WORD_BYTES = sizeof(uint64_t),
    KEYS_HASHED_BYTES = 3, /* as many as the shortest key has, with its quotes */
    KEYS_BUCKET_BITS = 8,
};

struct known_key {
    uint64_t tail;      /* the word that ends with the closing quote */
    uint64_t tail_mask; /* the part of that word that lies within the quotes, or is one */
    enum field field;
    size_t quoted_length;
    const struct known_key *next; /* in the same bucket */
    char quoted[FIELD_LONGEST_KEY + sizeof "\"\""];
};

/* Empty when zeroed. It points into itself, so it must not be copied. */
struct key_table {
    const struct known_key *buckets[1 << KEYS_BUCKET_BITS];
    struct known_key keys[FIELD_COUNT];
    size_t count;
    bool any_digit; /* some key holds one */
};

/* The keys of fields.c that stand in the event itself, and those that stand in its "args". */
extern struct key_table keys_of_event;
extern struct key_table keys_of_args;

/* Fills those two tables. Call it once, before any scanner runs. */
void keys_prepare(void);

/* Adds a copy of a key such as fields.h allows. Aborts if its length is wrong, or the table is full. */
void keys_add(struct key_table *table, const char *key, enum field field);

/* Whether changing only digits of `text` might make or unmake a key of the table. It errs towards true. */
bool keys_may_hinge_on_digits(const struct key_table *table, struct slice text);

/* The word at `text`, which need not be aligned. Its last byte is the highest. */
static inline uint64_t keys_load_word(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

/* The bucket of the key whose last word, up to its closing quote, is `tail`. */
static inline size_t keys_bucket(uint64_t tail)
{
    const uint32_t golden_ratio = 0x9e3779b1u;
    uint32_t last_bytes = (uint32_t)(tail >> 8 * (KEYS_WORD_BYTES - KEYS_HASHED_BYTES));
    return last_bytes * golden_ratio >> (32 - KEYS_BUCKET_BITS);
}

/* Whether the text before `end` has those words of the key that its tail does not cover. */
static inline bool keys_head_matches(const struct known_key *key, const char *end)
{
    const char *start = end - key->quoted_length;
    for (size_t at = 0; at + KEYS_WORD_BYTES < key->quoted_length; at += KEYS_WORD_BYTES) {
        if (keys_load_word(start + at) != keys_load_word(key->quoted + at))
            return false;
    }
    return true;
}

/* The field of the key that ends at `closing_quote`, or FIELD_NONE. That key must hold no escape.
 * It may read as far back as the table's longest key reaches, and always reads a word. */
static inline __attribute__((always_inline)) enum field keys_find(const struct key_table *table,
                                                                  const char *closing_quote)
{
    const char *end = closing_quote + 1;
    uint64_t tail = keys_load_word(end - KEYS_WORD_BYTES);
    for (const struct known_key *key = table->buckets[keys_bucket(tail)]; key; key = key->next) {
        if ((tail & key->tail_mask) == key->tail && keys_head_matches(key, end))
            return key->field;
    }
    return FIELD_NONE;
}

#endif
