/* events.h - reads a stretch of the list of events into a batch.
 * Each event goes to the scanner, then to yajl if the scanner declines, then to the salvager if yajl
 * refuses. What happens at an event depends only on the text from there on, so any thread that starts at
 * the same event gets the same result. */
#ifndef TRACEPEAK_READ_CHROME_EVENTS_H
#define TRACEPEAK_READ_CHROME_EVENTS_H

#include "input/read_buffer.h"
#include "read/chrome/batch.h"
#include "read/chrome/excerpt.h"
#include "read/chrome/scan/scan.h"

struct read_options {
    unsigned wants;
    scan_function *scan;           /* NULL sends every event through yajl */
    const struct excerpt *excerpt; /* if not NULL, batches get the text of its events */
    size_t threads;
    size_t chunk_bytes, range_bytes; /* of one read, and of one batch; 0 for the defaults */
};

enum events_status {
    EVENTS_PAUSED, /* at the start of an event */
    EVENTS_CLOSED, /* at the bracket that ends the list */
    EVENTS_ENDED,  /* the text ended between events */
    EVENTS_CUT,    /* the text ended inside one */
    EVENTS_FAILED,
};

struct event_reader {
    const struct read_options *options;
    bool lines; /* JSON Lines need no commas */
    bool comma_due;
    struct read_buffer tape;
    struct field_space space;
    struct scan_memo *memo;
};

void events_open(struct event_reader *reader, const struct read_options *options, struct source *source);
void events_close(struct event_reader *reader);

/* Reads the events that start before the offset `until`. */
enum events_status events_read(struct event_reader *reader, uint64_t until, struct batch *batch,
                               struct error *error);

/* Gets each batch, sorted, in the order of the file, on one thread at a time. */
struct batch_sink {
    bool (*take)(void *context, struct batch *batch, struct error *error);
    void *context;
};

/* Reads to the end of the list, where it leaves the reader's tape. With `parallel`, threads share a
 * plain file's ranges. */
enum events_status events_read_all(struct event_reader *reader, bool parallel, struct batch_sink sink,
                                   struct error *error);

#endif
