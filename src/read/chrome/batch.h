/* batch.h - gives events their meaning: turns the fields of one stretch of a trace into records.
 * A batch numbers its own names, threads and devices, so that threads share nothing. Empty when zeroed. */
#ifndef TRACEPEAK_READ_CHROME_BATCH_H
#define TRACEPEAK_READ_CHROME_BATCH_H

#include "base/names.h"
#include "model/device.h"
#include "model/tally.h"
#include "model/wants.h"
#include "read/chrome/fields.h"
#include "store/record.h"

enum pile {
    PILE_MEMORY,
    PILE_HOST,
    PILE_GPU,
    PILE_EDGES,   /* B and E events, until they are joined */
    PILE_UNTIMED, /* ts 0, until the rest of the file shows what that means */
    PILE_COUNT,
};

struct recent_thread {
    uint64_t process, thread;
    uint32_t number;
};

struct batch {
    record_list piles[PILE_COUNT], spare;
    struct names names, shapes, devices;
    struct names threads; /* pid, a NUL, tid */
    struct buffer thread_key, excerpt;
    struct recent_thread recent_threads[31];
    uint32_t last_device;
    struct tally tally;
};

enum { MOST_DEVICES = 1024 };

/* The fields that batch_add needs besides those that the scanner always gives. */
uint32_t batch_fields_wanted(unsigned wants);
bool batch_wants_span(unsigned wants, const struct record *span);
/* The pile of a record whose time is known to be real. */
enum pile batch_pile_of(const struct record *record);
/* Adds a whole span to the extent of all work. */
void batch_note_work(struct tally *tally, const struct record *span, bool untimed);
/* Microseconds as text to nanoseconds. */
bool batch_parse_time(struct slice text, int64_t *time);

/* `offset` is the event's, for messages. Returns false if it is a memory event that is lost. */
bool batch_add(struct batch *batch, unsigned wants, const struct fields *fields, bool salvaged,
               uint64_t offset);
void batch_sort(struct batch *batch);
/* Empties the batch and keeps its memory. */
void batch_clear(struct batch *batch);
void batch_free(struct batch *batch);

#endif
