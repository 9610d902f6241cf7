/* loss.h - judges which memory events damaged text may have cost, so that the user is told when figures may
 * be wrong. */
#ifndef TRACEPEAK_FORMATS_CHROME_LOSS_H
#define TRACEPEAK_FORMATS_CHROME_LOSS_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "model/builder.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

/* What damaged text held. Each function reads its text a fixed number of times. */

/* How often the key "Device Type" occurs. Only memory events have it, so it counts them even in text that
 * may quote their name for other reasons, such as a trace's metadata. */
uint64_t loss_count_device_keys(struct slice text);

/* The number of memory events that left a name or a key in text that could not be read. */
uint64_t loss_count_memory_events(struct slice text);

/* Whether part of the text was overwritten with NULs, which may have replaced whole events without a sign.
 * This is the test for an event that the salvager could read. */
bool loss_is_zero_filled(struct slice text);

/* Whether the text was overwritten with NULs or with any other binary data. This is the test for text that
 * has no structure: in a name, the same control bytes would be harmless. */
bool loss_is_overwritten(struct slice text);

/* Where the damage lay among the memory events. Their totals can later show what it cost, although damage
 * can replace any number of events and leave no sign of them:
 *
 *     {"name": "[memory]", "ts": 10, ...},
 *     {"ph": "X", "name": "Prour": 990},
 *     {"name": "[memory]", "ts": 90, ...}
 *
 * Any events that were lost here had times from 10 to 90. Memory follows the number of such places. */

enum damaged_text {
    DAMAGED_TEXT_REPAIRED, /* a whole event came of the text */
    DAMAGED_TEXT_SKIPPED,  /* none did */
};

/* All damage between two memory events that follow one another in the file. */
struct loss_site {
    size_t events_before; /* in its part of the file */
    int64_t previous;     /* the time of the event before it; UNKNOWN if there is none */
    int64_t next;         /* likewise */
    bool was_skipped;
};

/* The sites in one part of the file. A zeroed struct is empty. */
struct loss_sites {
    ARRAY(struct loss_site) sites;
    size_t event_count; /* of memory events */
    int64_t first_time; /* of the first in the order of the file, if there are any */
    int64_t last_time;
};

/* Notes damage that comes after that many of the part's memory events. */
void loss_sites_add(struct loss_sites *losses, size_t events_before, enum damaged_text kind);

/* Ends the part, and gives each site its times. The memory events must still be in the order of the file. */
void loss_sites_finish(struct loss_sites *losses, const record_list *memory_events);

/* Extends a finished part by the one that follows it. */
void loss_sites_append(struct loss_sites *losses, const struct loss_sites *next);

/* Extends a finished part by text that was skipped. */
void loss_sites_append_skipped(struct loss_sites *losses);

/* Tells the builder between which times memory events may be missing, given the sites of a whole file. */
void loss_sites_report(const struct loss_sites *losses, struct builder *builder);

/* Both leave the struct empty. loss_sites_clear keeps its memory. */
void loss_sites_clear(struct loss_sites *losses);
void loss_sites_free(struct loss_sites *losses);

#endif
