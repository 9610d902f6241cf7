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

/* A span on the host, on any thread of which the launches count. */
struct launcher {
    struct time_range range;
    struct time_union work; /* starts empty, and gains all that was launched in the range */
};

typedef ARRAY(struct launcher *) launcher_list;

/* Of the calls in the window that always start a kernel. */
struct launch_counts {
    int64_t all;
    int64_t without_work;
};

/* Fills the launchers' work, and reorders the list. Where the trace ties no work to launches, work counts as
 * launched when it starts. The trace must have been read with WANT_LAUNCHES and WANT_GPU. */
struct launch_counts launched_work_measure(struct trace *trace, struct window window,
                                           launcher_list *launchers);

#endif
