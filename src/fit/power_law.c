#include "fit/power_law.h"

#include "base/alloc.h"

#include <math.h>

/* How many times larger the growing part is at that size than in the larger run. */
static double factor_at(const struct power_law *law, const struct size_pair *sizes, int64_t size)
{
    double shifted = MAXIMUM((double)size + law->shift, 0) / ((double)sizes->larger + law->shift);
    double factor = pow(shifted, law->power - law->unshifted);
    return law->unshifted == 0 ? factor : factor * pow((double)size / (double)sizes->larger, law->unshifted);
}

double power_law_at(const struct power_law *law, const struct size_pair *sizes, int64_t size)
{
    double bytes = law->fixed + law->bytes * factor_at(law, sizes, size);
    if (law->plateau > 0 && bytes > law->plateau)
        return MAXIMUM(law->plateau, bytes / law->slowdown);
    return MAXIMUM(bytes, 0);
}

struct power_law power_law_through(const struct size_pair *sizes, double before, double after, double power)
{
    double ratio = pow(after / before, 1 / power);
    double shift = ((double)sizes->larger - ratio * (double)sizes->smaller) / (ratio - 1);
    return (struct power_law){.bytes = after, .power = power, .shift = shift};
}

bool power_law_fit(const struct size_pair *sizes, struct request_range before, struct request_range after,
                   struct power_law *law)
{
    const double half_byte = 0.5;
    double ratio = ((double)sizes->larger + law->shift) / ((double)sizes->smaller + law->shift);
    double factor = 1;
    for (int i = 0; i < (int)law->power; i++)
        factor *= i < (int)law->unshifted ? (double)sizes->larger / (double)sizes->smaller : ratio;
    law->bytes = MINIMUM(after.most, before.most * factor);
    return law->bytes + half_byte >= MAXIMUM(after.least, before.least * factor);
}

bool power_law_is_likely_shift(const struct size_pair *sizes, double shift)
{
    enum { LEAST_SIZE = 16, PART_BELOW = 8, PART_ABOVE = 2 };
    double size = (double)sizes->smaller;
    return size >= LEAST_SIZE && shift >= -size / PART_BELOW && shift <= size / PART_ABOVE;
}

bool power_law_find(const struct size_pair *sizes, struct request_range before, struct request_range after,
                    struct power_law *law)
{
    for (int power = 0; power <= HIGHEST_POWER; power++) {
        *law = (struct power_law){.power = power};
        if (power_law_fit(sizes, before, after, law))
            return true;
    }
    if (before.most <= 0)
        return false;
    static const struct power_law forms[] = {{.power = 1}, {.power = 2}, {.power = 2, .unshifted = 1}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        *law = forms[i];
        double scaled = before.most * pow((double)sizes->larger / (double)sizes->smaller, law->unshifted);
        if (after.most <= scaled)
            continue;
        law->shift = round(power_law_through(sizes, scaled, after.most, law->power - law->unshifted).shift);
        if (power_law_is_likely_shift(sizes, law->shift) && power_law_fit(sizes, before, after, law))
            return true;
    }
    return false;
}
