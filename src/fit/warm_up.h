/* warm_up.h - puts a first step before the history of a GPU's run that was recorded only after it.
 *
 * An optimizer allocates its state at the end of the first step, inside the segments that the activations
 * have just left. Those can then neither be given back nor hold their former blocks, which costs up to a
 * tenth of the device. A later history shows the state only as older memory, which the model of the allocator
 * would pack tightly at the start.
 *
 * So the history is first played up to the end of its first backward pass. There the state is allocated, as
 * one or two blocks for each gradient, and all else is freed. cuBLAS's workspace for the backward thread
 * splits a segment in the same way, and is allocated on the way there. The older memory is smaller by all
 * these. */
#ifndef TRACEPEAK_FIT_WARM_UP_H
#define TRACEPEAK_FIT_WARM_UP_H

#include "fit/allocator.h"

/* A block that the warm-up leaves behind. */
struct lasting_copy {
    int64_t size;
    uint32_t block;
    uint32_t older; /* the block of the source whose bytes it takes */
};

/* Empty when zeroed. */
struct warm_up {
    struct history history; /* the source's blocks keep their numbers */
    ARRAY(struct lasting_copy) lasting;
};

static inline bool warm_up_is_empty(const struct warm_up *warm_up)
{
    return warm_up->lasting.count == 0;
}

/* The result is empty if the source shows the state being made, or its older memory is too small to hold
 * any. */
struct warm_up warm_up_add(const struct history *source);

/* As allocator_play. `sizes` has one entry for each block of the warm-up's history. An older block's size
 * includes its copies, both before and after the call.
 */
struct allocator_outcome warm_up_play(const struct warm_up *warm_up, const struct allocator_start *start,
                                      struct allocator_options options, int64_t *sizes);

void warm_up_free(struct warm_up *warm_up);

#endif
