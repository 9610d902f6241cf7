#include "formats/chrome/counts.h"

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
