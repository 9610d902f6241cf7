#include "model/allocator.h"

#include "base/order.h"

/* A request of this size or more gets a segment to itself. */
#define LEAST_WITH_OWN_SEGMENT (INT64_C(10) << 20)

/* This is the default of max_non_split_rounding_mb. */
#define NON_SPLIT_ROUNDING (INT64_C(20) << 20)

/* No device is so large, and an absurd request that is cut to this can be rounded up. */
#define LARGEST_REQUEST (INT64_C(1) << 60)

enum { LOGARITHM_OF_FIRST_INTERVAL = 20, MOST_DIVISIONS = 1 << 20 };

/* The logarithm to base 2, rounded down. The number must be above 0. */
static int logarithm(int64_t number)
{
    return 63 - __builtin_clzll((unsigned long long)number);
}

static bool is_power_of_two(int64_t number)
{
    return number > 0 && (number & (number - 1)) == 0;
}

void rounding_set_divisions(struct rounding *rounding, int64_t mebibytes, int64_t divisions)
{
    if (!is_power_of_two(mebibytes) || logarithm(mebibytes) >= DIVISION_INTERVALS)
        return;
    if (is_power_of_two(divisions) && divisions <= MOST_DIVISIONS)
        rounding->divisions[logarithm(mebibytes)] = divisions;
}

int64_t rounding_apply(const struct rounding *rounding, int64_t requested)
{
    int64_t size = MAXIMUM(requested + rounding->padding, SMALLEST_BLOCK);
    int interval = MAXIMUM(logarithm(size) - LOGARITHM_OF_FIRST_INTERVAL, 0);
    int64_t divisions = rounding->divisions[MINIMUM(interval, DIVISION_INTERVALS - 1)];

    /* With 4 divisions, a size between 1024 and 2048 MiB becomes 1280, 1536, 1792 or 2048. */
    int64_t unit = SMALLEST_BLOCK;
    if (divisions > 1 && size > SMALLEST_BLOCK * divisions)
        unit = (INT64_C(1) << logarithm(size)) / divisions;
    /* The unit is a power of two, which spares a division. */
    return (size + unit - 1) & -unit;
}

bool rounding_explains(const struct rounding *rounding, int64_t requested, int64_t size)
{
    int64_t rounded = rounding_apply(rounding, requested);
    if (rounded <= LARGEST_SMALL_BLOCK)
        return size == rounded;
    bool is_unsplit = rounding->max_split_size > 0 && rounded >= rounding->max_split_size;
    return size >= rounded && (is_unsplit || size - rounded <= LARGEST_SMALL_BLOCK);
}

bool rounding_forbids_gap(const struct rounding *rounding, int64_t gap, int64_t request)
{
    if (rounding->max_split_size == 0)
        return false;
    if (request < rounding->max_split_size)
        return gap >= rounding->max_split_size;
    return gap - request >= NON_SPLIT_ROUNDING;
}

static int64_t round_up(int64_t size, int64_t unit)
{
    return (MINIMUM(size, LARGEST_REQUEST) + unit - 1) / unit * unit;
}

int64_t rounding_segment_size(int64_t request, bool is_expandable)
{
    if (request <= LARGEST_SMALL_BLOCK)
        return SMALL_PAGE;
    if (is_expandable || request < LEAST_WITH_OWN_SEGMENT)
        return round_up(request, LARGE_PAGE);
    return round_up(request, SMALL_PAGE);
}
