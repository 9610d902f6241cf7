/* palette.h - the colours of all figures, as 0xRRGGBB. Arithmetic only: it needs no drawing library. */
#ifndef TRACEPEAK_CHART_PALETTE_H
#define TRACEPEAK_CHART_PALETTE_H

#include "blocks/roles.h"

#include <stddef.h>
#include <stdint.h>

enum {
    COLOUR_PAPER = 0xffffff,
    COLOUR_INK = 0x1f2328,
    COLOUR_MUTED = 0x59636e, /* text of second rank */
    COLOUR_FRAME = 0x8c959f, /* the axes */
    COLOUR_GRID = 0xe4e7eb,
    COLOUR_NEUTRAL = 0xb8bec6, /* what has no owner */
    COLOUR_REST = 0xdfe2e6,    /* all that has no colour of its own */
    COLOUR_GAP = 0xffd9d4,     /* what is reserved but free */
    COLOUR_PENDING = 0x8a6d3b, /* what is freed, but cannot be used yet */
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

/* The colour of the `index`-th of `count` things that stand in an order, from dark blue to orange. */
uint32_t palette_ramp(size_t index, size_t count);

/* The same in every picture. What lasts is dark or cool, and temporaries are bright and warm. */
uint32_t palette_role_colour(enum role role);

/* The pale background of the `index`-th name among the marked spans. The shades repeat. */
uint32_t palette_mark_shade(size_t index);

#endif
