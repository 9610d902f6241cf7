/* kernel.h - the scanner's first stage: JSON's grammar, checked on bit masks of 64 bytes.
 * Each instruction set includes this after it defines these primitives:
 *
 *   struct block, block_load(text)
 *   block_equal(block, c)      the bytes equal to c
 *   block_between(block, a, b) the bytes from a to b, both ASCII
 *   block_spaces(block)        JSON's white space
 *   prefix_xor(mask)           bit i is the parity of bits 0 to i
 *
 * The main device is addition: adding a token's bit to a run of ones carries past the run, and so finds
 * the next token after any amount of white space. */
#ifndef TRACEPEAK_READ_CHROME_SCAN_KERNEL_H
#define TRACEPEAK_READ_CHROME_SCAN_KERNEL_H

#include "read/chrome/scan/keys.h"

/* A counter from 0 to 3 for every byte, as two masks. */
struct depth {
    uint64_t low, high;
};

/* What one block hands to the next. */
struct carries {
    uint64_t string, escape, digit, sign, scalar, zero, fraction, value, separator, key;
    struct depth braces, brackets;
};

struct tokens {
    uint64_t quotes, strings, opening_quotes, backslashes, spaces, scalars;
    uint64_t open_braces, close_braces, open_brackets, close_brackets, colons, commas;
};

SCAN_INLINE uint64_t spread_top(uint64_t mask)
{
    return 0 - (mask >> 63);
}

/* The bytes that come right after those of `mask`. */
SCAN_INLINE uint64_t behind(uint64_t mask, uint64_t *carry)
{
    uint64_t moved = mask << 1 | *carry;
    *carry = mask >> 63;
    return moved;
}

/* From each of `starts`, clears the run of `through` that follows and sets the bit after it. */
SCAN_INLINE uint64_t ripple(uint64_t starts, uint64_t through, uint64_t *carry)
{
    uint64_t sum = through + (starts << 1 | *carry);
    *carry = (starts | (through & ~sum)) >> 63;
    return sum;
}

/* Moves `depth` on to this block, and returns the bytes at which it leaves the range 0 to 3. */
SCAN_INLINE uint64_t nest(uint64_t opens, uint64_t closes, struct depth *depth)
{
    depth->low = prefix_xor(opens | closes) ^ spread_top(depth->low);
    uint64_t flips = (opens & ~depth->low) | (closes & depth->low);
    depth->high = prefix_xor(flips) ^ spread_top(depth->high);
    return flips & (opens ^ depth->high);
}

static inline bool is_escape(const char *after)
{
    if (*after == 'u')
        return strspn(after + 1, "0123456789abcdefABCDEF") >= 4;
    return *after && strchr("\"\\/bfnrt", *after);
}

/* Returns the bytes that a backslash escapes. */
static inline uint64_t find_escaped(const char *text, uint64_t backslashes, uint64_t *carry, uint64_t *bad)
{
    uint64_t escaped = *carry;
    *carry = 0;
    for (uint64_t rest = backslashes & ~escaped; rest; rest &= (rest - 1) & ~escaped) {
        uint64_t bit = rest & -rest;
        if (!is_escape(text + __builtin_ctzll(bit) + 1))
            *bad |= bit;
        escaped |= bit << 1;
        *carry = bit >> 63;
    }
    return escaped;
}

/* Of the bytes in strings that are not printable ASCII, those that are not valid UTF-8 either. */
static inline uint64_t check_unprintable(const char *text, uint64_t mask)
{
    for (; mask; mask &= mask - 1) {
        const char *at = text + __builtin_ctzll(mask), *lead = at;
        uint32_t character;
        while (at - lead < 3 && (*lead & 0xc0) == 0x80)
            lead--;
        if ((ptrdiff_t)text_decode((struct slice){lead, 4}, &character) <= at - lead || character < 0x80)
            break;
    }
    return mask & -mask;
}

/* Of the scalars that start at `mask`, the first that is not true, false or null. */
SCAN_INLINE uint64_t check_words(const char *text, uint64_t mask)
{
    for (; mask; mask &= mask - 1) {
        const char *word = text + __builtin_ctzll(mask);
        size_t length = memcmp(word, "false", 5) == 0 ? 5 : 4;
        char next = word[length];
        if ((length == 4 && memcmp(word, "true", 4) != 0 && memcmp(word, "null", 4) != 0) ||
            !(next == ',' || next == '}' || next == ']' || text_is_space(next)))
            break;
    }
    return mask & -mask;
}

/* The functions below return the bytes that are wrong, or that are left to yajl. */

SCAN_INLINE uint64_t find_tokens(const char *text, struct block block, struct carries *carries,
                                 struct tokens *t)
{
    uint64_t bad = 0;
    t->quotes = block_equal(block, '"');
    t->backslashes = block_equal(block, '\\');
    if (__builtin_expect((t->backslashes | carries->escape) != 0, 0)) {
        uint64_t escape = carries->escape, wrong = 0;
        t->quotes &= ~find_escaped(text, t->backslashes, &escape, &wrong);
        carries->escape = escape;
        bad = wrong;
    }
    uint64_t inside = prefix_xor(t->quotes) ^ carries->string;
    carries->string = spread_top(inside);
    t->strings = inside | t->quotes;
    t->opening_quotes = inside & t->quotes;
    uint64_t unprintable = inside & ~block_between(block, ' ', 0x7f);
    if (__builtin_expect(unprintable != 0, 0))
        bad |= check_unprintable(text, unprintable);

