#include "model/tally.h"

void tally_note(struct tally *tally, enum incident incident, uint64_t count, uint64_t offset)
{
    struct incidents *incidents = &tally->incidents[incident];
    if (count && (!incidents->count || offset < incidents->first_offset))
        incidents->first_offset = offset;
    incidents->count += count;
}

void tally_merge(struct tally *into, const struct tally *later)
{
    into->events += later->events;
    for (enum incident i = 0; i < INCIDENT_COUNT; i++)
        tally_note(into, i, later->incidents[i].count, later->incidents[i].first_offset);
    into->any_time |= later->any_time;
    into->small_time |= later->small_time;
    into->large_time |= later->large_time;
    into->operator_category |= later->operator_category;
    for (int i = 0; i < 4; i++)
        extent_merge(&into->work[i / 2][i % 2], later->work[i / 2][i % 2]);
}
