/* doubts.h - where damage lay among the memory events, so that their totals can later show what it cost.
 * Damage can stand for any number of events and leave no mark of them:
 *
 *     {"name": "[memory]", "ts": 10, ...},
 *     {"ph": "X", "name": "Prour": 990},
 *     {"name": "[memory]", "ts": 90, ...}
 *
 * Any that it stood for had times from 10 to 90. Memory follows the number of such places. Empty when zeroed.
 */
#ifndef TRACEPEAK_FORMATS_CHROME_DOUBTS_H
#define TRACEPEAK_FORMATS_CHROME_DOUBTS_H

#include "base/alloc.h"
#include "model/builder.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

enum doubt_kind {
    DOUBT_REPAIRED,    /* a whole event came of the text */
    DOUBT_PASSED_OVER, /* none did */
};

/* All damage between two memory events that follow one another in the file. */
struct doubt_site {
    size_t events_before; /* in its stretch of the file */
    int64_t previous;     /* the time of the event before it; UNKNOWN if there is none */
    int64_t next;         /* likewise */
    bool passed_over;
};

/* Of one stretch of the file. */
struct doubts {
    ARRAY(struct doubt_site) sites;
    size_t event_count; /* of memory events */
    int64_t first_time; /* of the first in the order of the file, if there are any */
    int64_t last_time;
};

/* Notes damage that comes after that many of the stretch's memory events. */
void doubts_add(struct doubts *doubts, size_t events_before, enum doubt_kind kind);

/* Ends the stretch. Its memory events must still be in the order of the file. */
void doubts_settle(struct doubts *doubts, const record_list *memory_events);

/* Extends a settled stretch by the one that follows it. */
void doubts_append(struct doubts *doubts, const struct doubts *next);

/* Extends a settled stretch by text that was passed over. */
void doubts_append_damage(struct doubts *doubts);

/* Gives the builder the times that the damage of a whole file casts doubt on. */
void doubts_report(const struct doubts *doubts, struct builder *builder);

/* Each leaves it empty, and the first keeps its memory. */
void doubts_clear(struct doubts *doubts);
void doubts_free(struct doubts *doubts);

#endif
