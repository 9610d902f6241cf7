#include "cli/parcel.h"

#include <assert.h>

void parcel_bytes(struct parcel *parcel, void *data, size_t size)
{
    if (parcel->packed) {
        buffer_append(parcel->packed, data, size);
    } else if (size) {
        assert(size <= parcel->rest.length);
        memcpy(data, parcel->rest.data, size);
        parcel->rest = (struct slice){parcel->rest.data + size, parcel->rest.length - size};
    }
}

void parcel_notes(struct parcel *parcel, note_list *notes)
{
    size_t count = notes->count;
    parcel_bytes(parcel, &count, sizeof count);
    for (size_t i = 0; i < count; i++) {
        size_t size = parcel->packed ? strlen(notes->items[i].text) + 1 : 0;
        parcel_bytes(parcel, &size, sizeof size);
        if (!parcel->packed)
            *ARRAY_PUSH(*notes) = (struct note){.text = alloc_zeroed(size, 1)};
        parcel_bytes(parcel, &notes->items[i].level, sizeof notes->items[i].level);
        parcel_bytes(parcel, notes->items[i].text, size);
    }
}

void parcel_jobs(struct parcel *parcel, struct group *group)
{
    for (struct job *job = group->jobs; job < group->jobs + group->experiment->runs.count; job++) {
        struct summary *summary = &job->summary;
        parcel_bytes(parcel, &job->facts, sizeof job->facts);
        parcel_bytes(parcel, &summary->duration, sizeof summary->duration);
        parcel_bytes(parcel, &summary->devices.count, sizeof summary->devices.count);
        ARRAY_RESERVE(summary->devices, summary->devices.count);
        parcel_bytes(parcel, summary->devices.items, summary->devices.count * sizeof *summary->devices.items);
        parcel_notes(parcel, &job->notes);
    }
}
