#include "formats/snapshot/rounding.h"

#include "base/order.h"

enum { SMALLEST_BLOCK = 512, LOGARITHM_OF_FIRST_INTERVAL = 20, MOST_DIVISIONS = 1 << 20 };

/* Rounded down; the number must be above 0. */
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
    return (size + unit - 1) / unit * unit;
}

bool rounding_explains(const struct rounding *rounding, int64_t requested, int64_t size)
{
    int64_t rounded = rounding_apply(rounding, requested);
    if (rounded <= LARGEST_SMALL_BLOCK)
        return size == rounded;
    bool is_unsplit = rounding->max_split_size > 0 && rounded >= rounding->max_split_size;
    return size >= rounded && (is_unsplit || size - rounded <= LARGEST_SMALL_BLOCK);
}
