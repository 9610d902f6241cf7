#include "formats/chrome/batch.h"

#include "base/decimal_word.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* What the reader counts of all events, whether or not it keeps them as records */

void incidents_add(struct incidents *incidents, uint64_t count, uint64_t offset)
{
    if (count == 0)
        return;
    if (incidents->count == 0 || offset < incidents->first_offset)
        incidents->first_offset = offset;
    incidents->count += count;
}

void incidents_merge(struct incidents *into, struct incidents other)
{
    incidents_add(into, other.count, other.first_offset);
}

static void merge_work(struct work_extents *into, const struct work_extents *other)
{
    extent_merge(&into->known, other->known);
    extent_merge(&into->other, other->other);
    extent_merge(&into->ignored, other->ignored);
}

void counts_merge(struct event_counts *into, const struct event_counts *other)
{
    into->events += other->events;

    incidents_merge(&into->invalid_json, other->invalid_json);
    incidents_merge(&into->holes, other->holes);
    incidents_merge(&into->lost_memory, other->lost_memory);
    incidents_merge(&into->untimed_memory, other->untimed_memory);
    incidents_merge(&into->bad_spans, other->bad_spans);
    incidents_merge(&into->lost_samples, other->lost_samples);
    incidents_merge(&into->untimed_samples, other->untimed_samples);
    incidents_merge(&into->further_traces, other->further_traces);
    into->async_spans += other->async_spans;

    into->has_time = into->has_time || other->has_time;
    into->has_small_time = into->has_small_time || other->has_small_time;
    into->has_large_time = into->has_large_time || other->has_large_time;
    into->has_operators = into->has_operators || other->has_operators;
    into->has_memory = into->has_memory || other->has_memory;
    into->is_pytorch = into->is_pytorch || other->is_pytorch;

    merge_work(&into->timed_work, &other->timed_work);
    merge_work(&into->untimed_work, &other->untimed_work);
}

bool counts_zero_is_unknown(const struct event_counts *counts)
{
    return counts->has_large_time && !counts->has_small_time;
}

/* The batch */

enum { LONGEST_PACKED_TEXT = sizeof(uint64_t) - 1, NOT_PACKED = 0 };

/* A short text as a number that no other text has: its bytes, above one byte with its length plus one. */
static inline uint64_t pack(struct slice text)
{
    if (text.length > LONGEST_PACKED_TEXT)
        return NOT_PACKED;
    uint64_t packed = text.length + 1;
    if (text.length > 0)
        packed |= decimal_load_short(text.data, text.length) << CHAR_BIT;
    return packed;
}

/* This is kept out of line, so that the usual path through batch_add_thread saves no registers. */
static __attribute__((noinline)) uint32_t look_up_thread(struct batch *batch, struct slice pid,
                                                         struct slice tid)
{
    thread_key_write(&batch->scratch, (struct thread_name){.process = pid, .thread = tid});
    return names_add(&batch->threads, buffer_slice(&batch->scratch));
}

uint32_t batch_add_thread(struct batch *batch, struct slice pid, struct slice tid)
{
    uint64_t process = pack(pid);
    uint64_t thread = pack(tid);
    if (process == NOT_PACKED || thread == NOT_PACKED)
        return look_up_thread(batch, pid, tid);

    struct recent_thread *recent = &batch->recent_threads[thread % BATCH_RECENT_THREADS];
    if (recent->process != process || recent->thread != thread) {
        recent->process = process;
        recent->thread = thread;
        recent->number = look_up_thread(batch, pid, tid);
    }
    return recent->number;
}

uint16_t batch_add_device(struct batch *batch, struct device_key key)
{
    struct device_key last = batch->last_device_key;
    if (names_count(&batch->devices) > 0 && key.type == last.type && key.id == last.id)
        return batch->last_device;
    batch->last_device_key = key;
    struct slice bytes = {.data = (const char *)&batch->last_device_key, .length = sizeof key};
    batch->last_device = (uint16_t)names_add(&batch->devices, bytes);
    return batch->last_device;
}

struct device_key batch_device_key(const struct batch *batch, uint32_t number)
{
    struct device_key key;
    memcpy(&key, names_text(&batch->devices, number), sizeof key);
    return key;
}

void batch_add_damage(struct batch *batch, uint64_t offset, enum damaged_text kind)
{
    incidents_add(&batch->counts.invalid_json, 1, offset);
    loss_sites_add(&batch->losses, batch->lists[BATCH_MEMORY_EVENTS].count, kind);
}

void batch_sort(struct batch *batch)
{
    loss_sites_finish(&batch->losses, &batch->lists[BATCH_MEMORY_EVENTS]);
    for (size_t i = 0; i < BATCH_LIST_COUNT; i++)
        record_sort(&batch->lists[i], &batch->spare);
}

void batch_clear(struct batch *batch)
{
    for (size_t i = 0; i < BATCH_LIST_COUNT; i++)
        batch->lists[i].count = 0;
    names_clear(&batch->names);
    names_clear(&batch->shapes);
    names_clear(&batch->threads);
    names_clear(&batch->devices);
    names_clear(&batch->series);
    names_clear(&batch->listed_counters);
    names_clear(&batch->listed_events);
    batch->counts = (struct event_counts){0};
    loss_sites_clear(&batch->losses);
    batch->excerpt.length = 0;
    memset(batch->recent_threads, 0, sizeof batch->recent_threads);
}

void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < BATCH_LIST_COUNT; i++)
        free(batch->lists[i].items);
    names_free(&batch->names);
    names_free(&batch->shapes);
    names_free(&batch->threads);
    names_free(&batch->devices);
    names_free(&batch->series);
    names_free(&batch->listed_counters);
    names_free(&batch->listed_events);
    loss_sites_free(&batch->losses);
    buffer_free(&batch->excerpt);
    buffer_free(&batch->scratch);
    free(batch->spare.items);
    *batch = (struct batch){0};
}
