/* order.h - the smaller, the larger and the order of two numbers of any type.
 * The macros evaluate their arguments twice, so those must have no side effects. */
#ifndef TRACEPEAK_BASE_ORDER_H
#define TRACEPEAK_BASE_ORDER_H

#include <stdint.h>

#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1 as `a` is below, equal to or above `b`, for qsort. Subtracting one from the other could
 * overflow. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* For qsort: puts int64_t values in rising order. */
static inline int order_compare_int64(const void *a, const void *b)
{
    const int64_t *first = a;
    const int64_t *second = b;
    return ORDER(*first, *second);
}

#endif
