/* store.h - takes sorted batches of records and hands all of them back in one order, any number of times.
 * Each batch is kept as a sorted run: in memory within a budget that all stores of the process share, and
 * past that in a scratch file. A store is empty when zeroed, and used by one thread at a time.
 *
 * A failure of the scratch file sticks: later calls do nothing, and cursors end early. Whoever uses what
 * a cursor gave must therefore call store_check first. */
#ifndef TRACEPEAK_STORE_STORE_H
#define TRACEPEAK_STORE_STORE_H

#include "base/alloc.h"
#include "base/error.h"
#include "store/cursor.h"
#include "store/record.h"
#include "store/sorted_run.h"
#include "store/spill_file.h"

#include <stdbool.h>
#include <stddef.h>

struct store {
    ARRAY(struct sorted_run) runs; /* in order of arrival, which settles ties */
    struct spill_file file;
};

struct store_limits {
    size_t memory_bytes; /* for the whole process */
    size_t fan_in;       /* the most runs that a cursor holds open at once; at least 2 */
};

/* Change it only while no store holds anything. */
extern struct store_limits store_limits;

/* Copies the records, which must be in the order of record_sort. `count` may be 0. */
void store_add(struct store *store, const struct record *records, size_t count);

/* Call after the last store_add and before the first cursor. If more than `fan_in` runs overlap in time, as
 * in a shuffled trace, it merges them in groups, which takes a pass over all records and a second file. */
void store_seal(struct store *store);

/* A cursor at the first record. Records that tie come in the order in which they were added.
 * Several cursors can be open at once. The store must not move or change until each has had cursor_close. */
struct cursor *store_open_cursor(struct store *store);

/* Returns false and fills `error` if records were lost. */
bool store_check(const struct store *store, struct error *error);

/* Leaves the store empty, and gives its share of the budget back. */
void store_free(struct store *store);

#endif
