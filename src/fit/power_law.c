#include "fit/power_law.h"

#include "base/order.h"

#include <math.h>

double power_law_at(const struct power_law *law, const struct size_pair *sizes, int64_t size)
{
    double ratio = MAXIMUM((double)size + law->shift, 0) / ((double)sizes->larger + law->shift);
    double bytes = law->fixed + law->bytes * pow(ratio, law->power);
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
        factor *= ratio;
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
    if (after.most <= before.most || before.most <= 0)
        return false;
    for (int power = 1; power <= 2; power++) {
        *law = power_law_through(sizes, before.most, after.most, power);
        law->shift = round(law->shift);
        if (power_law_is_likely_shift(sizes, law->shift) && power_law_fit(sizes, before, after, law))
            return true;
    }
    return false;
}
