/* outline.h - the few masks of a whole, valid event that members.h needs to find its fields.
 * grammar.h has a worked example. It is compiled for each instruction set; see primitives.h. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_OUTLINE_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_OUTLINE_H

#include "formats/chrome/scan/grammar.h"
#include "formats/chrome/scan/masks.h"
#include "formats/chrome/scan/primitives.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { OUTLINE_MOST_BLOCKS = 1024 };

/* Each array has a mask for each block. It takes 32 KiB, of which only the event's blocks are touched. */
struct outline {
    const char *text; /* the event's opening brace */
    size_t blocks;
    bool may_have_escapes;
    uint64_t event_colons[OUTLINE_MOST_BLOCKS];   /* after the keys of the event itself */
    uint64_t inner_colons[OUTLINE_MOST_BLOCKS];   /* after those of the objects directly inside it */
    uint64_t stops[OUTLINE_MOST_BLOCKS];          /* quotes, and whatever ends a number or a word */
    uint64_t outside_arrays[OUTLINE_MOST_BLOCKS]; /* an outermost ] counts as outside */
};

/* Keeps the masks of the event's block with that `index`. */
SCAN_INLINE void outline_note_block(struct outline *outline, size_t index, const struct checked_block *block)
{
    const struct tokens *tokens = &block->tokens;
    uint64_t colons = tokens->colons & block->nesting.in_event;
    /* In the event the depth is 1, 2 or 3, so one clear bit tells that it is 1, or that it is 2. */
    outline->event_colons[index] = colons & ~block->nesting.braces.twos;
    outline->inner_colons[index] = colons & ~block->nesting.braces.ones;
    outline->stops[index] = tokens->quotes | ~(tokens->strings | tokens->scalars);
    outline->outside_arrays[index] = ~block->nesting.in_arrays;
}

/* Checks the event whose opening brace is at `text`, fills `outline`, and returns the event's length in
 * bytes. Returns 0 if the grammar declines it, or if it has too many blocks. */
SCAN_INLINE size_t outline_event(const char *text, struct outline *outline)
{
    struct grammar_carries carries = {0};
    uint64_t backslashes = 0;
    for (size_t index = 0; index < OUTLINE_MOST_BLOCKS; index++) {
        struct checked_block block = grammar_check_block(text + index * BLOCK_BYTES, &carries);
        if (block.declined)
            return 0;
        outline_note_block(outline, index, &block);
        backslashes |= block.tokens.backslashes;
        if (block.nesting.ends) {
            outline->text = text;
            outline->blocks = index + 1;
            outline->may_have_escapes = backslashes != 0;
            return index * BLOCK_BYTES + mask_first(block.nesting.ends) + 1;
        }
    }
    return 0;
}

/* The offset of the first byte at or after `from` that is in `masks`, one of an outline's arrays.
 * The caller must know that the event has such a byte. */
SCAN_INLINE size_t outline_next(const uint64_t *masks, size_t from)
{
    uint64_t rest = masks[from / BLOCK_BYTES] >> from % BLOCK_BYTES;
    if (rest)
        return from + mask_first(rest);
    size_t index = from / BLOCK_BYTES + 1;
    while (!masks[index])
        index++;
    return index * BLOCK_BYTES + mask_first(masks[index]);
}

#endif
