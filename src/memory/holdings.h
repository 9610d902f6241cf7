/* holdings.h - what each role and each owner holds of a device over the whole window, and each phase's peak.
 * One replay. Memory follows the live blocks and the distinct owners. Sizes are bytes, and times are
 * nanoseconds since time zero. */
#ifndef TRACEPEAK_MEMORY_HOLDINGS_H
#define TRACEPEAK_MEMORY_HOLDINGS_H

#include "blocks/log.h"
#include "memory/moment.h"
#include "memory/summary.h"
#include "model/window.h"

#include <stdint.h>

struct holding {
    int64_t highest;           /* at any moment */
    int64_t saving;            /* the peak, less the highest that the level without it ever gets */
    uint32_t next_phase;       /* in which it gets that high; NAME_NONE if that is at the window's start */
    bool next_has_activations; /* any are live at that moment */
    double byte_time;          /* the sum of what it holds over time */
};

/* The highest level that an allocation in one phase reached. */
struct phase_peak {
    uint32_t phase;
    uint32_t owner; /* of that allocation; under BY_STACK, its owner under BY_FRAME */
    int64_t level;
    int64_t time;
    bool has_activations; /* any are live then */
};

/* Of one device. Empty when zeroed. */
struct holdings {
    struct names owner_names;
    ARRAY(struct holding) owners; /* by the number of the name */
    struct holding roles[ROLE_COUNT];
    struct holding older; /* the memory from before the trace */

    struct names phase_names;
    struct names peak_owner_names;
    ARRAY(struct phase_peak) peaks; /* highest first */
};

/* Overwrites one of `holdings` for each device of the summary, which must be of the log's trace and this
 * window. `only_in` is NULL for all owners, or else has an explanation for each device, whose owners alone
 * are followed. Free each with holdings_free. */
void holdings_measure(struct block_log *log, struct window window, const struct summary *summary,
                      enum grouping by, const struct explanation *only_in, struct holdings *holdings);

/* The holding of the owner, or of OWNER_OLDER, with that name; NULL if there is none. */
const struct holding *holdings_find(const struct holdings *holdings, const char *owner);

/* Leaves them empty. */
void holdings_free(struct holdings *holdings);

#endif
