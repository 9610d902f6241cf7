/* batch.h - the records of one part of a trace. A batch numbers its own names, threads and devices, so
 * threads that fill batches share nothing. Memory follows the size of the part. A zeroed batch is empty. */
#ifndef TRACEPEAK_FORMATS_CHROME_BATCH_H
#define TRACEPEAK_FORMATS_CHROME_BATCH_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/names.h"
#include "formats/chrome/loss.h"
#include "model/device.h"
#include "model/extent.h"
#include "model/thread.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

/* What the reader counts of all events, whether or not it keeps them as records. The counts are plain data,
 * empty when zeroed, and those of two parts of a file merge in either order. */

/* How often one thing happened, and where first. */
struct incidents {
    uint64_t count;
    uint64_t first_offset; /* in bytes of the decompressed UTF-8 text */
};

/* Whether the last two are work shows only at the end of the file, so they are kept apart. */
struct work_extents {
    struct extent known;
    struct extent other;   /* of no known category */
    struct extent ignored; /* of one that in PyTorch's traces is no work */
};

struct event_counts {
    uint64_t events;

    struct incidents invalid_json;
    struct incidents holes;          /* binary data in place of an unknown number of events */
    struct incidents lost_memory;    /* memory events that could not be read */
    struct incidents untimed_memory; /* memory events with a "ts" of 0 */
    struct incidents bad_spans;      /* spans without a readable "ts" or "dur" */
    struct incidents lost_samples;   /* the same two for the samples of counters */
    struct incidents untimed_samples;
    struct incidents further_traces; /* the start of another trace, among the events */
    uint64_t async_spans;            /* if spans are wanted at all */

    bool has_time;       /* some event has a readable "ts" */
    bool has_small_time; /* one that is not 0, and at most COUNTS_LARGE_TIME */
    bool has_large_time;
    bool has_operators; /* some span has the category of PyTorch's operators */
    bool has_memory;    /* some event is one of PyTorch's memory events */
    bool is_pytorch;    /* some event is one that no other producer writes */

    /* The next two cover X events, and are filled only if spans are wanted. */
    struct work_extents timed_work;
    struct work_extents untimed_work; /* with a "ts" of 0 */
};

/* A "ts" of 10^9 microseconds, or about 17 minutes, in nanoseconds. */
#define COUNTS_LARGE_TIME INT64_C(1000000000000)

/* Adds `count` incidents, which may be none, at that offset. */
void incidents_add(struct incidents *incidents, uint64_t count, uint64_t offset);

/* Adds those of `other`. */
void incidents_merge(struct incidents *into, struct incidents other);

/* Adds the counts of another part of the same file. */
void counts_merge(struct event_counts *into, const struct event_counts *other);

/* Whether a "ts" of 0 stands for an unknown time, given the counts of a whole file. Kineto writes 0 among
 * times that are all large, but other producers do start their clocks at 0. */
bool counts_zero_is_unknown(const struct event_counts *counts);

/* Notes an event's time, in nanoseconds. */
static inline void counts_add_time(struct event_counts *counts, int64_t time)
{
    counts->has_time = true;
    if (time > COUNTS_LARGE_TIME)
        counts->has_large_time = true;
    else if (time != 0)
        counts->has_small_time = true;
}

/* Adds a whole span, unless it cannot be work. */
static inline void work_extents_add(struct work_extents *work, const struct record *span)
{
    /* The outermost Python frames begin before the work, and cover the profiler's own start and end. */
    if (span->kind == RECORD_FRAME)
        return;
    bool known_by_name = span->flags & (RECORD_STEP | RECORD_PHASE);
    if (span->kind == RECORD_IGNORED)
        extent_add(&work->ignored, span->time, span->span.end);
    else if (span->kind == RECORD_OTHER && !known_by_name)
        extent_add(&work->other, span->time, span->span.end);
    else
        extent_add(&work->known, span->time, span->span.end);
}

/* The batch */

enum batch_list {
    BATCH_MEMORY_EVENTS,
    BATCH_HOST_SPANS,
    BATCH_GPU_SPANS,
    BATCH_EDGES,   /* B and E events */
    BATCH_UNTIMED, /* what would be in one of the first three, but has a "ts" of 0 */
    BATCH_SAMPLES, /* of counters; each has the number of its series as its address */
    BATCH_LIST_COUNT,
};

/* The number of slots is a prime, so that the last digits of a thread's name affect its slot. */
enum { BATCH_RECENT_THREADS = 31 };

/* A thread whose two texts are short enough to be compared as numbers. Unused while they are 0. */
struct recent_thread {
    uint64_t process;
    uint64_t thread;
    uint32_t number;
};

struct batch {
    record_list lists[BATCH_LIST_COUNT];
    struct names names;           /* as the file has them */
    struct names shapes;          /* likewise */
    struct names threads;         /* keys of model/thread.h */
    struct names devices;         /* for batch_device_key */
    struct names series;          /* of counters, as keys that counters.c makes */
    struct names listed_counters; /* NAME:KEY of any counters */
    struct names listed_events;   /* the names that those come from */
    struct event_counts counts;
    struct loss_sites losses;
    struct buffer excerpt; /* for excerpt_write, if one was asked for */

    /* The rest is for the functions below. */
    struct recent_thread recent_threads[BATCH_RECENT_THREADS];
    struct device_key last_device_key; /* if there is any device */
    uint16_t last_device;
    struct buffer scratch; /* for anyone who fills the batch, between calls */
    record_list spare;
};

/* A sink gets each batch, sorted, in the order of the file, on one thread at a time. `receive` borrows the
 * batch and may change it. It returns false and fills `error` to stop the reading. */
struct batch_sink {
    bool (*receive)(void *context, struct batch *batch, struct error *error);
    void *context;
};

/* The batch's number for the thread. Most calls need no lookup in a table. Two slices are passed in
 * registers, which a struct thread_name is not. */
uint32_t batch_add_thread(struct batch *batch, struct slice pid, struct slice tid);

/* The batch's number for the device. Past 65,536 devices it wraps round, but the builder refuses far fewer
 * before any record is used. */
uint16_t batch_add_device(struct batch *batch, struct device_key key);

/* The key of the device with that number, which is below names_count(&batch->devices). */
struct device_key batch_device_key(const struct batch *batch, uint32_t number);

/* Copies the record into that list. */
static inline void batch_add_record(struct batch *batch, enum batch_list list, const struct record *record)
{
    *ARRAY_PUSH(batch->lists[list]) = *record;
}

/* Counts invalid JSON at that offset, which comes after all of the batch's events so far. */
void batch_add_damage(struct batch *batch, uint64_t offset, enum damaged_text kind);

/* Finishes the loss sites, and puts each list in the order of record_sort. */
void batch_sort(struct batch *batch);

/* Empties the batch, and keeps its memory for the next part. */
void batch_clear(struct batch *batch);

/* Frees the batch's memory, and leaves it empty. */
void batch_free(struct batch *batch);

#endif
