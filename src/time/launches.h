/* launches.h - remembers the recent launches by their correlation, the number that their GPU work carries
 * too. Empty when zeroed. Memory is bounded: it holds at most twice LAUNCHES_REMEMBERED. */
#ifndef TRACEPEAK_TIME_LAUNCHES_H
#define TRACEPEAK_TIME_LAUNCHES_H

#include "base/map.h"

#include <stdbool.h>
#include <stdint.h>

/* A launch is found for at least so many further launches, which is far more than a GPU queues. */
enum { LAUNCHES_REMEMBERED = 1 << 16 };

struct launch {
    uint32_t row; /* in the timing's operators, of the operator and section that made it; below 2^31 - 1 */
    bool early;   /* as in its placement */
};

/* When `newer` is full it becomes `older`, whose launches are forgotten all at once. */
struct launches {
    struct map newer;
    struct map older;
};

/* Only a hint, which hides the wait for memory if other work comes before launches_add. */
void launches_prefetch(const struct launches *launches, int64_t correlation);

/* Replaces an earlier launch with that correlation. */
void launches_add(struct launches *launches, int64_t correlation, struct launch launch);

/* Returns false, and leaves `launch` alone, if none with that correlation is remembered. */
bool launches_find(const struct launches *launches, int64_t correlation, struct launch *launch);

/* Leaves it empty. */
void launches_free(struct launches *launches);

#endif
