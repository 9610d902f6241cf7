/* memo.h - lets the scanner skip events that it has in effect seen before.
 * Most events differ from an earlier one only in their digits. Swapping one digit for another changes
 * neither JSON's grammar nor where the fields are, unless it gives a number a leading zero. So the scanner
 * keeps a pattern of each event that it accepted, finds it again by a hash that ignores digits, and compares
 * every byte with it. A hash that misleads costs time, never a result.
 *
 * Each instruction set includes this last, having defined VECTOR_BYTES. */
#ifndef TRACEPEAK_READ_CHROME_SCAN_MEMO_H
#define TRACEPEAK_READ_CHROME_SCAN_MEMO_H

#include "base/alloc.h"
#include "read/chrome/scan/kernel.h"
#include "read/chrome/scan/scan.h"

typedef signed char bytes __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES)));

/* In `text`, '0' stands for any digit and '1' for any but zero. */
struct pattern {
    uint32_t length, present;
    uint16_t places[FIELD_NONE][2]; /* start and length of each field present, in order */
    char text[];
};

enum { LONGEST_PATTERN = 16384 };

SCAN_INLINE bytes bytes_load(const char *text)
{
    bytes loaded;
    memcpy(&loaded, text, sizeof loaded);
    return loaded;
}

SCAN_INLINE bytes digits_of(bytes text)
{
    return (text >= '0') & (text <= '9');
}

/* The `count` lowest bytes, for a count from -64 to 64. */
SCAN_INLINE bytes first_bytes(ptrdiff_t count)
{
    static const signed char ramp[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                         16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    return bytes_load((const char *)ramp) < (signed char)count;
}

SCAN_INLINE words stir(words hash, bytes text)
{
    return (hash + (hash << 5) + (hash >> 11)) ^ (words)(text & ~digits_of(text));
}

SCAN_INLINE uint64_t finish_hash(words hash, const char *last_block, size_t used)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_BYTES; i += VECTOR_BYTES)
        hash = stir(hash, bytes_load(last_block + i) & first_bytes((ptrdiff_t)used - (ptrdiff_t)i));
    uint64_t folded = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < VECTOR_BYTES / 8; i++)
        folded += (hash[i] ^ hash[i] >> 29) * (0x9e3779b97f4a7c15u + 0x632be59bd9b4e01au * i);
    return folded;
}

/* Guesses the event's length from its braces alone, and hashes that much. 0 if it finds no end. */
SCAN_INLINE size_t fingerprint(struct slice text, uint64_t *result)
{
    words hash = {0};
    int depth = 0;
    for (size_t at = 0; at < MINIMUM(text.length, LONGEST_PATTERN); at += BLOCK_BYTES) {
        struct block block = block_load(text.data + at);
        uint64_t opens = block_equal(block, '{');
        for (uint64_t closes = block_equal(block, '}'); closes; closes &= closes - 1) {
            if (--depth + __builtin_popcountll(opens & (closes ^ (closes - 1))) <= 0) {
                size_t used = (size_t)__builtin_ctzll(closes) + 1;
                *result = finish_hash(hash, text.data + at, used);
                return at + used;
            }
        }
        depth += __builtin_popcountll(opens);
#pragma GCC unroll 4
        for (size_t i = 0; i < BLOCK_BYTES; i += VECTOR_BYTES)
            hash = stir(hash, bytes_load(text.data + at + i));
    }
    return 0;
}

SCAN_INLINE bytes mismatches(const char *text, const char *pattern)
{
    bytes actual = bytes_load(text), least = bytes_load(pattern);
    bytes open = (least | 1) == '1', greatest = (least & ~open) | (open & '9');
    return (actual < least) | (actual > greatest);
}

SCAN_INLINE bool fits(const char *text, const struct pattern *pattern)
{
    size_t at = 0;
    bytes wrong = {0};
    for (; at + VECTOR_BYTES < pattern->length; at += VECTOR_BYTES)
        wrong |= mismatches(text + at, pattern->text + at);
    wrong |= mismatches(text + at, pattern->text + at) & first_bytes((ptrdiff_t)(pattern->length - at));
    uint64_t any = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < VECTOR_BYTES / 8; i++)
        any |= ((words)wrong)[i];
    return !any;
}

/* Returns where the pattern is in the memo. */
SCAN_INLINE uint32_t remember(struct scan_memo *memo, const char *text, size_t length,
                              const struct fields *fields)
{
    size_t size = sizeof(struct pattern) + (length + VECTOR_BYTES - 1) / VECTOR_BYTES * VECTOR_BYTES;
    if (memo->used + size > sizeof memo->patterns) {
        memset(memo->slots, 0, sizeof memo->slots);
        memo->used = 0;
    }
    struct pattern *pattern = (struct pattern *)((char *)memo->patterns + memo->used);
    pattern->length = (uint32_t)length;
    pattern->present = fields->present;
    size_t count = 0;
    for (uint32_t rest = fields->present; rest; rest &= rest - 1, count++) {
        struct slice value = fields->value[__builtin_ctz(rest)];
        pattern->places[count][0] = (uint16_t)(value.data - text);
        pattern->places[count][1] = (uint16_t)value.length;
    }
    for (size_t at = 0; at < length; at += VECTOR_BYTES) {
        bytes actual = bytes_load(text + at), before = bytes_load(text + at - 1), digits = digits_of(actual);
        bytes leads =
            ~digits_of(before) & (before != '.') & digits_of(bytes_load(text + at + 1)) & (actual != '0');
        bytes general = (actual & ~digits) | (digits & ('0' + (leads & 1)));
        memcpy(pattern->text + at, &general, sizeof general);
    }
    memo->used += size;
    return (uint32_t)(memo->used - size);
}

static __attribute__((noinline)) SCAN_TARGET size_t scan_anew(const char *text, uint32_t wanted,
                                                              struct fields *fields)
{
    return scan_event(text, wanted, fields);
}

SCAN_INLINE size_t scan_remembering(struct slice text, uint32_t wanted, struct fields *fields,
                                    struct scan_memo *memo)
{
    uint64_t hash = 0;
    size_t guess = fingerprint(text, &hash);
    uint32_t tag = (uint32_t)(hash >> 16) | 1;
    /* Two slots for each hash, so that two frequent events do not keep evicting each other. */
    struct memo_slot *slots = &memo->slots[(hash >> 48) % (MEMO_SLOTS / 2) * 2],
                     *slot = &slots[slots[0].tag != tag];
    const struct pattern *pattern = (const struct pattern *)((const char *)memo->patterns + slot->offset);
    if (slot->tag == tag && pattern->length == guess && fits(text.data, pattern)) {
        size_t count = 0;
        fields->present = pattern->present;
        for (uint32_t rest = pattern->present; rest; rest &= rest - 1, count++)
            fields->value[__builtin_ctz(rest)] =
                (struct slice){text.data + pattern->places[count][0], pattern->places[count][1]};
        return guess;
    }
    size_t length = scan_anew(text.data, wanted, fields);
    if (length && length == guess) {
        uint32_t offset = remember(memo, text.data, length, fields);
        if (slots[0].tag != tag)
            slots[1] = slots[0];
        slots[0] = (struct memo_slot){tag, offset};
    }
    return length;
}

#endif
