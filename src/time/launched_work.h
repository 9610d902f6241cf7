/* launched_work.h - gives each piece of GPU work to the host spans that launched it. The host can run many
 * steps ahead of the GPU, so what runs during a span says little about it.
 * One sweep over the host spans and the GPU's work together, which remembers only recent launches. */
#ifndef TRACEPEAK_TIME_LAUNCHED_WORK_H
#define TRACEPEAK_TIME_LAUNCHED_WORK_H

#include "base/alloc.h"
#include "model/time_range.h"
#include "model/trace.h"
#include "model/window.h"

#include <stdint.h>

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
