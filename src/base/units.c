#include "base/units.h"

#include "base/alloc.h"
#include "base/decimal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

struct unit {
    const char *name;
    int64_t size;
};

/* The units that are printed come first, in rising order. */
enum { PRINTED_SIZES = 7, PRINTED_TIMES = 4 };
static const struct unit sizes[] = {
    {"B", 1},          {"KiB", KIB},      {"MiB", MIB},    {"GiB", GIB},       {"TiB", KIB *GIB},
    {"PiB", MIB *GIB}, {"EiB", GIB *GIB}, {"", 1},         {"K", KIB},         {"M", MIB},
    {"G", GIB},        {"kB", 1000},      {"MB", 1000000}, {"GB", 1000000000}, {"TB", 1000000000000},
};
static const struct unit times[] = {
    {"ns", 1},    {"us", 1000},         {"ms", 1000000},      {"s", SECOND},
    {"µs", 1000}, {"min", 60 * SECOND}, {"h", 3600 * SECOND},
};

static struct short_text scaled(int64_t value, const char *sign, const struct unit *units, size_t count)
{
    struct short_text figure;
    double size = fabs((double)value);
    size_t i = 0;
    while (i + 1 < count && size >= (double)units[i + 1].size * 0.99995)
        i++;
    size /= (double)units[i].size;
    int decimals = i == 0 ? 0 : size < 99.995 ? 2 : 1;
    snprintf(figure.text, sizeof figure.text, "%s%.*f %s", value < 0 ? "-" : sign, decimals, size,
             units[i].name);
    return figure;
}

struct short_text units_bytes(int64_t bytes)
{
    return scaled(bytes, "", sizes, PRINTED_SIZES);
}

struct short_text units_change(int64_t bytes)
{
    return scaled(bytes, bytes ? "+" : "", sizes, PRINTED_SIZES);
}

struct short_text units_time(int64_t nanoseconds)
{
    return scaled(nanoseconds, "", times, PRINTED_TIMES);
}

struct short_text units_count(int64_t count)
{
    struct short_text figure = {{0}};
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    for (int i = 0, used = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            figure.text[used++] = ',';
        figure.text[used++] = digits[i];
    }
    return figure;
}

struct short_text units_percent(double fraction)
{
    struct short_text figure;
    snprintf(figure.text, sizeof figure.text, "%.1f%%", 100 * fraction);
    return figure;
}

struct short_text units_amount(int64_t count, const char *noun)
{
    struct short_text figure = units_count(count);
    size_t used = strlen(figure.text);
    snprintf(figure.text + used, sizeof figure.text - used, " %s%s", noun, count == 1 ? "" : "s");
    return figure;
}

struct short_text units_others(size_t count)
{
    struct short_text figure;
    snprintf(figure.text, sizeof figure.text, "(%zu others)", count);
    return figure;
}

static bool parse(const char *text, const struct unit *units, size_t count, int64_t *result)
{
    enum { SCALE = 9 };
    size_t length = strspn(text, "-0123456789.");
    struct slice number = {text, length};
    const char *name = text + length + (text[length] == ' ');
    for (size_t i = 0; i < count; i++) {
        int64_t value;
        if (strcasecmp(name, units[i].name) != 0)
            continue;
        if (decimal_integer(number, &value))
            return !__builtin_mul_overflow(value, units[i].size, result);
        if (units[i].size == 1 || !decimal_scaled(number, SCALE, &value))
            return false;
        return !__builtin_add_overflow((__int128)value * units[i].size / SECOND, 0, result);
    }
    *result = 0;
    return strcmp(text, "0") == 0;
}

bool units_parse_bytes(const char *text, int64_t *bytes)
{
    return parse(text, sizes, COUNT_OF(sizes), bytes) && *bytes >= 0;
}

bool units_parse_time(const char *text, int64_t *nanoseconds)
{
    /* A year: far from overflow when added to any timestamp. */
    const int64_t longest = SECOND * 3600 * 24 * 366;
    return parse(text, times, COUNT_OF(times), nanoseconds) && llabs(*nanoseconds) <= longest;
}
