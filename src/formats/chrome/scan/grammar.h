/* grammar.h - JSON's whole grammar, checked on the masks of one block after another, with no branch for a
 * token. It is compiled for each instruction set; see primitives.h.
 *
 * Each rule gives the mask of the bytes that break it, so a block is valid if all the masks are empty.
 * A few rules decline valid JSON that is rare in traces, since that keeps the others simple.
 *
 * A worked example, which tests/unit/formats/chrome/scan/test_grammar.c holds against the code. The text is
 * an event and the start of the next.
 *
 * 1. Tokens (tokens.h). The prefix XOR of the quotes finds the strings, which hide the brace in "}".
 *
 *     text             {"ts": 10 , "args":{"a":[1,"}"]}}, {"x"
 *     quotes           .1..1.......1....1..1.1....1.1......1.1
 *     prefix_xor       .111........11111...11.....11.......11.
 *     strings          .1111.......111111..111....111......111  those two together
 *     spaces           ......1..1.1......................1....
 *     scalars          .......11................1.............  what is left but punctuation
 *
 * 2. Nesting. The open braces are counted in binary, and the event ends where the count returns to 0.
 *
 *     text             {"ts": 10 , "args":{"a":[1,"}"]}}, {"x"
 *     braces.ones      1111111111111111111............1...1111
 *     braces.twos      ...................111111111111........
 *     in_arrays        ........................111111.........
 *     in_event         111111111111111111111111111111111......  faults after it do not count
 *
 * 3. Order. From the end of each value, each separator and each place before a key, mask_skip finds the
 *    token that comes next. The rules then compare rows.
 *
 *     text             {"ts": 10 , "args":{"a":[1,"}"]}}, {"x"
 *     after_value      .....1..1.1.......1....1..1...1111.....  the 0 of 10 does no harm
 *     value_starts     11.....1....1......11...11.1.......11..  none is after a value
 *     separators       .....1....1.......1....1..1......1.....  each is after a value
 *     after_separator  .......1....1......1....1..1.......1...
 *     closers          ..............................111......  none is after a separator
 *     in_keys          .1111......1111111..111...........1.111
 *     after_key        .....1............1....1...........1...
 *     colons           .....1............1....1...............  in the event, the same as after_key
 *
 *    Without the first comma, two of those rows meet, and the event is declined:
 *
 *     text             {"ts": 10   "args":{"a":[1,"}"]}}, {"x"
 *     after_value      .....1..1...1.....1....1..1...1111.....
 *     value_starts     11.....1....1......11...11.1.......11..
 *     missing_comma    ............1..........................
 *
 * 4. The outline (outline.h) is what members.h needs: a key ends before its colon, and a value at a stop.
 *
 *     text             {"ts": 10 , "args":{"a":[1,"}"]}}, {"x"
 *     event_colons     .....1............1....................  at depth 1
 *     inner_colons     .......................1...............  at depth 2
 *     stops            11..111..1111....1111.111.11.11111111.1
 */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_GRAMMAR_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_GRAMMAR_H

#include "base/text_match.h"
#include "formats/chrome/scan/masks.h"
#include "formats/chrome/scan/primitives.h"
#include "formats/chrome/scan/tokens.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* What one block hands to the next. Zeroed before the first. */
struct grammar_carries {
    struct token_carries tokens;
    struct depth braces;
    struct depth brackets;
    /* Each is the carry of the mask_after or mask_skip that starts from such bytes: */
    uint64_t scalar;
    uint64_t digit;
    uint64_t point;
    uint64_t minus_or_point;
    uint64_t first_zero;
    uint64_t value_end;
    uint64_t separator;
    uint64_t before_key;
};

/* Where each byte lies in the event. */
struct nesting {
    struct depth braces;
    uint64_t in_arrays;    /* from a [ up to the byte before its ] */
    uint64_t ends;         /* closing braces that leave none open: the first is the end of the event */
    uint64_t in_event;     /* up to that brace, and with it */
    uint64_t out_of_range; /* too deep for a struct depth, or a closing bracket too many */
};

/* What comes before each token, white space aside. */
struct order {
    uint64_t value_starts;    /* here a key counts as a value */
    uint64_t after_value;     /* also has the later bytes of a scalar, to which no rule of order applies */
    uint64_t after_separator; /* after a colon or a comma */
    uint64_t in_keys;         /* with the white space around them */
    uint64_t after_key;       /* or where the key is missing, what stands in its place */
};

struct checked_block {
    struct tokens tokens; /* its scalars end with the event */
    struct nesting nesting;
    struct order order;
    uint64_t declined; /* 0 if the block's part of the event is valid, and none of it is left to yajl */
};

/* Step 2 of the example. */
SCAN_INLINE struct nesting find_nesting(const struct tokens *tokens, struct grammar_carries *carries)
{
    /* Braces and brackets can be counted apart, because a rule below keeps braces out of arrays. */
    uint64_t bad_braces = mask_count_depth(tokens->open_braces, tokens->close_braces, &carries->braces);
    uint64_t bad_brackets =
        mask_count_depth(tokens->open_brackets, tokens->close_brackets, &carries->brackets);
    uint64_t ends = tokens->close_braces & ~mask_is_nested(carries->braces);
    return (struct nesting){
        .braces = carries->braces,
        .in_arrays = mask_is_nested(carries->brackets),
        .ends = ends,
        .in_event = mask_through_first(ends),
        .out_of_range = bad_braces | bad_brackets,
    };
}

/* Whether `word` stands at `text`, and something that can follow a value comes after it. */
SCAN_INLINE bool is_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    if (memcmp(text, word, length) != 0)
        return false;
    char next = text[length];
    return next == ',' || next == '}' || next == ']' || text_is_space(next);
}

