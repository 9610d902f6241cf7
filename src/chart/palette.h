/* palette.h - the colours of all figures, as 0xRRGGBB. Arithmetic only: it needs no drawing library. */
#ifndef TRACEPEAK_CHART_PALETTE_H
#define TRACEPEAK_CHART_PALETTE_H

#include <stddef.h>
#include <stdint.h>

enum {
    COLOUR_PAPER = 0xffffff,
    COLOUR_INK = 0x1f2328,
    COLOUR_MUTED = 0x59636e, /* text of second rank */
    COLOUR_FRAME = 0x8c959f, /* the axes */
    COLOUR_GRID = 0xe4e7eb,
    COLOUR_NEUTRAL = 0xb8bec6, /* what has no owner */
    COLOUR_ALARM = 0xb3001b,
    COLOUR_BAND = 0xc5d9ea, /* the area between the lowest and the highest of many runs */
};

/* The number of full-strength colours. */
enum { PALETTE_SIZE = 8 };

/* The colour of the `index`-th thing that a figure tells apart; colour-blind readers can too.
 * After PALETTE_SIZE come the same colours in a lighter shade, and then the sequence starts again. */
uint32_t palette_colour(size_t index);

/* Mixes the colour with white: an `amount` of 0 leaves it as it is, and 1 gives white. */
uint32_t palette_tint(uint32_t colour, double amount);

/* The colour of one of `layer_count` stacked areas. The first (memory from before the trace) and the last
 * (all the rest) are grey. The others have the colour of `owner_number`, which the caller keeps the same for
 * an owner in every panel. */
uint32_t palette_layer_colour(size_t layer, size_t layer_count, size_t owner_number);

/* The pale background of the `index`-th name among the marked spans. The shades repeat. */
uint32_t palette_mark_shade(size_t index);

#endif
