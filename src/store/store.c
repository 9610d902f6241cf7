#include "store/store.h"

#include "base/files.h"

#include <stdatomic.h>
#include <unistd.h>

struct store_limits store_limits = {.memory_bytes = 8 << 20, .fan_in = 512};
static atomic_size_t memory_in_use;

static bool claim_memory(size_t bytes)
{
    if (atomic_fetch_add(&memory_in_use, bytes) + bytes <= store_limits.memory_bytes)
        return true;
    memory_in_use -= bytes;
    return false;
}

static void spill(struct store *store, const struct record *records, size_t count)
{
    if (!store->has_file && !store->failed) {
        store->descriptor = files_open_scratch(&store->failure);
        store->has_file = store->descriptor >= 0;
        store->failed = !store->has_file;
    }
    if (!store->failed && !files_write(store->descriptor, records, count * sizeof *records))
        store->failed = !files_scratch_failed(&store->failure);
    store->file_size += count * sizeof *records;
}

void store_add(struct store *store, const struct record *records, size_t count)
{
    if (!count || store->failed)
        return;
    struct segment segment = {NULL, store->file_size, count, records[0].time, records[count - 1].time};
    if (claim_memory(count * sizeof *records))
        segment.records =
            memcpy(alloc_resize(NULL, count, sizeof *records), records, count * sizeof *records);
    else
        spill(store, records, count);
    *ARRAY_PUSH(store->segments) = segment;
}

/* The most segments that a cursor must hold open at once. */
static size_t widest_overlap(const struct store *store)
{
    size_t count = store->segments.count, widest = 0;
    int64_t *firsts = alloc_zeroed(2 * count, sizeof *firsts), *lasts = firsts + count;
    for (size_t i = 0; i < count; i++) {
        firsts[i] = store->segments.items[i].first_time;
        lasts[i] = store->segments.items[i].last_time;
    }
    qsort(firsts, count, sizeof *firsts, alloc_compare_int64);
    qsort(lasts, count, sizeof *lasts, alloc_compare_int64);
    for (size_t opened = 0, closed = 0; opened < count; opened++) {
        while (lasts[closed] < firsts[opened])
            closed++;
        widest = MAXIMUM(widest, opened + 1 - closed);
    }
    free(firsts);
    return widest;
}

/* Writes all of `group` into `merged` as one segment. */
static void merge_group(struct store *group, struct store *merged)
{
    enum { CHUNK = 1024 };
    struct record chunk[CHUNK];
    struct segment segment = {.offset = merged->file_size};
    struct cursor *cursor = cursor_open(group);
    for (const struct record *record; !merged->failed && (record = cursor_next(cursor));) {
        if (!segment.count)
            segment.first_time = record->time;
        segment.last_time = record->time;
        chunk[segment.count++ % CHUNK] = *record;
        if (segment.count % CHUNK == 0)
            spill(merged, chunk, CHUNK);
    }
    cursor_close(cursor);
    spill(merged, chunk, segment.count % CHUNK);
    *ARRAY_PUSH(merged->segments) = segment;
    merged->failed |= !store_check(group, &merged->failure);
}

void store_seal(struct store *store)
{
    while (!store->failed && widest_overlap(store) > store_limits.fan_in) {
        struct store merged = {0};
        for (size_t first = 0; first < store->segments.count; first += store_limits.fan_in) {
            struct store group = *store;
            group.segments.items += first;
            group.segments.count = MINIMUM(store_limits.fan_in, store->segments.count - first);
            merge_group(&group, &merged);
        }
        store_free(store);
        *store = merged;
    }
}

bool store_check(const struct store *store, struct error *error)
{
    if (store->failed)
        *error = store->failure;
    return !store->failed;
}

void store_free(struct store *store)
{
    ARRAY_EACH (segment, store->segments) {
        if (segment->records)
            memory_in_use -= segment->count * sizeof *segment->records;
        free(segment->records);
    }
    free(store->segments.items);
    if (store->has_file)
        close(store->descriptor);
    *store = (struct store){0};
}
