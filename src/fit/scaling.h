/* scaling.h - the larger of two runs, with each block's bytes as a function of the size.
 *
 * Most blocks follow a power of the size exactly. For the others it keeps a low and a high guess beside the
 * likely one, so that a prediction can tell how much rests on them:
 *
 *     a block                              low                    high
 *     whose bytes follow no whole power    the power below        the power above
 *     that only one run has                nothing                the highest power that any block has
 *     that one run frees later             the earlier free       the later free
 *
 * Time and memory follow the blocks. */
#ifndef TRACEPEAK_FIT_SCALING_H
#define TRACEPEAK_FIT_SCALING_H

#include "base/error.h"
#include "fit/guesses.h"
#include "fit/recorded.h"

/* Empty when zeroed. */
struct scaling {
    struct size_pair sizes;
    struct history history; /* the larger run's, with a block of ORIGIN_DOUBT for what only the other has */
    ARRAY(struct guesses) table; /* by a block's `growth` */
    struct names owners;         /* the larger run's under their numbers, and then others of the smaller */
};

/* Fills the empty `scaling`, which the caller frees in either case. Returns false and fills `error` if the
 * runs are not one program at those sizes. */
bool scaling_find(const struct recorded_device *smaller, const struct recorded_device *larger,
                  struct size_pair sizes, struct scaling *scaling, struct error *error);

/* Fills `bytes` for each block of `history`, which is the scaling's or an edit of it. Returns false if they
 * are too large to be added up. */
bool scaling_apply(const struct scaling *scaling, const struct history *history, int64_t size,
                   enum guess guess, int64_t *bytes);

/* Returns false and fills `error` if the low and the high guess leave the peak at that size in doubt. */
bool scaling_supports(const struct scaling *scaling, const struct history *history, int64_t size,
                      struct error *error);

void scaling_free(struct scaling *scaling);

#endif
