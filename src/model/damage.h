/* damage.h - what was wrong with a trace's file, in its reader's words, and what that cost.
 * It holds one warning for each kind of damage, not one for each place. Empty when zeroed. */
#ifndef TRACEPEAK_MODEL_DAMAGE_H
#define TRACEPEAK_MODEL_DAMAGE_H

#include "base/finding.h"

#include <stdbool.h>

enum damage_cost {
    DAMAGE_SUSPECTED,     /* the file is valid, but looks like one that was harmed */
    DAMAGE_SPARES_MEMORY, /* the file is faulty, but this fault lost no memory event */
    DAMAGE_LOSES_MEMORY,  /* memory events are missing, or may be */
};

struct damage {
    finding_list warnings; /* in the order in which they were added */
    bool faulty;           /* some of it is more than a suspicion */
    bool incomplete;       /* some of it loses memory events */
};

/* Adds the warning "CAUSE; CONSEQUENCE", and copies both texts. */
void damage_add(struct damage *damage, enum damage_cost cost, const char *cause, const char *consequence);

/* Leaves it empty. */
void damage_free(struct damage *damage);

#endif
