#include "base/decimal.h"

#include "base/alloc.h"

#include <errno.h>

enum { LARGEST_EXPONENT = 100000 };

static struct slice take_digits(const char **at, const char *end)
{
    const char *start = *at;
    while (*at < end && decimal_is_digit(**at))
        ++*at;
    return slice_between(start, *at);
}

static bool take_exponent(const char *p, const char *end, long *exponent)
{
    if ((*p != 'e' && *p != 'E') || ++p == end)
        return false;
    bool negative = *p == '-';
    if ((negative || *p == '+') && ++p == end)
        return false;
    for (; p < end && decimal_is_digit(*p); p++)
        *exponent = MINIMUM(*exponent * 10 + (*p - '0'), LARGEST_EXPONENT);
    if (negative)
        *exponent = -*exponent;
    return p == end;
}

static unsigned digit_at(struct slice whole, struct slice fraction, long position)
{
    size_t i = (size_t)position;
    if (position < 0 || i >= whole.length + fraction.length)
        return 0;
    return (unsigned)((i < whole.length ? whole.data[i] : fraction.data[i - whole.length]) - '0');
}

/* The digits with the point moved right by `shift`. */
static bool shift_and_round(struct slice whole, struct slice fraction, long shift, uint64_t *value,
                            bool *exact)
{
    long point = (long)whole.length + shift;
    *value = 0;
    for (long i = 0; i < point; i++) {
        if (*value > INT64_MAX / 10)
            return false;
        *value = *value * 10 + digit_at(whole, fraction, i);
    }
    unsigned first_dropped = digit_at(whole, fraction, point);
    bool more = false;
    for (long i = MAXIMUM(point + 1, 0); i < (long)(whole.length + fraction.length); i++)
        more |= digit_at(whole, fraction, i) != 0;
    *exact = !first_dropped && !more;
    *value += first_dropped > 5 || (first_dropped == 5 && (more || *value % 2));
    return true;
}

static bool parse(struct slice text, int scale, int64_t *result, bool *exact)
{
    if (!text.length)
        return false;
    const char *p = text.data, *end = p + text.length;
    bool negative = *p == '-';
    p += negative;
    uint64_t value = 0;
    struct slice whole = take_digits(&p, end), fraction = {p, 0};
    if (p < end && *p == '.') {
        p++;
        fraction = take_digits(&p, end);
        if (!fraction.length)
            return false;
    }
    if (!whole.length && !fraction.length)
        return false;
    long exponent = 0;
    if ((p < end && !take_exponent(p, end, &exponent)) ||
        !shift_and_round(whole, fraction, exponent + scale, &value, exact) || value > INT64_MAX)
        return false;
    *result = negative ? -(int64_t)value : (int64_t)value;
    return true;
}

bool decimal_scaled(struct slice text, int scale, int64_t *result)
{
    bool exact;
    return parse(text, scale, result, &exact);
}

bool decimal_integer(struct slice text, int64_t *result)
{
    bool exact;
    int64_t value;
    if (!parse(text, 0, &value, &exact) || !exact)
        return false;
    *result = value;
    return true;
}

bool decimal_address(struct slice text, uint64_t *result)
{
    int64_t value;
    if (decimal_quick_integer(text, &value)) {
        *result = (uint64_t)value;
        return true;
    }
    char copy[24] = {0}, *end;
    if (!text.length || text.length >= sizeof copy || !decimal_is_digit(text.data[0]))
        return false;
    memcpy(copy, text.data, text.length);
    errno = 0;
    *result = strtoull(copy, &end, slice_starts(text, "0x") ? 16 : 10);
    return !errno && end == copy + text.length;
}
