/* layout.h - where a device's segments and blocks lie at one moment, and what that leaves free.
 * One sweep up to the moment; memory follows the segments and the live blocks. Sizes are bytes. */
#ifndef TRACEPEAK_MEMORY_LAYOUT_H
#define TRACEPEAK_MEMORY_LAYOUT_H

#include "blocks/block.h"
#include "memory/failure.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

enum piece_kind {
    PIECE_FREE,
    PIECE_PENDING, /* freed, but another stream may still use it */
    PIECE_OLDER,   /* allocated before the history by no known stack */
    PIECE_OF_ROLE,
};

/* A block, or a gap. */
struct piece {
    int64_t size;
    enum piece_kind kind;
    enum role role; /* of PIECE_OF_ROLE */
};

struct laid_segment {
    int64_t size;
    size_t first_piece; /* they follow one another from the segment's start to its end */
    size_t piece_count;
};

/* Empty when zeroed. */
struct heap_layout {
    bool is_known;
    int64_t reserved;
    int64_t free; /* all gaps */
    int64_t gap_count;
    int64_t largest_free;   /* whatever its stream and pool, so a request may not be able to use it */
    int64_t inactive_split; /* the gaps in segments that hold a block and are not expandable */
    int64_t pending;
    struct failure_verdict failure; /* if the last change up to the moment is a request that failed here */

    ARRAY(struct laid_segment) segments; /* the largest first; only if they are asked for */
    ARRAY(struct piece) pieces;
};

/* Overwrites `layout` for the device with that number, in a trace that has the layout. `live` are the
 * device's slots in a replay that stands at `position`. */
void layout_measure(struct trace *trace, uint32_t device, uint64_t position, const block_list *live,
                    bool lists_pieces, struct heap_layout *layout);

/* Leaves it empty. */
void layout_free(struct heap_layout *layout);

#endif
