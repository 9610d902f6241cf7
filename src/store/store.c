#include "store/store.h"

#include "base/order.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

enum { RECORDS_PER_WRITE = 1024 };

struct store_limits store_limits = {.memory_bytes = 8 << 20, .fan_in = 512};

/* By all stores, on any thread. */
static atomic_size_t memory_in_use;

static void release_memory(size_t bytes)
{
    atomic_fetch_sub(&memory_in_use, bytes);
}

static bool claim_memory(size_t bytes)
{
    /* Adding first means that two threads cannot both take the last of the budget. */
    size_t before = atomic_fetch_add(&memory_in_use, bytes);
    if (before + bytes > store_limits.memory_bytes) {
        release_memory(bytes);
        return false;
    }
    return true;
}

void store_add(struct store *store, const struct record *records, size_t count)
{
    if (count == 0 || store->file.failed)
        return;
    struct sorted_run run = {
        .count = count,
        .first_time = records[0].time,
        .last_time = records[count - 1].time,
    };
    size_t bytes = count * sizeof *records;
    if (claim_memory(bytes)) {
        run.records = alloc_resize(NULL, count, sizeof *records);
        memcpy(run.records, records, bytes);
    } else {
        run.place_in_file = spill_file_start_run(&store->file);
        spill_file_append(&store->file, records, count);
        run.end_in_file = store->file.size;
    }
    *ARRAY_PUSH(store->runs) = run;
}

/* The most runs that a cursor must hold open at once. */
static size_t widest_overlap(const struct store *store)
{
    size_t count = store->runs.count;
    int64_t *first_times = alloc_zeroed(count, sizeof *first_times);
    int64_t *last_times = alloc_zeroed(count, sizeof *last_times);
    for (size_t i = 0; i < count; i++) {
        first_times[i] = store->runs.items[i].first_time;
        last_times[i] = store->runs.items[i].last_time;
    }
    qsort(first_times, count, sizeof *first_times, order_compare_int64);
    qsort(last_times, count, sizeof *last_times, order_compare_int64);

    size_t widest = 0;
    size_t finished = 0;
    for (size_t opened = 1; opened <= count; opened++) {
        while (last_times[finished] < first_times[opened - 1])
            finished++;
        widest = MAXIMUM(widest, opened - finished);
    }
    free(first_times);
    free(last_times);
    return widest;
}

/* Writes all that the cursor gives into the file of `merged`, as one run. */
static void spill_as_one_run(struct cursor *cursor, struct store *merged)
{
    struct sorted_run run = {.place_in_file = spill_file_start_run(&merged->file)};
    struct record waiting[RECORDS_PER_WRITE];
    size_t waiting_count = 0;
    const struct record *record;
    while ((record = cursor_next(cursor))) {
        if (run.count == 0)
            run.first_time = record->time;
        run.last_time = record->time;
        run.count++;

        waiting[waiting_count] = *record;
        waiting_count++;
        if (waiting_count == RECORDS_PER_WRITE) {
            spill_file_append(&merged->file, waiting, waiting_count);
            waiting_count = 0;
        }
        if (merged->file.failed)
            return;
    }
    spill_file_append(&merged->file, waiting, waiting_count);
    run.end_in_file = merged->file.size;
    *ARRAY_PUSH(merged->runs) = run;
}

/* Each group is of neighbours in the order of arrival, so ties stay in that order. */
static void merge_in_groups(struct store *store)
{
    struct store merged = {0};
    for (size_t first = 0; first < store->runs.count; first += store_limits.fan_in) {
        size_t count = MINIMUM(store_limits.fan_in, store->runs.count - first);
        struct cursor *cursor = cursor_over_runs(&store->runs.items[first], count, &store->file);
        spill_as_one_run(cursor, &merged);
        cursor_close(cursor);
    }
    if (store->file.failed) {
        merged.file.failed = true;
        merged.file.failure = store->file.failure;
    }
    store_free(store);
    *store = merged;
}

void store_seal(struct store *store)
{
    while (!store->file.failed && widest_overlap(store) > store_limits.fan_in)
        merge_in_groups(store);
}

struct cursor *store_open_cursor(struct store *store)
{
    return cursor_over_runs(store->runs.items, store->runs.count, &store->file);
}

bool store_check(const struct store *store, struct error *error)
{
    if (store->file.failed) {
        *error = store->file.failure;
        return false;
    }
    return true;
}

void store_free(struct store *store)
{
    ARRAY_EACH (run, store->runs) {
        if (run->records)
            release_memory(run->count * sizeof *run->records);
        free(run->records);
    }
    free(store->runs.items);
    spill_file_close(&store->file);
    *store = (struct store){0};
}
