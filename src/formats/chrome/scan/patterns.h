/* patterns.h - lets the scanner skip events that it has in effect seen before.
 * It is compiled for each instruction set; see primitives.h.
 *
 * Most events differ from an earlier one only in their digits. Swapping one digit for another changes neither
 * JSON's grammar nor where the fields are, unless it gives a number a leading zero. So the scanner keeps a
 * pattern of each event that it has accepted: the same text, with 0 for "any digit" and 1 for "any but zero".
 *
 *     event          {"name":"mm_7","ts":4096.25,"tid":3}
 *     its pattern    {"name":"mm_0","ts":1000.00,"tid":0}
 *     fits           {"name":"mm_2","ts":5120.08,"tid":0}
 *     does not       {"name":"mm_2","ts":0120.08,"tid":0}    a leading zero
 *     does not       {"name":"mm_2","ts":51200.8,"tid":0}    valid, and gets a pattern of its own
 *
 * With the pattern go the places of the event's fields. A later event finds the pattern by a hash that
 * ignores digits, and every byte is then compared. So a hash that misleads costs time, but never a result.
 * The patterns are learnt from the file, and nothing depends on how PyTorch lays out its events. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_PATTERNS_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_PATTERNS_H

#include "base/buffer.h"
#include "base/decimal_word.h"
#include "base/order.h"
#include "formats/chrome/fields.h"
#include "formats/chrome/scan/masks.h"
#include "formats/chrome/scan/memo.h"
#include "formats/chrome/scan/primitives.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The compiler's own vectors, which need no primitives. An operator works on each lane, and a comparison
 * fills a lane with ones where it holds and with zeros where it does not. */
typedef signed char byte_vector __attribute__((vector_size(SCAN_VECTOR_BYTES)));
typedef uint64_t word_vector __attribute__((vector_size(SCAN_VECTOR_BYTES)));

_Static_assert(MEMO_TEXT_STEP % SCAN_VECTOR_BYTES == 0, "a pattern's text must have room for whole vectors");

enum { VECTOR_WORDS = SCAN_VECTOR_BYTES / sizeof(uint64_t), ANY_DIGIT = '0', ANY_DIGIT_BUT_ZERO = '1' };

/* What is known of an event before it has been checked. */
struct fingerprint {
    size_t length; /* a guess, from its braces alone; 0 if no end was found */
    uint64_t hash; /* of that many bytes, with all digits alike */
};

/* The vector at `text`, which need not be aligned. */
SCAN_INLINE byte_vector vector_load(const char *text)
{
    byte_vector loaded;
    memcpy(&loaded, text, sizeof loaded);
    return loaded;
}

/* Ones in the lanes that hold a digit. */
SCAN_INLINE byte_vector vector_digits(byte_vector text)
{
    return (text >= '0') & (text <= '9');
}

/* Ones in the first `count` lanes, for a count from -64 to 64. */
SCAN_INLINE byte_vector vector_first_lanes(ptrdiff_t count)
{
    static const char indices[MEMO_TEXT_STEP] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    return vector_load(indices) < (signed char)count;
}

/* Whether all lanes are zero. */
SCAN_INLINE bool vector_is_zero(word_vector words)
{
    uint64_t any = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < VECTOR_WORDS; i++)
        any |= words[i];
    return any == 0;
}

/* Takes more text into a hash, with its digits as zeros. It mixes by shifts, since neither AVX2 nor NEON can
 * multiply whole words. */
SCAN_INLINE word_vector hash_vector(word_vector hash, byte_vector text)
{
    word_vector mixed = hash + (hash << 5) + (hash >> 11);
    byte_vector without_digits = text & ~vector_digits(text);
    return mixed ^ (word_vector)without_digits;
}

/* Takes a whole block into a hash. */
SCAN_INLINE word_vector hash_block(word_vector hash, const char *block)
{
#pragma GCC unroll 4
    for (size_t at = 0; at < BLOCK_BYTES; at += SCAN_VECTOR_BYTES)
        hash = hash_vector(hash, vector_load(block + at));
    return hash;
}

/* Like hash_block, but only the first `used` bytes count. */
SCAN_INLINE word_vector hash_last_block(word_vector hash, const char *block, size_t used)
{
#pragma GCC unroll 4
    for (size_t at = 0; at < BLOCK_BYTES; at += SCAN_VECTOR_BYTES) {
        byte_vector in_event = vector_first_lanes((ptrdiff_t)used - (ptrdiff_t)at);
        hash = hash_vector(hash, vector_load(block + at) & in_event);
    }
    return hash;
}

/* Folds the lanes into one word. Each has a large odd factor of its own, so that their order counts. */
SCAN_INLINE uint64_t hash_fold(word_vector hash)
{
    const uint64_t first_factor = 0x9e3779b97f4a7c15u;
    const uint64_t factor_step = 0x632be59bd9b4e01au;
    uint64_t folded = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < VECTOR_WORDS; i++) {
        uint64_t mixed = hash[i] ^ hash[i] >> 29;
        folded += mixed * (first_factor + factor_step * i);
    }
    return folded;
}

