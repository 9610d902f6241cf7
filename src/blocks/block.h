/* block.h - one allocation, from its birth to its death. Plain data.
 * Sizes are bytes, and times are nanoseconds on the trace's clock. */
#ifndef TRACEPEAK_BLOCKS_BLOCK_H
#define TRACEPEAK_BLOCKS_BLOCK_H

#include "base/alloc.h"
#include "store/record.h"

#include <stdint.h>

/* The time of birth of a block that was there before the first event. */
#define BEFORE_THE_HISTORY (-LATEST_TIME - 1)

/* What a block is for; roles.h has the rule. The long-lived come first, as a picture stacks them. */
enum role {
    ROLE_WEIGHTS,
    ROLE_PERSISTENT,
    ROLE_OPTIMIZER_STATE,
    ROLE_CACHE,
    ROLE_GRADIENTS,
    ROLE_ACTIVATIONS,
    ROLE_FORWARD_TEMPORARIES,
    ROLE_BACKWARD_TEMPORARIES,
    ROLE_OPTIMIZER_TEMPORARIES,
    ROLE_COUNT,
};

enum death {
    DEATH_UNSEEN, /* the block outlives the trace, or is live when a gap between cycles starts */
    DEATH_IN_ITS_STEP,
    DEATH_IN_A_LATER_STEP,
};

/* What is known of a block only after its birth. */
struct block_fate {
    uint8_t role : 4;  /* an enum role */
    uint8_t death : 4; /* an enum death */
};

/* What was running at an event, as numbers that sites.h gives. */
struct location {
    uint32_t site;        /* the code; it is the same in every step */
    uint32_t annotations; /* the steps and named ranges among that code's frames */
    uint32_t phase;       /* in the sites' `texts` */
    uint32_t shapes;      /* of its operator's inputs, among the trace's; NAME_NONE if they were not read */
};

struct block {
    int64_t size;      /* above 0 */
    int64_t requested; /* what the program asked for; the size, unless a snapshot tells */
    uint64_t address;  /* 0 in a trace without addresses */
    uint64_t serial;   /* the number of allocations before it in the trace */
    int64_t birth;
    struct location location;
    uint32_t step;  /* how many of the log's steps had ended at its birth */
    uint32_t owner; /* its number on its device, or NAME_NONE if the replay does not total that owner */
    enum role role;
    enum death death;
};

typedef ARRAY(struct block) block_list;

#endif
