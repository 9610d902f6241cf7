/* remedies.h - what `explain` finds by replaying a run with a change: checkpointing, or expandable segments.
 * Each holds a part of the run in memory, and finds nothing where that would be too long. Sizes are bytes. */
#ifndef TRACEPEAK_MEMORY_REMEDIES_H
#define TRACEPEAK_MEMORY_REMEDIES_H

#include "memory/holdings.h"
#include "memory/moment.h"

/* The step in which the leading device peaks, or else all of the window. Only that is replayed, so the log
 * must list its calls. */
struct time_range remedies_choose_step(const struct trace *trace, struct window window,
                                       const struct summary *summary);

/* Replays the `step` of the window. The caller frees the name. */
struct checkpoint_remedy remedies_try_checkpointing(struct block_log *log, struct window window,
                                                    struct time_range step,
                                                    const struct device_summary *device,
                                                    const struct holdings *holdings);

/* It tries only where gaps may have caused the failed request that is explained. */
enum expanding remedies_try_expanding(struct block_log *log, struct window window,
                                      const struct device_summary *device,
                                      const struct explanation *explanation);

#endif
