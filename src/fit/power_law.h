/* power_law.h - how a block's bytes follow the size of its run, such as the batch, as two runs show it. */
#ifndef TRACEPEAK_FIT_POWER_LAW_H
#define TRACEPEAK_FIT_POWER_LAW_H

#include <stdbool.h>
#include <stdint.h>

/* Attention over the pixels of an image grows with this power of its side. */
enum { HIGHEST_POWER = 4 };

/* The sizes of the two runs. */
struct size_pair {
    int64_t smaller;
    int64_t larger;
    /* Their blocks' bytes are what the caching allocator gave, and not what was asked for. */
    bool is_rounded;
};

/* At the size n, a block has `fixed` + `bytes` * ((n + shift) / (larger + shift)) ^ power, where
 * `unshifted` of the factors have no shift. */
struct power_law {
    double fixed;
    double bytes;
    double power;
    double shift;     /* a loss leaves out one token, and a cache gains one in each call */
    double unshifted; /* attention from n - 1 tokens to n has one */
    /* Unless it is 0, the block stops growing at this many bytes, until it would have `slowdown` times as
     * many. From there it has that part of them. */
    double plateau;
    double slowdown;
};

/* The result is never below 0. */
double power_law_at(const struct power_law *law, const struct size_pair *sizes, int64_t size);

/* The law of that power whose shift gives both blocks their bytes. `after` must be the larger. */
struct power_law power_law_through(const struct size_pair *sizes, double before, double after, double power);

/* What a block may have been asked for with. */
struct request_range {
    double least;
    double most;
};

/* Gives a law that has its whole power and its shift the most bytes that the block allows in both runs.
 * Returns false if it allows none. */
bool power_law_fit(const struct size_pair *sizes, struct request_range before, struct request_range after,
                   struct power_law *law);

/* Some shift explains any two small sizes, so only a small part of a large one counts. */
bool power_law_is_likely_shift(const struct size_pair *sizes, double shift);

/* Fills `law` with the lowest whole power that fits, if need be with a small whole shift. Returns false if
 * none does. */
bool power_law_find(const struct size_pair *sizes, struct request_range before, struct request_range after,
                    struct power_law *law);

#endif
