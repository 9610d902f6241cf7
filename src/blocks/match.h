/* match.h - recognises the sites and owners of one run in another run of much the same code.
 *
 * It pairs the two runs' source files, and alignment.h then pairs the lines of each. One run may give a file
 * more of its folders than the other does, as snapshots do to tell it from a namesake. Time follows the
 * number of Python functions. */
#ifndef TRACEPEAK_BLOCKS_MATCH_H
#define TRACEPEAK_BLOCKS_MATCH_H

#include "blocks/functions.h"

enum side { SIDE_NOW, SIDE_BEFORE };

struct match;

/* It borrows the two runs' functions. */
struct match *match_new(const struct functions *now, const struct functions *before);

/* The name that one side's owner has in common with the same owner of the other side. A frame in it has the
 * class that either run knows, and its present line only if a namesake makes that necessary. A site is
 * matched as its owner under BY_STACK. The name is valid until the next call. */
struct slice match_common_name(struct match *match, enum side side, const char *owner);

void match_free(struct match *match);

#endif
