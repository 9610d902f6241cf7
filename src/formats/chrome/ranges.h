/* ranges.h - reads the whole list of events, a range of about 2 MiB at a time, on one thread or several.
 * Each range gives one batch. Memory follows the number of threads, and what the sink gets adds up to the
 * same on any number of them. */
#ifndef TRACEPEAK_FORMATS_CHROME_RANGES_H
#define TRACEPEAK_FORMATS_CHROME_RANGES_H

#include "base/error.h"
#include "formats/chrome/batch.h"
#include "formats/chrome/events.h"

/* Reads from where the reader's input stands to the end of the list, where it leaves the input. Never returns
 * EVENTS_MORE. With EVENTS_FAILED, the reader or the sink has filled `error`. */
enum events_status ranges_read_in_turn(struct event_reader *reader, struct batch_sink sink,
                                       struct error *error);

/* Does the same, but the threads of the reader's options share the ranges of a plain file. The input may then
 * hold no text afterwards. Any other source is read in turn. */
enum events_status ranges_read_in_parallel(struct event_reader *reader, struct batch_sink sink,
                                           struct error *error);

#endif
