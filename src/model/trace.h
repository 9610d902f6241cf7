/* trace.h - a trace that has been read: its records in time order, and what is known of it as a whole.
 * Memory follows the number of distinct names, devices and steps; the records are in stores. */
#ifndef TRACEPEAK_MODEL_TRACE_H
#define TRACEPEAK_MODEL_TRACE_H

#include "read/chrome/document.h"
#include "store/store.h"

struct device {
    struct device_key key;
    char name[32];
    int64_t capacity;           /* bytes; UNKNOWN if the trace does not say */
    uint64_t events, addressed; /* memory events, and those among them with an address */
    /* The earliest memory event, the earliest that gives the baseline, and the earliest failed request. */
    struct record first, anchor, first_failure;
    bool has_anchor, has_failure;
};

/* What a trace has, of the parts that were wanted. Analyses ask this, and never which format it came from. */
struct trace_contents {
    bool operators; /* spans that can own a block: PyTorch's operators, or spans of no known category */
    bool frames;    /* Python calls */
    bool shapes;    /* operators' input shapes */
    bool gpu_work;  /* kernels, copies or fills */
};

/* Empty when zeroed. */
struct trace {
    struct trace_contents has;
    int64_t rank;           /* in a distributed job; UNKNOWN if the trace does not say */
    int64_t event_count;    /* of all kinds, kept or not */
    int64_t unranked_spans; /* spans of no known category, in a trace that also has PyTorch's operators */
    struct store piles[PILE_COUNT];
    struct names names, shapes, threads, device_keys;
    ARRAY(struct device) devices;
    record_list steps; /* by start */
    struct document document;
    unsigned wants;
    uint64_t bytes_moved;
    uint64_t kinds[RECORD_IGNORED + 1]; /* the records kept, by kind */
    struct extent memory, work;         /* of memory events; of all spans that are work */
    bool zero_is_unknown;               /* records with ts 0 were left out */
    bool has_main_thread;
    struct record first_host_span;
};

/* Whether the stores gave all their records. Call it before any result of a sweep is used. */
bool trace_check(const struct trace *trace, struct error *error);
void trace_free(struct trace *trace);

/* Each gives a cursor over those records in time order, which the caller closes. */
struct cursor *trace_open_memory_events(struct trace *trace);
struct cursor *trace_open_host_spans(struct trace *trace);
struct cursor *trace_open_gpu_spans(struct trace *trace);

/* Time zero: the first memory event, or without one the start of the work. */
int64_t trace_origin(const struct trace *trace);
/* The thread with the steps, else the one that starts first. */
uint32_t trace_main_thread(const struct trace *trace);
bool trace_is_operator(const struct trace *trace, const struct record *span);
void trace_name_device(struct device_key key, char *name, size_t size);

static inline const char *trace_span_name(const struct trace *trace, const struct record *span)
{
    return names_text(&trace->names, span->span.name);
}

/* Whether every memory event was read. */
bool trace_is_complete(const struct trace *trace);
/* Adds a warning for each kind of damage. Returns whether there was any that --strict refuses. */
bool trace_describe_damage(const struct trace *trace, finding_list *notes);

#endif
