/* ledger.h - follows one device's level and what each of any number of holders has of it, and gives each its
 * saving: how far the peak would fall if it held nothing.
 *
 * Between two of its own changes a holder has a fixed amount, so the level without it is highest where the
 * level is. The ledger keeps the highest level since each earlier time, and asks for that only when a holder
 * changes. A change so costs a logarithm, however many holders there are. Sizes are bytes. */
#ifndef TRACEPEAK_MEMORY_LEDGER_H
#define TRACEPEAK_MEMORY_LEDGER_H

#include "base/alloc.h"

#include <stdbool.h>
#include <stdint.h>

/* What the program was doing at a level. The ledger only keeps it for the caller. */
struct level_cause {
    uint32_t phase;
    bool has_activations; /* any were live */
};

/* Zeroed, it has held nothing so far. Callers may read the members but for the last two. */
struct holder {
    int64_t held;
    bool is_settled;                  /* the next three are set */
    int64_t highest;                  /* of what it has held */
    int64_t peak_without;             /* the highest level less what it held then */
    struct level_cause cause_without; /* the `cause` of that level */
    double byte_time;                 /* the sum of what it held over time */
    uint64_t since;                   /* the first level at which it has held this much */
    int64_t since_time;
};

struct ledger_entry {
    uint64_t position;
    int64_t level;
    struct level_cause cause;
};

/* Empty when zeroed. */
struct ledger {
    ARRAY(struct ledger_entry) maxima; /* each level that no later one reaches, so they fall */
    uint64_t level_count;
    int64_t start_time; /* of the first level */
};

/* Adds the device's next level. */
void ledger_add_level(struct ledger *ledger, int64_t time, int64_t level, struct level_cause cause);

/* The highest of the levels from that position on, at which there must be one. They count from 0. */
const struct ledger_entry *ledger_highest_since(const struct ledger *ledger, uint64_t position);

/* Sets what the holder has from the next level on. Before the first level, that is all that it does. */
void ledger_set(const struct ledger *ledger, struct holder *holder, int64_t time, int64_t held);

/* Brings the holder's figures up to the last level, of which there must be one. */
void ledger_settle(const struct ledger *ledger, struct holder *holder, int64_t time);

/* Of a settled holder. It is never negative. */
int64_t ledger_saving(const struct ledger *ledger, const struct holder *holder);

void ledger_free(struct ledger *ledger);

#endif
