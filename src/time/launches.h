/* launches.h - ties each piece of GPU work to the call on the host that launched it. The host can run many
 * steps ahead of the GPU, so what runs during a span says little about that span.
 *
 * A launch and its work carry the same correlation number. Only recent launches are remembered, so memory is
 * bounded. */
#ifndef TRACEPEAK_TIME_LAUNCHES_H
#define TRACEPEAK_TIME_LAUNCHES_H

#include "base/alloc.h"
#include "base/map.h"
#include "model/time_range.h"
#include "model/trace.h"
#include "model/window.h"

#include <stdbool.h>
#include <stdint.h>

/* The table of recent launches */

/* A launch is found until at least this many more have been added, which is far more than a GPU queues. */
enum { LAUNCHES_REMEMBERED = 1 << 16 };

struct launch {
    uint32_t row; /* in the timing's operators, of the operator and section that made it; below 2^31 - 1 */
    bool early;   /* as in its placement */
};

/* The table is empty when zeroed. When `newer` is full it becomes `older`, whose launches are forgotten all
 * at once, so the table holds at most twice LAUNCHES_REMEMBERED. */
struct launches {
    struct map newer;
    struct map older;
};

/* Hints that launches_add will follow. That hides the wait for memory if other work comes in between. */
void launches_prefetch(const struct launches *launches, int64_t correlation);

/* Adds the launch, in place of any earlier one with that correlation. */
void launches_add(struct launches *launches, int64_t correlation, struct launch launch);

/* Returns false, and leaves `launch` alone, if none with that correlation is remembered. */
bool launches_find(const struct launches *launches, int64_t correlation, struct launch *launch);

/* Leaves the table empty. */
void launches_free(struct launches *launches);

/* The work that a span launched */

/* A launcher is a span on the host. Every launch during it counts, on whichever thread. */
struct launcher {
    struct time_range range;
    struct time_union work; /* starts empty, and gains all that was launched in the range */
};

typedef ARRAY(struct launcher *) launcher_list;

/* These count the calls in the window that always start a kernel. */
struct launch_counts {
    int64_t all;
    int64_t without_work;
};

/* Fills the launchers' work in one sweep over the host's spans and the GPU's work, and reorders the list.
 * Where the trace ties no work to launches, work counts as launched when it starts. The trace must have been
 * read with WANT_LAUNCHES and WANT_GPU. */
struct launch_counts launches_measure_work(struct trace *trace, struct window window,
                                           launcher_list *launchers);

#endif
