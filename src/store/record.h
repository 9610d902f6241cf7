/* record.h - one event, in the fixed size in which it is stored. Times are nanoseconds on the trace's clock.
 */
#ifndef TRACEPEAK_STORE_RECORD_H
#define TRACEPEAK_STORE_RECORD_H

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>

/* Keeps the difference of any two times within 64 bits. */
#define LATEST_TIME INT64_C(4000000000000000000)

enum record_kind {
    RECORD_MEMORY,
    RECORD_FAILURE, /* [OutOfMemory] */
    RECORD_OPERATOR,
    RECORD_ANNOTATION,
    RECORD_FRAME,   /* a Python call */
    RECORD_LAUNCH,  /* a call into the GPU's runtime */
    RECORD_GPU,     /* a kernel, copy or fill */
    RECORD_OTHER,   /* a span of no known category */
    RECORD_IGNORED, /* a span that is not work */
};

enum record_flag {
    RECORD_HAS_ADDRESS = 1 << 0,
    RECORD_STEP = 1 << 1,
    RECORD_PHASE = 1 << 2,
    RECORD_BEGIN = 1 << 3, /* one end of a B/E pair, until the two are joined */
    RECORD_END = 1 << 4,
    RECORD_JOINED = 1 << 5,
};

struct record {
    int64_t time;
    union {
        struct {
            int64_t bytes, total, reserved; /* the last two may be UNKNOWN */
            uint64_t address;
        } memory;
        struct {
            int64_t end;
            int64_t correlation;   /* ties GPU work to its launch; may be UNKNOWN */
            uint32_t name, shapes; /* `shapes` may be NAME_NONE */
            uint32_t depth;        /* of a joined pair, which orders pairs with equal times */
        } span;
    };
    uint32_t thread;
    uint16_t device;
    uint8_t kind, flags;
};

typedef ARRAY(struct record) record_list;

static inline bool record_is_span(const struct record *record)
{
    return record->kind > RECORD_FAILURE;
}

/* By time, and a span before those inside it. Records that tie keep their order in the file. */
static inline bool record_before(const struct record *a, const struct record *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    if (!record_is_span(a) || !record_is_span(b))
        return record_is_span(a) && !record_is_span(b);
    return a->span.end != b->span.end ? a->span.end > b->span.end : a->span.depth < b->span.depth;
}

/* A stable sort that is linear on input in order. `spare` is scratch space that the caller keeps. */
void record_sort(record_list *list, record_list *spare);

#endif
