/* tokens.h - the scanner's first step in a block: which bytes are strings, punctuation, white space and
 * scalars. grammar.h has a worked example. It is compiled for each instruction set; see primitives.h. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_TOKENS_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_TOKENS_H

#include "formats/chrome/scan/masks.h"
#include "formats/chrome/scan/primitives.h"
#include "formats/chrome/scan/unusual.h"

#include <stdint.h>

/* Each is a mask. */
struct tokens {
    uint64_t backslashes;
    uint64_t quotes; /* those that are not escaped */
    uint64_t opening_quotes;
    uint64_t strings;     /* with their quotes */
    uint64_t bad_strings; /* at least the first byte that no string may hold */

    /* Only outside strings: */
    uint64_t spaces;
    uint64_t open_braces;
    uint64_t close_braces;
    uint64_t open_brackets;
    uint64_t close_brackets;
    uint64_t colons;
    uint64_t commas;
    uint64_t scalars; /* all other bytes: those of numbers and words, valid or not */
};

/* What one block hands to the next. Zeroed before the first. */
struct token_carries {
    uint64_t escape;    /* 1 if the first byte is escaped */
    uint64_t in_string; /* all ones if a string is open */
};

/* Fills the members from `backslashes` to `bad_strings`. */
SCAN_INLINE void tokens_find_strings(const char *text, struct block block, struct token_carries *carries,
                                     struct tokens *tokens)
{
    tokens->quotes = block_equal(block, '"');
    tokens->backslashes = block_equal(block, '\\');
    tokens->bad_strings = 0;
    if (SCAN_RARELY((tokens->backslashes | carries->escape) != 0)) {
        struct escapes escapes = unusual_find_escapes(text, tokens->backslashes, carries->escape);
        tokens->quotes &= ~escapes.escaped;
        tokens->bad_strings = escapes.invalid;
        carries->escape = escapes.carry;
    }

    /* The count of quotes is odd from an opening quote up to the byte before the closing one. */
    uint64_t inside = prefix_xor(tokens->quotes) ^ carries->in_string;
    carries->in_string = mask_spread_last(inside);
    tokens->strings = inside | tokens->quotes;
    tokens->opening_quotes = inside & tokens->quotes;

    uint64_t unprintable = inside & ~block_between(block, ' ', '\x7f');
    if (SCAN_RARELY(unprintable != 0))
        tokens->bad_strings |= unusual_find_bad_byte(text, unprintable);
}

/* The tokens of `block`, which was loaded from `text`. */
SCAN_INLINE struct tokens tokens_find(const char *text, struct block block, struct token_carries *carries)
{
    struct tokens tokens;
    tokens_find_strings(text, block, carries, &tokens);

    uint64_t outside = ~tokens.strings;
    tokens.spaces = block_spaces(block) & outside;
    tokens.open_braces = block_equal(block, '{') & outside;
    tokens.close_braces = block_equal(block, '}') & outside;
    tokens.open_brackets = block_equal(block, '[') & outside;
    tokens.close_brackets = block_equal(block, ']') & outside;
    tokens.colons = block_equal(block, ':') & outside;
    tokens.commas = block_equal(block, ',') & outside;

    uint64_t punctuation = tokens.open_braces | tokens.close_braces | tokens.open_brackets |
                           tokens.close_brackets | tokens.colons | tokens.commas;
    tokens.scalars = outside & ~(tokens.spaces | punctuation);
    return tokens;
}

#endif
