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

void parcel_notes(struct parcel *parcel, finding_list *notes)
{
    size_t count = notes->count;
    parcel_bytes(parcel, &count, sizeof count);
    for (size_t i = 0; i < count; i++) {
        struct joined whole = {0};
        enum severity severity = parcel->packed ? notes->items[i].severity : SEVERITY_NOTE;
        if (parcel->packed)
            whole = joined_text(notes->items[i].cause, notes->items[i].remedy);
        parcel_bytes(parcel, &severity, sizeof severity);
        parcel_bytes(parcel, &whole, sizeof whole);
        if (!parcel->packed)
            findings_add_joined(notes, severity, "%s", whole.text);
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
