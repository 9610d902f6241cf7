/* weights.h - whether the weights of a model are among a device's blocks. A CPU's total counts only what was
 * allocated while a profiler ran, and a model is usually built before that. */
#ifndef TRACEPEAK_BLOCKS_WEIGHTS_H
#define TRACEPEAK_BLOCKS_WEIGHTS_H

#include "base/map.h"
#include "blocks/lasting.h"
#include "model/trace.h"

enum weights {
    WEIGHTS_UNCLEAR,
    WEIGHTS_PRESENT,
    WEIGHTS_ABSENT,
};

/* How many tensors of each size a model has, as its gradients show. Empty when zeroed. */
struct gradient_sizes {
    struct map counts; /* by size */
    int64_t bytes;     /* of all */
};

/* It looks at the lasting blocks of backward, and takes for each size the pass that made the most. */
struct gradient_sizes gradient_sizes_find(const struct lasting *lasting);

/* Takes the weights that were set up for gradients, where those have no blocks of their own. */
void gradient_sizes_add_weights(struct gradient_sizes *sizes, const struct lasting *lasting,
                                int64_t backward_end);

static inline uint32_t gradient_sizes_count(const struct gradient_sizes *sizes, int64_t size)
{
    uint32_t count = map_get(&sizes->counts, (uint64_t)size);
    return count == MAP_NONE ? 0 : count;
}

/* For a run with a backward pass, whose set-up is marked. `backward_sizes` has as keys the sizes of all
 * blocks that backward allocated, or none. */
enum weights weights_find(const struct lasting *lasting, const struct gradient_sizes *gradients,
                          const struct map *backward_sizes, int64_t backward_end);

/* Whether the weights that were found are only those that are trained, as LoRA's are, beside frozen ones that
 * the backward passes use and the trace lacks. Its roles must be settled. It may sweep the loop spans. */
bool weights_are_only_adapters(const struct lasting *lasting, struct trace *trace);

/* For a run in which a model ran without one. Its roles must be settled. `baseline` is its first level. */
enum weights weights_find_without_backward(const struct lasting *lasting, int64_t baseline);

#endif
