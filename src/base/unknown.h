/* unknown.h - whole numbers that the input may not give, and arithmetic that passes that on. */
#ifndef TRACEPEAK_BASE_UNKNOWN_H
#define TRACEPEAK_BASE_UNKNOWN_H

#include <math.h>
#include <stdint.h>

/* This value stands for a number that the input does not give. No parser yields it. */
#define UNKNOWN INT64_MIN

/* `value` less `reference`; UNKNOWN if either is. */
static inline int64_t unknown_difference(int64_t value, int64_t reference)
{
    if (value == UNKNOWN || reference == UNKNOWN)
        return UNKNOWN;
    return value - reference;
}

/* `value` over `reference`; NaN if either is UNKNOWN, or if the reference is not above 0. */
static inline double unknown_ratio(int64_t value, int64_t reference)
{
    if (value == UNKNOWN || reference <= 0)
        return NAN;
    return (double)value / (double)reference;
}

#endif