    uint64_t outside = ~t->strings;
    t->spaces = block_spaces(block) & outside;
    t->open_braces = block_equal(block, '{') & outside;
    t->close_braces = block_equal(block, '}') & outside;
    t->open_brackets = block_equal(block, '[') & outside;
    t->close_brackets = block_equal(block, ']') & outside;
    t->colons = block_equal(block, ':') & outside;
    t->commas = block_equal(block, ',') & outside;
    t->scalars = outside & ~(t->spaces | t->open_braces | t->close_braces | t->open_brackets |
                             t->close_brackets | t->colons | t->commas);
    return bad;
}

/* Numbers without exponents, and the three words. */
SCAN_INLINE uint64_t check_scalars(const char *text, struct block block, uint64_t scalars, uint64_t starts,
                                   struct carries *carries)
{
    uint64_t digits = block_between(block, '0', '9') & scalars;
    uint64_t minuses = block_equal(block, '-') & scalars, points = block_equal(block, '.') & scalars;
    uint64_t letters = scalars & ~(digits | minuses | points);
    uint64_t after_digit = behind(digits, &carries->digit);
    uint64_t fractions = ripple(points, digits, &carries->fraction);
    uint64_t first_zeros = block_equal(block, '0') & digits & fractions & ~after_digit;
    uint64_t bad = (behind(minuses | points, &carries->sign) & ~digits) | (minuses & ~starts) |
                   (points & (fractions | ~after_digit)) | (letters & after_digit) |
                   (behind(first_zeros, &carries->zero) & digits);
    return bad | check_words(text, letters & starts);
}

/* Each token against the one before it. Objects inside arrays are left to yajl. */
SCAN_INLINE uint64_t check_order(const struct tokens *t, uint64_t scalar_starts, uint64_t in_arrays,
                                 struct carries *carries)
{
    uint64_t closers = t->close_braces | t->close_brackets, separators = t->colons | t->commas;
    uint64_t value_starts = t->opening_quotes | scalar_starts | t->open_braces | t->open_brackets;
    uint64_t value_ends = (t->quotes ^ t->opening_quotes) | t->scalars | closers;
    uint64_t after_value = ripple(value_ends, t->spaces, &carries->value);
    uint64_t after_separator = ripple(separators, t->spaces, &carries->separator);
    uint64_t through_key = t->spaces | t->strings;
    uint64_t keys = ripple(t->open_braces | (t->commas & ~in_arrays), through_key, &carries->key);
    uint64_t empty_objects = t->close_braces & ~after_value;
    return (value_starts & after_value) | (separators & ~after_value) | (closers & after_separator) |
           (((keys & ~through_key) ^ t->colons) & ~empty_objects) | (t->backslashes & ~keys) |
           ((t->open_braces | t->close_braces) & in_arrays);
}

SCAN_INLINE size_t scan_event(const char *event, uint32_t wanted, struct fields *fields)
{
    struct outline outline;
    struct carries carries = {0};
    uint64_t backslashes = 0;
    for (size_t index = 0; index < MOST_BLOCKS; index++) {
        const char *text = event + index * BLOCK_BYTES;
        struct block block = block_load(text);
        struct tokens t;
        uint64_t bad = find_tokens(text, block, &carries, &t);
        bad |= nest(t.open_braces, t.close_braces, &carries.braces);
        bad |= nest(t.open_brackets, t.close_brackets, &carries.brackets);
        uint64_t ends = t.close_braces & ~(carries.braces.low | carries.braces.high),
                 live = ends ^ (ends - 1);
        uint64_t in_arrays = carries.brackets.low | carries.brackets.high;
        t.scalars &= live;
        uint64_t scalar_starts = t.scalars & ~behind(t.scalars, &carries.scalar);
        bad |= check_scalars(text, block, t.scalars, scalar_starts, &carries);
        bad |= check_order(&t, scalar_starts, in_arrays, &carries);
        if (bad & live)
            return 0;
        backslashes |= t.backslashes;
        outline.event_colons[index] = t.colons & live & ~carries.braces.high;
        outline.inner_colons[index] = t.colons & live & ~carries.braces.low;
        outline.stops[index] = t.quotes | ~(t.strings | t.scalars);
        outline.outside_arrays[index] = ~in_arrays;
        if (ends) {
            outline.blocks = index + 1;
            outline.escapes = backslashes != 0;
            size_t length = index * BLOCK_BYTES + (size_t)__builtin_ctzll(ends) + 1;
            return scan_fields(event, &outline, wanted, fields) ? length : 0;
        }
    }
    return 0;
}

#endif
