#include "base/units.h"

#include "base/buffer.h"
#include "base/decimal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* A time this long is far from overflow when it is added to any timestamp. */
#define LONGEST_TIME LEAP_YEAR

struct unit {
    const char *name; /* NULL ends a table */
    int64_t size;
    bool printed; /* else it is only read */
};

/* In each table, the units that are printed rise in size from the first. */
static const struct unit size_units[] = {
    {.name = "B", .size = 1, .printed = true},
    {.name = "KiB", .size = KIB, .printed = true},
    {.name = "MiB", .size = MIB, .printed = true},
    {.name = "GiB", .size = GIB, .printed = true},
    {.name = "TiB", .size = 1024 * GIB, .printed = true},
    {.name = "PiB", .size = 1024 * GIB * 1024, .printed = true},
    {.name = "EiB", .size = 1024 * GIB * 1024 * 1024, .printed = true},
    {.name = "", .size = 1},
    {.name = "K", .size = KIB},
    {.name = "M", .size = MIB},
    {.name = "G", .size = GIB},
    {.name = "kB", .size = 1000},
    {.name = "MB", .size = 1000000},
    {.name = "GB", .size = 1000000000},
    {.name = "TB", .size = 1000000000000},
    {.name = NULL},
};

static const struct unit time_units[] = {
    {.name = "ns", .size = 1, .printed = true},
    {.name = "us", .size = 1000, .printed = true},
    {.name = "ms", .size = 1000000, .printed = true},
    {.name = "s", .size = SECOND, .printed = true},
    {.name = "µs", .size = 1000},
    {.name = "min", .size = 60 * SECOND},
    {.name = "h", .size = 3600 * SECOND},
    {.name = NULL},
};

/* Writing */

static const struct unit *largest_unit_in(double amount, const struct unit *units)
{
    /* What would be rounded up to a unit counts as reaching it: 1.00 ms, not 1000.0 us. */
    const double nearly = 0.99995;
    const struct unit *largest = units;
    for (const struct unit *unit = units; unit->name; unit++)
        if (unit->printed && amount >= (double)unit->size * nearly)
            largest = unit;
    return largest;
}

static struct short_text with_unit(int64_t value, const char *sign_unless_negative, const struct unit *units)
{
    double amount = fabs((double)value);
    const struct unit *unit = largest_unit_in(amount, units);
    double number = amount / (double)unit->size;
    const char *sign = value < 0 ? "-" : sign_unless_negative;
    const double rounds_to_hundred = 99.995;
    int decimals = number < rounds_to_hundred ? 2 : 1;

    struct short_text result;
    if (unit->size == 1)
        snprintf(result.text, sizeof result.text, "%s%d %s", sign, (int)amount, unit->name);
    else
        snprintf(result.text, sizeof result.text, "%s%.*f %s", sign, decimals, number, unit->name);
    return result;
}

struct short_text units_bytes(int64_t bytes)
{
    return with_unit(bytes, "", size_units);
}

struct short_text units_change(int64_t bytes)
{
    if (bytes == 0)
        return units_bytes(0);
    return with_unit(bytes, "+", size_units);
}

struct short_text units_time(int64_t nanoseconds)
{
    return with_unit(nanoseconds, "", time_units);
}

struct short_text units_count(int64_t count)
{
    /* printf's own grouping depends on the locale. */
    char plain[sizeof "-9223372036854775808"];
    int length = snprintf(plain, sizeof plain, "%" PRId64, count);

    struct short_text result = {0};
    size_t used = 0;
    for (int i = 0; i < length; i++) {
        result.text[used] = plain[i];
        used++;
        int digits_left = length - i - 1;
        if (plain[i] != '-' && digits_left > 0 && digits_left % 3 == 0) {
            result.text[used] = ',';
            used++;
        }
    }
    return result;
}

struct short_text units_percent(double fraction)
{
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%.1f%%", 100 * fraction);
    return result;
}

struct short_text units_relative_change(int64_t bytes, int64_t before)
{
    enum { LARGE_FACTOR = 10 };
    struct short_text result = {.text = "same"};
    if (bytes == before)
        return result;
    if (before <= 0)
        return units_change(bytes - before);
    if (bytes / LARGE_FACTOR >= before)
        snprintf(result.text, sizeof result.text, "%.0f×", (double)bytes / (double)before);
    else
        snprintf(result.text, sizeof result.text, "%+.1f%%", 100 * (double)(bytes - before) / (double)before);
    return result;
}

struct short_text units_amount(int64_t count, const char *noun)
{
    struct short_text result = units_count(count);
    size_t used = strlen(result.text);
    const char *ending = count == 1 ? "" : "s";
    snprintf(result.text + used, sizeof result.text - used, " %s%s", noun, ending);
    return result;
}

/* Reading */

static bool narrow(__int128 wide, int64_t *result)
{
    if (wide < -INT64_MAX || wide > INT64_MAX)
        return false;
    *result = (int64_t)wide;
    return true;
}

/* The number times the unit's size, without the part of a byte or nanosecond that may be left over. */
static bool multiply(struct slice number, const struct unit *unit, int64_t *result)
{
    enum { BILLION = 1000000000, BILLION_ZEROS = 9 };
    int64_t whole;
    if (decimal_integer(number, &whole))
        return narrow((__int128)whole * unit->size, result);

    /* 1.5 or 1.5B is more likely a slip than a size. */
    if (unit->size == 1)
        return false;
    int64_t billionths;
    if (!decimal_scaled(number, BILLION_ZEROS, &billionths))
        return false;
    return narrow((__int128)billionths * unit->size / BILLION, result);
}

static bool parse(const char *text, const struct unit *units, int64_t *result)
{
    if (strcmp(text, "0") == 0) {
        *result = 0;
        return true;
    }
    struct slice number = {.data = text, .length = strspn(text, "-0123456789.")};
    const char *name = text + number.length;
    if (*name == ' ')
        name++;
    for (const struct unit *unit = units; unit->name; unit++)
        if (strcasecmp(name, unit->name) == 0)
            return multiply(number, unit, result);
    return false;
}

bool units_parse_bytes(const char *text, int64_t *bytes)
{
    if (!parse(text, size_units, bytes))
        return false;
    return *bytes >= 0;
}

bool units_parse_time(const char *text, int64_t *nanoseconds)
{
    if (!parse(text, time_units, nanoseconds))
        return false;
    return *nanoseconds >= -LONGEST_TIME && *nanoseconds <= LONGEST_TIME;
}
