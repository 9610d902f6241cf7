/* damage.h - what was wrong with a trace's file, in its reader's words, and what that cost.
 * It holds one warning for each kind of damage, not one for each place. Empty when zeroed. */
#ifndef TRACEPEAK_MODEL_DAMAGE_H
#define TRACEPEAK_MODEL_DAMAGE_H

#include "base/alloc.h"
#include "base/finding.h"
#include "model/extent.h"

#include <stdbool.h>

/* The consequence that a reader gives for damage in which it saw no memory event. Only the totals can show
 * that there was none; see damage_confirm_no_loss. */
#define DAMAGE_REST_WAS_READ "the rest was read"

enum damage_cost {
    DAMAGE_SUSPECTED,     /* the file is valid, but looks like one that was harmed */
    DAMAGE_SPARES_MEMORY, /* the file is faulty, but no memory event is seen to be lost to this fault */
    DAMAGE_LOSES_MEMORY,  /* memory events are missing, or may be */
};

struct damage {
    finding_list warnings; /* in the order in which they were added */
    bool faulty;           /* some of it is more than a suspicion */
    bool incomplete;       /* some of it loses memory events */

    /* The times of the memory events that damaged text may have stood for, in no order. A total that jumps
     * there shows that it did. */
    ARRAY(struct extent) doubts;
    bool beyond_totals; /* some of that text lay before or after all totals that could show a loss */
};

/* Adds the warning "CAUSE; CONSEQUENCE", and copies both texts. */
void damage_add(struct damage *damage, enum damage_cost cost, const char *cause, const char *consequence);

/* Adds all of `other` but its doubts, with "SUBJECT: " before each cause unless `subject` is NULL. */
void damage_add_all(struct damage *damage, const char *subject, const struct damage *other);

/* Makes the warnings that end in DAMAGE_REST_WAS_READ say that nothing was lost. */
void damage_confirm_no_loss(struct damage *damage);

/* Frees the warnings and the doubts, and leaves the struct empty. */
void damage_free(struct damage *damage);

#endif
