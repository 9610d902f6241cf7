/* events.h - reads a part of the list of events into a batch.
 * Each event goes to the scanner, then to yajl if the scanner declines, then to the salvager if yajl
 * refuses. What happens at an event depends only on the text from there on, so any thread that starts at
 * the same event gets the same result. A reader holds one read or one event, and a scanner's memo. */
#ifndef TRACEPEAK_FORMATS_CHROME_EVENTS_H
#define TRACEPEAK_FORMATS_CHROME_EVENTS_H

#include "base/error.h"
#include "formats/chrome/batch.h"
#include "formats/chrome/excerpt.h"
#include "formats/chrome/fields.h"
#include "formats/chrome/scan/memo.h"
#include "formats/options.h"
#include "input/read_buffer.h"
#include "input/source.h"

#include <stdbool.h>
#include <stdint.h>

struct event_request {
    struct read_options options;
    bool skips_memory_events;             /* counters take their place */
    const struct excerpt_bounds *excerpt; /* if not NULL, batches get the text of the events within it */
};

/* Where a reader's input stands. */
enum events_status {
    EVENTS_MORE,   /* between two events, or so it seems */
    EVENTS_CLOSED, /* at the bracket that ends the list */
    EVENTS_ENDED,  /* the text ended between events */
    EVENTS_CUT,    /* the text ended inside one */
    EVENTS_FAILED,
};

/* A reader is for one thread. Between calls, its owner may move the input and set `needs_commas`. */
struct event_reader {
    const struct event_request *request;
    struct read_buffer input;
    bool needs_commas; /* JSON Lines do not */

    unsigned decoded; /* the request's wants, less memory events if counters take their place */
    bool comma_due;   /* an event came last */
    struct field_space space;
    struct scan_memo *memo;
};

/* The input stands at the start of the text. The request and the source must outlive the reader. */
void events_open(struct event_reader *reader, const struct event_request *request, struct source *source);

/* Frees what the reader holds. */
void events_close(struct event_reader *reader);

/* The offset in the text at which the input stands. */
uint64_t events_position(const struct event_reader *reader);

/* Replaces the contents of `batch` by the events that start before the offset `until`, sorted. No comma may
 * be due where the input stands, and with EVENTS_MORE it is left at the brace of the next event.
 * With EVENTS_FAILED it fills `error`: a read failed, or an event passed a limit. */
enum events_status events_read(struct event_reader *reader, uint64_t until, struct batch *batch,
                               struct error *error);

#endif
