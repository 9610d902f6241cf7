/* owners.h - who owns a block: the name that --by makes of its location and its role. And bytes by owner. */
#ifndef TRACEPEAK_BLOCKS_OWNERS_H
#define TRACEPEAK_BLOCKS_OWNERS_H

#include "base/buffer.h"
#include "base/finding.h"
#include "base/names.h"
#include "blocks/sites.h"

#include <stdint.h>

#define OUTSIDE_MODULES "(outside any module)"
#define BACKWARD_OUTSIDE_LAYERS "(backward, no layer)"
#define OUTSIDE_USER_CALLS "(no user frame)"
#define OWNER_OPTIMIZER "(optimizer)"
/* Memory that was allocated before the recording started. */
#define OWNER_OLDER "(before the trace)"
/* What the allocator's total holds beyond all that the events explain. It may be negative. */
#define OWNER_UNACCOUNTED "(unaccounted)"
/* This follows the module or the call that a block from the backward pass goes to. */
#define BACKWARD_SUFFIX " (backward)"

enum grouping {
    BY_DEFAULT = -1, /* none was chosen; grouping_settle picks one */
    BY_OP,           /* the innermost operator that is no mere allocation helper */
    BY_OUTER_OP,     /* the outermost operator */
    BY_PHASE,        /* the innermost annotation, or else forward or backward */
    BY_MODULE,       /* the class of the innermost module; in backward, of that of the forward operator */
    BY_FRAME,        /* the innermost Python call outside PyTorch, likewise; or else as BY_OP */
    BY_STACK, /* all frames but launches, outermost first, with ";" between them and steps unnumbered */
    BY_ROLE,
    BY_LAYER, /* the path of the module that BY_MODULE takes, or of the one whose weight the block serves */
};

/* The WANT_ flags with which a trace must be read for this grouping. */
unsigned grouping_wants(enum grouping by);

/* The grouping that the trace can serve for `by`, which is never BY_DEFAULT. Adds a finding if it is not the
 * one that was chosen, if the trace lacks what would make it useful, and for each pattern that skips nothing.
 */
enum grouping grouping_settle(struct trace *trace, enum grouping by, struct frame_skips skips,
                              finding_list *findings);

/* The name of the owner of a block with that location and that role. It is valid until `scratch`, which the
 * caller keeps and frees, is used again. BY_STACK costs as much as the stack is deep. */
struct slice grouping_owner(enum grouping by, const struct sites *sites, struct location location,
                            enum role role, struct buffer *scratch);

/* Two blocks of one site have the same owner if they have the same number here. */
uint32_t grouping_variant(enum grouping by, struct location location, enum role role);

struct owner {
    const char *name; /* NULL until the list is ranked, and then borrowed from it */
    uint32_t number;  /* of the name, in the list's `names` */
    int64_t bytes;
    int64_t blocks;          /* UNKNOWN where the bytes are not known as blocks */
    int64_t reference_bytes; /* 0, except in a list of changes */
};

/* A list that is first filled, then ranked, and after that only read. Empty when zeroed. */
struct owners {
    struct names names;
    ARRAY(struct owner) rows;
};

/* The row of that name, added with zeros if it is new, and valid until the next call. Only before
 * owners_rank. */
struct owner *owners_row(struct owners *owners, struct slice name);

/* Gives the rows their names, and orders them by bytes, largest first, and then by name. */
void owners_rank(struct owners *owners);

/* The bytes of the row of that name in a ranked list; 0 if it has none. */
int64_t owners_bytes(const struct owners *owners, const char *name);

/* Gives the rows their names, and orders them by the size of their change, whether up or down. */
void owners_rank_changes(struct owners *changes);

/* Leaves the list empty. */
void owners_free(struct owners *owners);

#endif
