/* leaks.h - all that `steps` finds in one run: each device's levels in each step, whether they grow,
 * and if so who holds what is left. Growth is that of the bytes that were asked for, without any that build
 * up and are then freed. Memory follows the number of steps. */
#ifndef TRACEPEAK_MEMORY_LEAKS_H
#define TRACEPEAK_MEMORY_LEAKS_H

#include "base/error.h"
#include "base/finding.h"
#include "base/names.h"
#include "blocks/log.h"
#include "blocks/owners.h"
#include "memory/build_up.h"
#include "memory/growers.h"
#include "memory/moment.h"
#include "memory/steps.h"
#include "memory/summary.h"

#include <stdbool.h>
#include <stdint.h>

struct leaks_request {
    const char *pattern; /* the host spans that stand for steps, if outermost; NULL for ProfilerStep#N */
    enum grouping by;
    struct frame_skips skips;
    size_t threads; /* that may work at once; it bears only on speed */
};

struct history_step {
    uint32_t name;    /* in the history's `names` */
    int64_t start;    /* nanoseconds since time zero */
    int64_t duration; /* nanoseconds; UNKNOWN if its start was lost */
    int64_t cycle;    /* its number; UNKNOWN unless the run has several */
    bool after_gap;   /* it is the first of a later cycle that does not go on from the one before */
    bool is_cut;      /* it may have started before the history did */
    bool is_stub;     /* it is the last of its cycle, and has no memory events */
};

struct device_history {
    const struct step_levels *levels; /* one for each step */
    struct growth growth;
    bool counts_between;      /* `growth` is from one step's end to the next */
    bool leaves_out_build_up; /* some site builds up, though it may add nothing to speak of */
    int64_t between_cycles; /* bytes; the net growth in `unseen_steps`, or 0 for the host's, which hides it */
    /* Who holds the blocks from before the last step that are live at the end. NULL if it is steady, and
     * for reserved memory, which has no owners. */
    struct explanation *survivors;
    struct growers growers; /* empty likewise */
    struct build_up build_up;
    struct explanation *waiting; /* who holds the build-up before its step; NULL if it adds nothing */
};

/* Empty when zeroed. It borrows nothing from the trace. */
struct step_history {
    ARRAY(struct history_step) steps;
    struct names names;
    int64_t unseen_steps; /* that ran between its cycles: by the steps' numbers, and at least one a gap */
    ARRAY(struct device_history) devices; /* in the order of the summary's */
    enum grouping by;                     /* of the owners, if any device has them */
    struct step_levels *all_levels;       /* which the devices point into */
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

/* Leaves the history empty. */
void step_history_free(struct step_history *history);

#endif
