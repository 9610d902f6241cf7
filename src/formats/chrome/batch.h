/* batch.h - the records of one stretch of a trace. A batch numbers its own names, threads and devices, so
 * that threads which fill batches share nothing. Memory follows the stretch. Empty when zeroed. */
#ifndef TRACEPEAK_FORMATS_CHROME_BATCH_H
#define TRACEPEAK_FORMATS_CHROME_BATCH_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/names.h"
#include "formats/chrome/counts.h"
#include "formats/chrome/doubts.h"
#include "model/device.h"
#include "model/thread.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

enum batch_list {
    BATCH_MEMORY_EVENTS,
    BATCH_HOST_SPANS,
    BATCH_GPU_SPANS,
    BATCH_EDGES,   /* B and E events */
    BATCH_UNTIMED, /* what would be in one of the first three, but has a "ts" of 0 */
    BATCH_SAMPLES, /* of counters; each has the number of its series as its address */
    BATCH_LIST_COUNT,
};

/* A prime, so that the last digits of a thread's name bear on its slot. */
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
    struct names series;          /* of counters, for samples_series */
    struct names listed_counters; /* NAME:KEY of any counters */
    struct names listed_events;   /* the names that those come from */
    struct event_counts counts;
    struct doubts doubts;
    struct buffer excerpt; /* for excerpt_write, if one was asked for */

    /* The rest is for the functions below. */
    struct recent_thread recent_threads[BATCH_RECENT_THREADS];
    struct device_key last_device_key; /* if there is any device */
    uint16_t last_device;
    struct buffer scratch; /* for anyone who fills the batch, between calls */
    record_list spare;
};

/* Gets each batch, sorted, in the order of the file, on one thread at a time. `take` borrows the batch and
 * may change it. It returns false and fills `error` to stop the reading. */
struct batch_sink {
    bool (*take)(void *context, struct batch *batch, struct error *error);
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
void batch_add_damage(struct batch *batch, uint64_t offset, enum doubt_kind kind);

/* Settles the doubts, and puts each list in the order of record_sort. */
void batch_sort(struct batch *batch);

/* Empties the batch, and keeps its memory for the next stretch. */
void batch_clear(struct batch *batch);

/* Leaves it empty. */
void batch_free(struct batch *batch);

#endif
