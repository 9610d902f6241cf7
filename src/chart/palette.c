#include "chart/palette.h"

#include "base/alloc.h"

#include <math.h>

enum { CHANNELS = 3, CHANNEL_BITS = 8, FULL_CHANNEL = 0xff };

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

/* An `amount` of 0 gives the first colour, and 1 the second. */
static uint32_t mix(uint32_t first, uint32_t second, double amount)
{
    uint32_t mixed = 0;
    for (int i = 0; i < CHANNELS; i++) {
        int shift = i * CHANNEL_BITS;
        double from = (first >> shift) & FULL_CHANNEL;
        double to = (second >> shift) & FULL_CHANNEL;
        mixed |= (uint32_t)lround(from + (to - from) * amount) << shift;
    }
    return mixed;
}

uint32_t palette_tint(uint32_t colour, double amount)
{
    return mix(colour, COLOUR_PAPER, amount);
}

uint32_t palette_ramp(size_t index, size_t count)
{
    /* Each is lighter than the one before, so the order shows in grey too. */
    static const uint32_t stops[] = {0x14175e, 0x6a2c9e, 0xc43d7a, 0xee7343, 0xf2b01e};
    size_t last_stop = COUNT_OF(stops) - 1;
    if (index + 1 >= count)
        return stops[last_stop];
    double place = (double)(index * last_stop) / (double)(count - 1);
    size_t stop = (size_t)place;
    return mix(stops[stop], stops[stop + 1], place - (double)stop);
}

uint32_t palette_role_colour(enum role role)
{
    static const uint32_t colours[ROLE_COUNT] = {
        [ROLE_WEIGHTS] = 0x5c3317,
        [ROLE_PERSISTENT] = 0x3d4f66,
        [ROLE_OPTIMIZER_STATE] = 0x56b4e9,
        [ROLE_CACHE] = 0x8e6bbf,
        [ROLE_GRADIENTS] = 0x0072b2,
        [ROLE_ACTIVATIONS] = 0x009e73,
        [ROLE_FORWARD_TEMPORARIES] = 0xf0c419,
        [ROLE_BACKWARD_TEMPORARIES] = 0xd55e00,
        [ROLE_OPTIMIZER_TEMPORARIES] = 0xcc79a7,
    };
    return colours[role];
}

uint32_t palette_mark_shade(size_t index)
{
    static const uint32_t shades[] = {0xfdf3dc, 0xeceaf7, 0xe6f3ec, 0xf0f1f3};
    return shades[index % COUNT_OF(shades)];
}
