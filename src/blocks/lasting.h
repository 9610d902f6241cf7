/* lasting.h - the blocks whose own birth and death do not tell their roles, and what does.
 *
 * Those are the blocks that outlive the pass or the step that made them, that the trace does not see freed,
 * or that a failed request ended early. They take 64 bytes each, and are kept until the whole run is
 * known. training.h and inference.h then judge them, by how long they lived and by what became of the other
 * blocks of their sites. Times are nanoseconds on the trace's clock. */
#ifndef TRACEPEAK_BLOCKS_LASTING_H
#define TRACEPEAK_BLOCKS_LASTING_H

#include "base/alloc.h"
#include "base/map.h"
#include "blocks/block.h"

#include <stdbool.h>
#include <stdint.h>

enum loop_part {
    PART_FORWARD, /* and all else outside the others */
    PART_OPTIMIZER,
    PART_BACKWARD,
    PART_RECOMPUTATION, /* a forward pass within backward */
};

/* Up to this many blocks may be a batch with its labels, or a model's outputs. More are a model or a graph.
 */
enum { FEW_BLOCKS = 4 };

struct loop_time {
    int64_t time;
    /* How many passes have begun: the device's backward passes, or in inference.c the model's calls. */
    uint32_t passes;
    uint32_t steps; /* how many the optimizers have ended; where none is marked, the same as `passes` */
};

struct lasting_block {
    uint64_t serial;
    /* It has as little of the allocator's slack as can be told, so that equal tensors are equal. */
    int64_t size;
    struct loop_time birth;
    struct loop_time death; /* unless it is freed: the end of the trace, or the start of a gap */
    int32_t rounding;       /* what `size` has more than the block */
    uint32_t site;
    uint32_t age;       /* the allocations since its birth, its own too, at its death or its interruption */
    uint8_t part : 2;   /* an enum loop_part, at its birth */
    uint8_t stated : 4; /* the role that the recording gives it, which wins in the end; else ROLE_COUNT */
    uint8_t role;       /* an enum role; ROLE_COUNT until it is settled */

    bool is_freed : 1;
    bool is_gathered : 1; /* a copy of weights that FSDP holds for a pass */
    /* DDP allocated or freed it while building buckets. It is a bucket only if it is also persistent. */
    bool is_bucket : 1;
    bool dies_in_optimizer : 1;
    bool follows_forward : 1; /* a forward pass had begun since the last backward pass or optimizer's step */
    bool is_interrupted : 1;  /* a request failed during its pass, or the trace was cut there */
    bool lacks_free : 1;      /* a thread that was not profiled has freed it at some time, as gloo's do */
    bool spans_run : 1;       /* it lasts from the first quarter of the allocations into the last */

    /* Whoever judges the block sets these. */
    bool is_set_up : 1;      /* it is older than the first forward pass */
    bool is_replacement : 1; /* the optimizer made it in place of another */
};

struct backward_pass {
    uint64_t first_activation; /* the lowest serial of those that it frees; UINT64_MAX without any */
    int64_t activations;       /* how many it frees */
    int64_t gradients_dropped; /* how many of its own are freed before the last pass ends */

    /* What follows it, until its gradients are dropped or a forward pass begins. An optimizer works there. */
    int64_t pause_end; /* LATEST_TIME if the trace does not tell */
    uint64_t pause_end_serial;
};

typedef ARRAY(struct backward_pass) backward_pass_list;

/* One device. Empty when zeroed. */
struct lasting {
    ARRAY(struct lasting_block) blocks; /* by serial, once all are there */
    backward_pass_list passes;
    /* By how many backward passes have begun, the serial of the first block of the forward pass after them.
     */
    ARRAY(uint64_t) forward_starts;
    bool has_optimizer_in_backward; /* which frees gradients before their pass ends */

    /* By site, the highest `age` of its temporaries, or that it has made activations. */
    struct map short_lives;

    /* The latest role that lasting_remember was shown, by site, and by site and size. */
    struct map roles_of_sites;
    struct map roles_of_sizes;
    /* Its keys are the site and the place in their pass of the forward temporaries among those. */
    struct map held_outputs;
};

static inline uint32_t lasting_steps(const struct lasting_block *block)
{
    return block->death.steps - block->birth.steps;
}

static inline uint32_t lasting_passes(const struct lasting_block *block)
{
    return block->death.passes - block->birth.passes;
}

/* Whether the block lives until that time, or for all that is known. */
static inline bool lasting_outlives(const struct lasting_block *block, int64_t time)
{
    return !block->is_freed || block->death.time >= time;
}

/* One key for a size and another key. The product with a large odd number spreads the sizes over all bits, so
 * that two keys are all but never equal by chance. */
static inline uint64_t lasting_key_of_size(int64_t size, uint64_t other)
{
    return (uint64_t)size * UINT64_C(0x9e3779b97f4a7c15) + other;
}

/* The block's site. Where there are none, as in a small export, its size stands for one. */
uint64_t lasting_key_of_origin(const struct lasting_block *block);

/* Takes note of a block that is no lasting one: a temporary of a forward pass or an optimizer, or an
 * activation. */
void lasting_note_short_life(struct lasting *lasting, const struct lasting_block *block, enum role role);

/* Makes the block's role that of later ones from its site. */
void lasting_remember(struct lasting *lasting, const struct lasting_block *block);

/* The role of the latest block with this one's site and size, or ROLE_COUNT. */
enum role lasting_role_of_same(const struct lasting *lasting, const struct lasting_block *block);

/* The same, or else that of the latest with its site. */
enum role lasting_role_of_site(const struct lasting *lasting, const struct lasting_block *block);

/* The role of a block from a forward pass or an optimizer's step whose end the trace does not show: what its
 * site's blocks were before, or else `otherwise`. */
enum role lasting_role_if_unfinished(const struct lasting *lasting, const struct lasting_block *block,
                                     enum role otherwise);

/* Leaves it empty. */
void lasting_free(struct lasting *lasting);

#endif
