/* record.h - one event, in 48 bytes, and the order of events.
 * Times are nanoseconds on the trace's clock. Names, threads and devices are numbers that the trace gives. */
#ifndef TRACEPEAK_STORE_RECORD_H
#define TRACEPEAK_STORE_RECORD_H

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>

/* Keeps the difference of any two times within 64 bits. */
#define LATEST_TIME INT64_C(4000000000000000000)

enum record_kind {
    RECORD_MEMORY,     /* an allocation or a free */
    RECORD_FAILURE,    /* a request that was refused: [OutOfMemory] */
    RECORD_LEVEL,      /* the device's totals before all else; without a total, `bytes` is its level */
    RECORD_SEGMENT,    /* the allocator reserves the bytes at the address, or below 0 gives them back */
    RECORD_MAPPING,    /* the same for a part of an expandable segment */
    RECORD_RELEASE,    /* the block at the address, which was freed before, can be used again */
    RECORD_LOG_ENTRY,  /* an entry of blocks/log.h, and no event of a trace */
    RECORD_OPERATOR,   /* such as aten::mm */
    RECORD_ANNOTATION, /* a range that the program named */
    RECORD_FRAME,      /* a Python call */
    RECORD_LAUNCH,     /* a call into the GPU's runtime */
    RECORD_GPU,        /* a kernel, copy or fill */
    RECORD_OTHER,      /* a span of no known category */
    RECORD_IGNORED,    /* a span that is not work */
};

enum record_flag {
    RECORD_HAS_ADDRESS = 1 << 0, /* `memory.address` is known */
    RECORD_STEP = 1 << 1,        /* the span is a step of the loop */
    RECORD_PHASE = 1 << 2,       /* the span can be a phase of a step */
    RECORD_BEGIN = 1 << 3,       /* the first half of a B/E pair, until the two are joined */
    RECORD_END = 1 << 4,         /* the second half */
    RECORD_JOINED = 1 << 5,      /* the span was made from such a pair */
    RECORD_BACKWARD = 1 << 6,    /* the span is the autograd engine at work on one node */
    RECORD_HAS_REQUEST = 1 << 7, /* `memory.requested` stands in place of `memory.reserved` */
};

struct record {
    int64_t time; /* of a span, its start */
    /* The kind tells which of these is in use. */
    union {
        struct {
            int64_t bytes; /* below 0 for a free */
            int64_t total; /* bytes allocated on the device afterwards; may be UNKNOWN */
            union {
                int64_t reserved;  /* bytes that its allocator holds; may be UNKNOWN */
                int64_t requested; /* what was asked for, by an allocation that leaves that as it was */
            };
            union {
                uint64_t address;
                int64_t device_free; /* of a failed request, in a trace that has the layout */
            };
        } memory;
        struct {
            int64_t end;
            /* Ties GPU work to its launch, or an operator to its node in the backward pass. May be UNKNOWN.
             */
            int64_t correlation;
            uint32_t name;
            uint32_t shapes;   /* the name of its input shapes; may be NAME_NONE */
            uint32_t depth;    /* of a joined pair, which orders pairs with equal times */
            uint32_t category; /* of a joined pair: the name that is its B event's "cat" */
        } span;
        struct {
            int64_t bytes;
            union {
                uint64_t address;
                int64_t level;
            };
            uint32_t site;
            uint32_t annotations;
            uint32_t phase;
            uint32_t shapes;
        } entry;
    };
    union {
        uint32_t thread; /* without WANT_BLOCKS, a memory event's names only its process, or is NAME_NONE */
        uint32_t stack;  /* of a memory event, in a trace that has stacks; see trace_thread_of */
        uint32_t pool;   /* of a segment or a mapping; see model/allocator.h */
        uint32_t slot;   /* of a log's entry */
    };
    uint16_t device;
    uint8_t kind;  /* an enum record_kind */
    uint8_t flags; /* any of enum record_flag */
};

_Static_assert(sizeof(struct record) == 48, "spill_file.c packs a record as six words");

typedef ARRAY(struct record) record_list;

/* Whether the record lasts for a time, as opposed to a memory event. */
static inline bool record_is_span(const struct record *record)
{
    switch (record->kind) {
    case RECORD_MEMORY:
    case RECORD_FAILURE:
    case RECORD_LEVEL:
    case RECORD_SEGMENT:
    case RECORD_MAPPING:
    case RECORD_RELEASE:
    case RECORD_LOG_ENTRY:
        return false;
    default:
        return true;
    }
}

/* Whether `a` must come before `b`: by time, and a span before what lies inside it. False for a tie. */
static inline bool record_before(const struct record *a, const struct record *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    if (!record_is_span(a))
        return false;
    if (!record_is_span(b))
        return true;
    if (a->span.end != b->span.end)
        return a->span.end > b->span.end;
    return a->span.depth < b->span.depth;
}

/* Sorts by record_before; ties keep their order. Linear on input that is in order already.
 * `spare` is scratch space that the caller keeps between calls and frees. The two lists may swap their items.
 */
void record_sort(record_list *list, record_list *spare);

#endif
