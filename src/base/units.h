/* units.h - sizes and times as people write and read them. Nothing here allocates. */
#ifndef TRACEPEAK_BASE_UNITS_H
#define TRACEPEAK_BASE_UNITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sizes, in bytes. */
#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Times, in nanoseconds. */
#define SECOND INT64_C(1000000000)
#define LEAP_YEAR (SECOND * 3600 * 24 * 366)

/* A short text is returned by value, so that `units_bytes(n).text` can stand among printf's arguments. A
 * pointer to the text of such a result is stale after that statement. */
struct short_text {
    char text[48];
};

/* Writes a size in the largest unit that it reaches, with two decimals below 100 and one above: 512 B, 1.50
 * GiB, 128.0 MiB. */
struct short_text units_bytes(int64_t bytes);

/* Writes a size with its sign, unless it is 0: +1.50 GiB. */
struct short_text units_change(int64_t bytes);

/* Writes a time in the same way, in units up to seconds: 12.30 ms. */
struct short_text units_time(int64_t nanoseconds);

/* Writes a count with commas between thousands: 1,234. */
struct short_text units_count(int64_t count);

/* Writes a fraction as a percentage with one decimal: 0.123 is 12.3%. */
struct short_text units_percent(double fraction);

/* Writes how a size compares with another: same, +12.5% or 12×. Where the other is 0, it writes the change in
 * bytes. */
struct short_text units_relative_change(int64_t bytes, int64_t before);

/* Writes a count and a short noun whose plural ends in "s": 1 event, 2 events. */
struct short_text units_amount(int64_t count, const char *noun);

/* Reads 70GiB, 1.5 GB, 4k or 512. The unit's capitals do not matter, and a number without one is whole bytes.
 * Returns false for other text and for a size below 0 or too large; `*bytes` then means nothing. */
bool units_parse_bytes(const char *text, int64_t *bytes);

/* Reads 1.5s, -200ms, 30us or 2min. A unit is required, except for 0.
 * Returns false for other text and for more than a year; `*nanoseconds` then means nothing. */
bool units_parse_time(const char *text, int64_t *nanoseconds);

#endif
