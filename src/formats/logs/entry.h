/* entry.h - what both kinds of log are read into: a list of named times. Times are nanoseconds.
 * A reader fills one entry again and again, so memory follows the largest entry and not the log. */
#ifndef TRACEPEAK_FORMATS_LOGS_ENTRY_H
#define TRACEPEAK_FORMATS_LOGS_ENTRY_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/names.h"
#include "base/units.h"

#include <stdbool.h>
#include <stdint.h>

/* No time in an entry is longer, which keeps sums of them far from overflow. */
#define LOG_LONGEST_TIME LEAP_YEAR

enum log_format {
    LOG_TIMINGS, /* the entry is a record of a timings.jsonl, and its rows are phases */
    LOG_VULKAN,  /* it is a block of ggml's Vulkan log, and its rows are operators on the GPU */
};

struct log_row {
    uint32_t name; /* in the entry's `names`; several rows may have the same */
    int64_t count; /* of calls */
    int64_t total; /* of all those calls */
};

/* Owns all that it holds. Empty when zeroed. */
struct log_entry {
    enum log_format format;
    struct names names; /* those of the rows and no others; valid UTF-8 */
    ARRAY(struct log_row) rows;

    /* Only for LOG_TIMINGS: */
    bool cold;
    int64_t total;         /* the wall time, which need not be the sum of the rows */
    struct buffer details; /* the record's other keys, as "model=small, steps=20" */
};

/* Reads a decimal number as a time, in units 10^scale times finer than the text's.
 * Returns false if it is no number, is negative, or comes to more than LOG_LONGEST_TIME. */
bool log_entry_parse_time(struct slice number, int scale, int64_t *time);

/* Appends a row, with a repaired copy of `name`. */
void log_entry_add_row(struct log_entry *entry, struct slice name, int64_t count, int64_t total);

/* Forgets the rows, names and details, and keeps the memory. */
void log_entry_clear(struct log_entry *entry);

/* Frees what the entry holds. It must be zeroed before it is used again. */
void log_entry_free(struct log_entry *entry);

#endif
