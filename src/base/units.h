/* units.h - sizes and times as people write and read them. */
#ifndef TRACEPEAK_BASE_UNITS_H
#define TRACEPEAK_BASE_UNITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define SECOND INT64_C(1000000000)

/* Returned by value, so that `units_bytes(n).text` can stand among printf's arguments. */
struct short_text {
    char text[48];
};

struct short_text units_bytes(int64_t bytes);                    /* 1.50 GiB */
struct short_text units_change(int64_t bytes);                   /* +1.50 GiB */
struct short_text units_time(int64_t nanoseconds);               /* 12.3 ms */
struct short_text units_count(int64_t count);                    /* 1,234 */
struct short_text units_percent(double fraction);                /* 12.3% */
struct short_text units_amount(int64_t count, const char *noun); /* 1 event, 2 events */

struct short_text units_others(size_t count); /* (3 others), the row for the rest of a ranked table */

/* 70GiB, 1.5GB, 512B. A unit is required, except for 0 and whole bytes. */
bool units_parse_bytes(const char *text, int64_t *bytes);
/* 1.5s, 200ms, 30us, 2min. A unit is required, except for 0. */
bool units_parse_time(const char *text, int64_t *nanoseconds);

#endif