/* The fingerprint of the event that starts `text`. It takes no notice of strings, so a name with a lone brace
 * makes it guess wrong. Such an event gets no pattern, and is checked in full each time. */
SCAN_INLINE struct fingerprint pattern_fingerprint(struct slice text)
{
    word_vector hash = {0};
    int depth = 0; /* the opening braces of earlier blocks, less all closing braces so far */
    size_t limit = MINIMUM(text.length, MEMO_LONGEST_EVENT);
    for (size_t at = 0; at < limit; at += BLOCK_BYTES) {
        struct block block = block_load(text.data + at);
        uint64_t opens = block_equal(block, '{');
        for (uint64_t closes = block_equal(block, '}'); closes; closes = mask_rest(closes)) {
            depth--;
            int opened_here = mask_count(opens & mask_through_first(closes));
            if (depth + opened_here <= 0) {
                size_t used = mask_first(closes) + 1;
                hash = hash_last_block(hash, text.data + at, used);
                return (struct fingerprint){.length = at + used, .hash = hash_fold(hash)};
            }
        }
        depth += mask_count(opens);
        hash = hash_block(hash, text.data + at);
    }
    return (struct fingerprint){.length = 0};
}

/* Ones in the lanes where the text does not fit the pattern. Each byte of a pattern is the least of a range:
 * that of a digit goes up to 9, and any other has only itself. The result is in words, since GCC would join
 * two vectors of bytes with a slow blend. */
SCAN_INLINE word_vector find_misfits(const char *text, const char *pattern)
{
    byte_vector actual = vector_load(text);
    byte_vector least = vector_load(pattern);
    /* The two marks for digits differ only in their lowest bit, and either has all the high bits of '9'. */
    byte_vector digits = (least | 1) == ANY_DIGIT_BUT_ZERO;
    byte_vector greatest = least | (byte_vector)((word_vector)digits & DECIMAL_EACH_BYTE(9));
    return (word_vector)(actual < least) | (word_vector)(actual > greatest);
}

/* Whether `text` starts with an event that fits the pattern. It reads the pattern's length, and up to a
 * vector more. */
SCAN_INLINE bool pattern_fits(const struct memo_pattern *pattern, const char *text)
{
    /* Nearly all that get here do fit, so it does not pay to stop at the first misfit. */
    word_vector misfits = {0};
    size_t at = 0;
    for (; at + SCAN_VECTOR_BYTES < pattern->length; at += SCAN_VECTOR_BYTES)
        misfits |= find_misfits(text + at, pattern->text + at);
    byte_vector in_event = vector_first_lanes((ptrdiff_t)(pattern->length - at));
    misfits |= find_misfits(text + at, pattern->text + at) & (word_vector)in_event;
    return vector_is_zero(misfits);
}

/* Sets `fields` to those of the event at `text`, which fits the pattern. They borrow from the text. */
SCAN_INLINE void pattern_give_fields(const struct memo_pattern *pattern, const char *text,
                                     struct fields *fields)
{
    fields->present = pattern->present;
    for (uint32_t rest = pattern->present; rest; rest = field_set_rest(rest)) {
        enum field field = field_set_first(rest);
        const struct memo_place *place = &pattern->places[field];
        fields->value[field] = (struct slice){.data = text + place->start, .length = place->length};
    }
}

/* One vector of the pattern for `text`. It reads one byte more on either side. */
SCAN_INLINE byte_vector generalise(const char *text)
{
    byte_vector before = vector_load(text - 1);
    byte_vector actual = vector_load(text);
    byte_vector after = vector_load(text + 1);
    byte_vector digits = vector_digits(actual);
    /* The first of several digits, except in a fraction. One that is 0 already must lie in a string. */
    byte_vector leading = ~vector_digits(before) & (before != '.') & vector_digits(after) & (actual != '0');
    byte_vector marks = ANY_DIGIT + (leading & (ANY_DIGIT_BUT_ZERO - ANY_DIGIT));
    return (actual & ~digits) | (marks & digits);
}

/* Fills a pattern from memo_add. The scanner has accepted the event at `text`, and `fields` point into it. */
SCAN_INLINE void pattern_fill(struct memo_pattern *pattern, const char *text, const struct fields *fields)
{
    pattern->present = fields->present;
    for (uint32_t rest = fields->present; rest; rest = field_set_rest(rest)) {
        enum field field = field_set_first(rest);
        struct slice value = fields->value[field];
        pattern->places[field] = (struct memo_place){
            .start = (uint16_t)(value.data - text),
            .length = (uint16_t)value.length,
        };
    }
    size_t length = pattern->length;
    for (size_t at = 0; at < length; at += SCAN_VECTOR_BYTES) {
        byte_vector general = generalise(text + at);
        memcpy(pattern->text + at, &general, sizeof general);
    }
}

#endif
