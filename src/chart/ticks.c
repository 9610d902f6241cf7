#include "chart/ticks.h"

#include "base/alloc.h"

#include <math.h>
#include <stdio.h>

/* Keeps a quotient that should be whole from being rounded the wrong way. */
static const double ROUNDING_SLACK = 1e-9;

enum { MOST_UNITS = 7 };

/* Each unit is `factor` times the one before it. */
struct unit_ladder {
    double factor;
    size_t count;
    const char *names[MOST_UNITS];
};

static const struct unit_ladder LADDERS[] = {
    [QUANTITY_BYTES] = {.factor = 1024, .count = 7, .names = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}},
    [QUANTITY_TIME] = {.factor = 1000, .count = 4, .names = {"ns", "µs", "ms", "s"}},
    [QUANTITY_COUNT] = {.factor = 1, .count = 1, .names = {""}},
};

/* Takes the largest unit of which `largest` is at least one. */
static void choose_unit(const struct unit_ladder *ladder, double largest, struct ticks *ticks)
{
    ticks->unit = 1;
    ticks->unit_name = ladder->names[0];
    for (size_t i = 1; i < ladder->count && largest >= ticks->unit * ladder->factor; i++) {
        ticks->unit *= ladder->factor;
        ticks->unit_name = ladder->names[i];
    }
}

/* The least of ..., 0.5, 1, 2, 5, 10, 20, ... that is not below `rough`. */
static double round_up(double rough)
{
    double power = pow(10, floor(log10(rough)));
    if (rough <= power)
        return power;
    if (rough <= 2 * power)
        return 2 * power;
    if (rough <= 5 * power)
        return 5 * power;
    return 10 * power;
}

struct ticks ticks_choose(enum quantity quantity, double from, double to, double wanted)
{
    struct ticks ticks = {0};
    choose_unit(&LADDERS[quantity], MAXIMUM(fabs(from), fabs(to)), &ticks);

    double even_step = (to - from) / MAXIMUM(wanted, 1);
    double step_in_units = round_up(MAXIMUM(even_step, 1) / ticks.unit);
    ticks.step = step_in_units * ticks.unit;

    int exponent = (int)floor(log10(step_in_units) + ROUNDING_SLACK);
    ticks.decimals = MAXIMUM(0, -exponent);
    ticks.first = lround(ceil(from / ticks.step - ROUNDING_SLACK));
    ticks.last = lround(floor(to / ticks.step + ROUNDING_SLACK));
    return ticks;
}

double ticks_value(const struct ticks *ticks, long number)
{
    return (double)number * ticks->step;
}

struct short_text ticks_label(const struct ticks *ticks, long number)
{
    double in_units = ticks_value(ticks, number) / ticks->unit;
    if (ticks->decimals == 0 || number == 0)
        return units_count(llround(in_units));
    struct short_text label;
    snprintf(label.text, sizeof label.text, "%.*f", ticks->decimals, in_units);
    return label;
}
