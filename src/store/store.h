/* store.h - takes sorted batches of records and hands all of them back in one order, any number of times.
 * Batches stay in memory within a budget that all stores of the process share; the rest go to a scratch
 * file. A store is empty when zeroed, and used by one thread at a time.
 *
 * A failure of the scratch file sticks: later calls do nothing, and cursors end early. Whoever uses what
 * a cursor gave must therefore call store_check first. */
#ifndef TRACEPEAK_STORE_STORE_H
#define TRACEPEAK_STORE_STORE_H

#include "base/error.h"
#include "store/record.h"

struct segment {
    struct record *records; /* NULL if it is in the file */
    uint64_t offset;
    size_t count;
    int64_t first_time, last_time;
};

struct store {
    ARRAY(struct segment) segments; /* in order of arrival, which settles ties */
    bool has_file, failed;
    int descriptor;
    uint64_t file_size;
    struct error failure;
};

struct store_limits {
    size_t memory_bytes; /* for the whole process */
    size_t fan_in;       /* the most segments merged at once */
};

/* Change it only while no store holds anything. */
extern struct store_limits store_limits;

/* Copies the records, which must be sorted. */
void store_add(struct store *store, const struct record *records, size_t count);
/* Call after the last store_add and before the first cursor. */
void store_seal(struct store *store);
bool store_check(const struct store *store, struct error *error);
void store_free(struct store *store);

struct cursor;

struct cursor *cursor_open(struct store *store);
/* The next record, valid until the next call, or NULL at the end. */
const struct record *cursor_next(struct cursor *cursor);
void cursor_close(struct cursor *cursor);

#endif
