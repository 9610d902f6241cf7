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
    bool is_below_zero; /* the low guess takes bytes away, from a block that may have been freed already */
};

static inline struct guesses guesses_of_law(struct power_law law)
{
    return (struct guesses){.laws = {law, law, law}};
}

/* Whether the two blocks follow some whole power of the size, with or without a rest. */
bool guesses_may_follow(const struct size_pair *sizes, const struct history_block *before,
                        const struct history_block *after);

/* Whether they are sure to follow one, which `law` then gets. */
bool guesses_find_sure(const struct size_pair *sizes, const struct history_block *before,
                       const struct history_block *after, struct power_law *law);

/* The laws that guesses_find_sure has given, each once, by their bytes. */
typedef ARRAY(struct power_law) law_list;

/* `top_power` is the highest among those laws. */
struct guesses guesses_find(const struct size_pair *sizes, const struct history_block *before,
                            const struct history_block *after, const law_list *sure, double top_power);

#endif
