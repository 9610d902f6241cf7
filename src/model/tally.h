/* tally.h - what a reader counts besides the records that it keeps. Empty when zeroed. */
#ifndef TRACEPEAK_MODEL_TALLY_H
#define TRACEPEAK_MODEL_TALLY_H

#include <stdbool.h>
#include <stdint.h>

struct incidents {
    uint64_t count, first_offset; /* offsets count bytes of the decompressed UTF-8 text */
};

struct extent {
    bool any;
    int64_t start, end;
};

enum incident {
    INCIDENT_DAMAGE,  /* invalid JSON */
    INCIDENT_LOST,    /* memory events that could not be read */
    INCIDENT_HOLE,    /* binary data in place of an unknown number of events */
    INCIDENT_UNTIMED, /* memory events with ts 0 */
    INCIDENT_BAD_SPAN,
    INCIDENT_COUNT,
};

struct tally {
    uint64_t events;
    struct incidents incidents[INCIDENT_COUNT];
    bool any_time, small_time, large_time; /* whether a ts of 0 means "unknown" hangs on the last two */
    bool operator_category;
    struct extent work[2][2]; /* [the span's category is unknown][its ts is 0] */
};

void tally_note(struct tally *tally, enum incident incident, uint64_t count, uint64_t offset);
void tally_merge(struct tally *into, const struct tally *later);

static inline void extent_add(struct extent *extent, int64_t start, int64_t end)
{
    if (!extent->any || start < extent->start)
        extent->start = start;
    if (!extent->any || end > extent->end)
        extent->end = end;
    extent->any = true;
}

static inline void extent_merge(struct extent *into, struct extent other)
{
    if (other.any)
        extent_add(into, other.start, other.end);
}

#endif
