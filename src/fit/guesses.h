/* guesses.h - how a block that both runs have grows with the size, as far as its bytes in the two tell.
 *
 * A GPU's trace gives what the allocator handed out, and not what was asked for. A large block that fills its
 * gap may have kept up to 1 MiB of rest, which can hide its power. The same tensors recur in other gaps, so
 * the laws of those that are sure stand in for it. Where several laws remain, the low and the high guess span
 * them. */
#ifndef TRACEPEAK_FIT_GUESSES_H
#define TRACEPEAK_FIT_GUESSES_H

#include "fit/history.h"
#include "fit/power_law.h"

enum guess { GUESS_LOW, GUESS_LIKELY, GUESS_HIGH, GUESS_COUNT };

/* Why the guesses differ. Only the last three are signs of other code. */
enum mismatch {
    MISMATCH_NONE,
    MISMATCH_REST,
    MISMATCH_BYTES,
    MISMATCH_ALONE,
    MISMATCH_LIFETIME,
    MISMATCH_COUNT
};

struct guesses {
    struct power_law laws[GUESS_COUNT];
    enum mismatch mismatch;
    bool is_unsure;     /* the block may have a rest, and no sure law fits it */
    bool is_below_zero; /* the low guess takes bytes away, from a block that may have been freed already */
};

static inline struct guesses guesses_of_law(struct power_law law)
{
    return (struct guesses){.laws = {law, law, law}};
}

/* Whether the two blocks follow some whole power of the size, with or without a rest. */
bool guesses_may_follow(const struct size_pair *sizes, const struct history_block *before,
                        const struct history_block *after);

/* One block in both runs. Each is the place of an event: its allocation, or an older block's free. */
struct pair {
    uint32_t smaller;
    uint32_t larger;
};

typedef ARRAY(struct pair) pair_list;
typedef ARRAY(struct power_law) law_list;

/* Each list is by bytes, and has a law once. The caller frees the items of both. */
struct known_laws {
    law_list sure; /* of the blocks that fit a power exactly */
    /* The guesses for those that fit no sure law. Such a tensor may lie in a sure one's gap elsewhere. */
    law_list unsure;
    double top_power; /* the highest among the sure ones */
};

struct known_laws guesses_list_laws(const struct size_pair *sizes, const struct history *smaller,
                                    const struct history *larger, const pair_list *pairs);

struct guesses guesses_find(const struct size_pair *sizes, const struct history_block *before,
                            const struct history_block *after, const struct known_laws *known);

#endif
