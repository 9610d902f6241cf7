/* memo.h - where a scanner keeps the patterns of the events that it has accepted; patterns.h says what for.
 * It is a hash table of a fixed size, about 2 MiB. When it is full it forgets everything and starts again.
 * One memo serves one thread, one scanner and one set of wanted fields. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_MEMO_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_MEMO_H

#include "formats/chrome/fields.h"

#include <stddef.h>
#include <stdint.h>

enum {
    MEMO_BUCKETS = 1 << 13,
    MEMO_HISTORY_BITS = 14,
    MEMO_HISTORY_LENGTH = 3, /* the events that a prediction rests on */
    MEMO_BYTES = 2 << 20,
    MEMO_LONGEST_EVENT = 16384, /* in bytes; its offsets must fit a struct memo_place */
    MEMO_TEXT_STEP = 32,        /* a pattern's text has room up to a multiple of this, for whole vectors */
};

/* Where a value lies in its event, in bytes. */
struct memo_place {
    uint16_t start;
    uint16_t length;
};

struct memo_pattern {
    uint32_t length;  /* of the event, and so of `text` */
    uint32_t present; /* the set of its fields */
    struct memo_place places[FIELD_COUNT];
    char text[];
};

struct memo_slot {
    uint32_t tag;    /* more bits of the hash; 0 if the slot is empty */
    uint32_t offset; /* of the pattern in `patterns` */
};

/* Two slots, so that two frequent events in one bucket do not keep evicting each other. */
struct memo_bucket {
    struct memo_slot newer;
    struct memo_slot older;
};

struct scan_memo {
    struct memo_bucket buckets[MEMO_BUCKETS];
    /* By a hash of some patterns in a row: the offset of the one that came next the last time. */
    uint32_t successors[1 << MEMO_HISTORY_BITS];
    uint64_t history;    /* the latest patterns, the newest in the lowest bits */
    uint32_t *successor; /* the entry of that history */
    size_t used;         /* bytes of `patterns` */
    _Alignas(struct memo_pattern) char patterns[MEMO_BYTES];
};

/* An empty memo, which the caller frees with free(). */
struct scan_memo *scan_memo_new(void);

/* Makes room for the pattern of an event of `length` bytes, at most MEMO_LONGEST_EVENT, and files it under
 * `hash`. Sets its length; the caller fills the rest. Earlier patterns may be lost. */
struct memo_pattern *memo_add(struct scan_memo *memo, uint64_t hash, size_t length);

/* The bucket of a hash. This and the tag take its high bits, which a multiplication has mixed best. */
static inline size_t memo_bucket_index(uint64_t hash)
{
    return (hash >> 48) % MEMO_BUCKETS;
}

/* The tag of a hash, which is never that of an empty slot. */
static inline uint32_t memo_tag(uint64_t hash)
{
    return (uint32_t)(hash >> 16) | 1;
}

/* The latest pattern that was filed under such a hash, or NULL. It is borrowed until the next memo_add, and
 * may be that of quite another event. */
static inline const struct memo_pattern *memo_find(const struct scan_memo *memo, uint64_t hash)
{
    const struct memo_bucket *bucket = &memo->buckets[memo_bucket_index(hash)];
    uint32_t tag = memo_tag(hash);
    const struct memo_slot *slot = bucket->newer.tag == tag ? &bucket->newer : &bucket->older;
    if (slot->tag != tag)
        return NULL;
    return (const struct memo_pattern *)(memo->patterns + slot->offset);
}

/* A guess at the next event's pattern, which is borrowed likewise; NULL if the memo is empty. */
static inline const struct memo_pattern *memo_predict(const struct scan_memo *memo)
{
    if (memo->used == 0)
        return NULL;
    return (const struct memo_pattern *)(memo->patterns + *memo->successor);
}

/* Notes that an event had this pattern. The next guess is fetched while the event is being decoded. */
static inline void memo_follow(struct scan_memo *memo, const struct memo_pattern *pattern)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15u;
    uint32_t offset = (uint32_t)((const char *)pattern - memo->patterns);
    *memo->successor = offset;
    /* Older ones are shifted out. */
    enum { BITS_FOR_EACH = 64 / MEMO_HISTORY_LENGTH };
    memo->history = (memo->history << BITS_FOR_EACH) ^ (offset / MEMO_TEXT_STEP);
    memo->successor = &memo->successors[memo->history * golden_ratio >> (64 - MEMO_HISTORY_BITS)];
    __builtin_prefetch(memo->patterns + *memo->successor);
}

#endif