/* Of the scalars that start at `starts`, those from the first on that is not true, false or null. */
SCAN_INLINE uint64_t check_words(const char *text, uint64_t starts)
{
    for (uint64_t rest = starts; rest; rest = mask_rest(rest)) {
        const char *scalar = text + mask_first(rest);
        if (!is_word(scalar, "false") && !is_word(scalar, "true") && !is_word(scalar, "null"))
            return rest;
    }
    return 0;
}

/* The rules within a number or a word. `starts` has the first byte of each. */
SCAN_INLINE uint64_t check_scalars(const char *text, struct block block, uint64_t scalars, uint64_t starts,
                                   struct grammar_carries *carries)
{
    uint64_t digits = block_between(block, '0', '9') & scalars;
    uint64_t minuses = block_equal(block, '-') & scalars;
    uint64_t points = block_equal(block, '.') & scalars;
    uint64_t letters = scalars & ~(digits | minuses | points); /* and any other byte */

    uint64_t after_digit = mask_after(digits, &carries->digit);
    uint64_t after_minus_or_point = mask_after(minuses | points, &carries->minus_or_point);
    struct skip fractions = mask_skip(points, digits, &carries->point);
    uint64_t first_zeros = block_equal(block, '0') & digits & ~after_digit & ~fractions.passed;
    uint64_t after_first_zero = mask_after(first_zeros, &carries->first_zero);

    uint64_t missing_digit = after_minus_or_point & ~digits;     /* -x  1. */
    uint64_t inner_minus = minuses & ~starts;                    /* 1-2 */
    uint64_t bare_point = points & ~after_digit;                 /* .5 */
    uint64_t second_point = points & fractions.reached;          /* 1.2.3 */
    uint64_t letter_in_number = letters & after_digit;           /* 0x1f  1e5, though valid */
    uint64_t leading_zero = after_first_zero & digits;           /* 007 */
    uint64_t unknown_word = check_words(text, letters & starts); /* N/A */
    return missing_digit | inner_minus | bare_point | second_point | letter_in_number | leading_zero |
           unknown_word;
}

/* Step 3 of the example. */
SCAN_INLINE struct order find_order(const struct tokens *tokens, uint64_t scalar_starts, uint64_t in_arrays,
                                    struct grammar_carries *carries)
{
    uint64_t closing_quotes = tokens->quotes ^ tokens->opening_quotes;
    /* Any byte of a scalar may be its last, and the others do no harm. */
    uint64_t value_ends = closing_quotes | tokens->scalars | tokens->close_braces | tokens->close_brackets;
    uint64_t separators = tokens->colons | tokens->commas;
    uint64_t before_keys = tokens->open_braces | (tokens->commas & ~in_arrays);

    struct skip values = mask_skip(value_ends, tokens->spaces, &carries->value_end);
    struct skip separated = mask_skip(separators, tokens->spaces, &carries->separator);
    struct skip keys = mask_skip(before_keys, tokens->spaces | tokens->strings, &carries->before_key);
    return (struct order){
        .value_starts = tokens->opening_quotes | scalar_starts | tokens->open_braces | tokens->open_brackets,
        .after_value = values.reached,
        .after_separator = separated.reached,
        .in_keys = keys.passed,
        .after_key = keys.reached,
    };
}

/* The rules between one token and the next. */
SCAN_INLINE uint64_t check_order(const struct tokens *tokens, const struct order *order, uint64_t in_arrays)
{
    uint64_t separators = tokens->colons | tokens->commas;
    uint64_t closers = tokens->close_braces | tokens->close_brackets;
    uint64_t braces = tokens->open_braces | tokens->close_braces;
    uint64_t empty_objects = tokens->close_braces & ~order->after_value;

    uint64_t missing_comma = order->value_starts & order->after_value;            /* [1 2] */
    uint64_t stray_separator = separators & ~order->after_value;                  /* [1,,2]  {:1} */
    uint64_t missing_value = closers & order->after_separator;                    /* {"a":1,}  {"a":} */
    uint64_t missing_colon = order->after_key & ~tokens->colons & ~empty_objects; /* {"a"}  {1:2} */
    uint64_t stray_colon = tokens->colons & ~order->after_key;                    /* {"a":1:2}  ["a":1] */
    uint64_t brace_in_array = braces & in_arrays; /* [1}  [{}], though valid */
    /* Valid, but a known key could hide behind it: {"t\u0073":1} */
    uint64_t escape_in_key = tokens->backslashes & order->in_keys;
    return missing_comma | stray_separator | missing_value | missing_colon | stray_colon | brace_in_array |
           escape_in_key;
}

/* Checks the event's next block, which starts at `text`. The first starts at the event's opening brace.
 * Where the text ends inside the event, the NULs after it are declined. */
SCAN_INLINE struct checked_block grammar_check_block(const char *text, struct grammar_carries *carries)
{
    struct block block = block_load(text);
    struct tokens tokens = tokens_find(text, block, &carries->tokens);
    struct nesting nesting = find_nesting(&tokens, carries);

    /* Words are checked one by one, so those of later events are best left out. */
    tokens.scalars &= nesting.in_event;
    uint64_t scalar_starts = tokens.scalars & ~mask_after(tokens.scalars, &carries->scalar);
    uint64_t bad_scalars = check_scalars(text, block, tokens.scalars, scalar_starts, carries);

    struct order order = find_order(&tokens, scalar_starts, nesting.in_arrays, carries);
    uint64_t bad_order = check_order(&tokens, &order, nesting.in_arrays);

    uint64_t bad = tokens.bad_strings | nesting.out_of_range | bad_scalars | bad_order;
    return (struct checked_block){
        .tokens = tokens,
        .nesting = nesting,
        .order = order,
        .declined = bad & nesting.in_event,
    };
}

#endif
