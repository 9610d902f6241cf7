#include "chart/palette.h"

#include "base/alloc.h"

#include <math.h>

enum { CHANNELS = 3, CHANNEL_BITS = 8, FULL_CHANNEL = 0xff };
enum { LAST_LAYER_COLOUR = 0xdfe2e6 };

static const double SECOND_ROUND_TINT = 0.5;

uint32_t palette_colour(size_t index)
{
    /* Okabe and Ito's palette, with a darker yellow that shows on white. */
    static const uint32_t colours[PALETTE_SIZE] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                                   0xe69f00, 0x56b4e9, 0x333333, 0x9c9414};
    uint32_t colour = colours[index % PALETTE_SIZE];
    size_t rounds_completed = index / PALETTE_SIZE;
    if (rounds_completed % 2 == 1)
        return palette_tint(colour, SECOND_ROUND_TINT);
    return colour;
}

uint32_t palette_tint(uint32_t colour, double amount)
{
    uint32_t tinted = 0;
    for (int i = 0; i < CHANNELS; i++) {
        int shift = i * CHANNEL_BITS;
        double channel = (colour >> shift) & FULL_CHANNEL;
        double lighter = channel + (FULL_CHANNEL - channel) * amount;
        tinted |= (uint32_t)lround(lighter) << shift;
    }
    return tinted;
}

uint32_t palette_layer_colour(size_t layer, size_t layer_count, size_t owner_number)
{
    if (layer == 0)
        return COLOUR_NEUTRAL;
    if (layer + 1 == layer_count)
        return LAST_LAYER_COLOUR;
    return palette_colour(owner_number);
}

uint32_t palette_mark_shade(size_t index)
{
    static const uint32_t shades[] = {0xfdf3dc, 0xeceaf7, 0xe6f3ec, 0xf0f1f3};
    return shades[index % COUNT_OF(shades)];
}
