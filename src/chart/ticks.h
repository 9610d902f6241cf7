/* ticks.h - round places along an axis, and their labels. Arithmetic only: it needs no drawing library. */
#ifndef TRACEPEAK_CHART_TICKS_H
#define TRACEPEAK_CHART_TICKS_H

#include "base/units.h"

enum quantity {
    QUANTITY_BYTES,
    QUANTITY_TIME, /* nanoseconds */
    QUANTITY_COUNT,
};

/* The ticks are numbered from `first` to `last`, both included, and number 0 stands at 0. */
struct ticks {
    long first;
    long last;
    double step;           /* from one tick to the next, in bytes, nanoseconds or things */
    double unit;           /* how many of those make one of `unit_name` */
    const char *unit_name; /* "GiB" or "ms"; empty for a count */
    int decimals;          /* of the labels */
};

/* Ticks between `from` and `to`, both included, which cut that range into at most about `wanted` steps.
 * A step is 1, 2 or 5 times a power of ten of the unit, and never less than one byte, nanosecond or thing. */
struct ticks ticks_choose(enum quantity quantity, double from, double to, double wanted);

/* Where the tick with this number stands. */
double ticks_value(const struct ticks *ticks, long number);

/* The tick's value in the unit, without the unit's name: "0", "2.5" or "1,000". */
struct short_text ticks_label(const struct ticks *ticks, long number);

#endif
