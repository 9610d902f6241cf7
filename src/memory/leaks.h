/* leaks.h - all that `steps` finds in one run: each device's levels in each step, whether they grow,
 * and if so who holds what is left. Growth is that of the bytes that were asked for, without any that build
 * up and are then freed. Memory follows the number of steps. */
#ifndef TRACEPEAK_MEMORY_LEAKS_H
#define TRACEPEAK_MEMORY_LEAKS_H

#include "base/error.h"
#include "base/finding.h"
#include "blocks/owners.h"
#include "memory/step_history.h"
#include "memory/summary.h"

#include <stdbool.h>
#include <stdint.h>

struct leaks_request {
    const char *pattern; /* the host spans that stand for steps, if outermost; NULL for ProfilerStep#N */
    enum grouping by;
    struct frame_skips skips;
    /* Whether the survivors lack the first step's blocks. Those are mostly the optimizer's state, whose stack
     * would be shown instead of the leak's. */
    bool leaves_out_first_step;
    size_t threads; /* that may work at once; it bears only on speed */
};

/* The WANT_ flags with which the trace must be read. */
unsigned leaks_wants(const struct leaks_request *request);

/* Fills the empty `history`; call trace_check before using it. Warns where the steps are too few or too
 * uneven for a verdict. Returns false and fills `error` if no span matches the pattern, or the log of blocks
 * fails. */
bool leaks_measure(struct trace *trace, struct window window, const struct summary *summary,
                   const struct leaks_request *request, struct step_history *history, finding_list *findings,
                   struct error *error);

/* Whether the device grew by 1 MiB or more between the cycles, whatever its recorded steps show. */
bool leaks_grows_unseen(const struct device_history *device);

#endif
