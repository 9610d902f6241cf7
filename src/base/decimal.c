#include "base/decimal.h"

#include "base/alloc.h"

#include <errno.h>

enum { SAFE_DIGITS = 19, LARGEST_EXPONENT = 100000 };

static uint64_t value_of_eight(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word &= 0x0f0f0f0f0f0f0f0fu;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffu;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffu;
    return (word * 10000 + (word >> 32)) & 0xffffffffu;
}

/* Passes over digits and folds them into `value`, which wraps if there are too many. */
static inline struct slice take_digits(const char **at, const char *end, uint64_t *value)
{
    const char *start = *at, *p = start;
    uint64_t sum = *value;
    for (; end - p >= 8 && decimal_eight_digits(p); p += 8)
        sum = sum * 100000000u + value_of_eight(p);
    for (; p < end && decimal_is_digit(*p); p++)
        sum = sum * 10 + (uint64_t)(*p - '0');
    *value = sum;
    *at = p;
    return slice_between(start, p);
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

/* The general case: the digits with the point moved right by `shift`. */
static bool shift_and_round(struct slice whole, struct slice fraction, long shift, uint64_t *value, bool *exact)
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

static inline bool parse(struct slice text, int scale, int64_t *result, bool *exact)
{
    if (!text.length)
        return false;
    const char *p = text.data, *end = p + text.length;
    bool negative = *p == '-';
    p += negative;
    uint64_t value = 0;
    struct slice whole = take_digits(&p, end, &value), fraction = {p, 0};
    if (p < end && *p == '.') {
        p++;
        fraction = take_digits(&p, end, &value);
        if (!fraction.length)
            return false;
    }
    if (!whole.length && !fraction.length)
        return false;
    *exact = true;
    if (p == end && fraction.length <= (size_t)scale && whole.length + (size_t)scale <= SAFE_DIGITS) {
        for (size_t i = fraction.length; i < (size_t)scale; i++)
            value *= 10;
    } else {
        long exponent = 0;
        if ((p < end && !take_exponent(p, end, &exponent)) ||
            !shift_and_round(whole, fraction, exponent + scale, &value, exact))
            return false;
    }
    if (value > INT64_MAX)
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
    if (decimal_integer(text, &value)) {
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
