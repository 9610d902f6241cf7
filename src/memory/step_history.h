/* step_history.h - a run's steps, each device's levels in them, and the results that growth.h and leaks.h
 * add. Memory follows the number of steps. */
#ifndef TRACEPEAK_MEMORY_STEP_HISTORY_H
#define TRACEPEAK_MEMORY_STEP_HISTORY_H

#include "base/names.h"
#include "blocks/owners.h"
#include "memory/build_up.h"
#include "memory/growers.h"
#include "memory/moment.h"
#include "memory/steps.h"
#include "memory/summary.h"
#include "memory/tail.h"

#include <stdbool.h>
#include <stdint.h>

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
    /* The steps in one pass through the loop, mostly 1. Only whole periods count, and each of their steps has
     * an equal share of the period's growth. */
    size_t period;
    bool counts_between;      /* `growth` is from one step's end to the next */
    bool leaves_out_build_up; /* some site builds up, though it may add nothing to speak of */
    int64_t promoted;         /* as in struct build_up_sites */
    int64_t between_cycles; /* bytes; the net growth in `unseen_steps`, or 0 for the host's, which hides it */
    /* Who holds the blocks from before the last step that are live at the end. NULL if it is steady, and
     * for reserved memory, which has no owners. */
    struct explanation *survivors;
    bool survivors_lack_first_step; /* only on request, and only if other steps remain */
    struct growers growers;         /* empty likewise */
    struct build_up build_up;
    struct explanation *waiting; /* who holds the build-up before its step; NULL if it adds nothing */
    struct tail tail;
    struct explanation *tail_owners; /* who holds what the tail has kept; NULL unless it grows */
};

/* Empty when zeroed. It borrows nothing from the trace. */
struct step_history {
    ARRAY(struct history_step) steps;
    struct names names;
    bool by_span;         /* other spans stand for the steps, and need not cover the loop */
    int64_t unseen_steps; /* that ran between its cycles: by the steps' numbers, and at least one a gap */
    ARRAY(struct device_history) devices; /* in the order of the summary's */
    enum grouping by;                     /* of the owners, if any device has them */
    struct step_levels *all_levels;       /* which the devices point into */
};

/* Fills the empty `history`, but for those results. `spans` are ordered by start. */
void step_history_measure(struct trace *trace, const struct summary *summary, const record_list *spans,
                          bool by_span, struct step_history *history);

/* Returns the device's levels without their slack, which the caller frees. Their peaks stay as they are. */
struct step_levels *step_history_requested_levels(const struct step_history *history,
                                                  const struct device_history *device);

/* Whether the device's levels take in what happened between cycles. */
bool step_history_shows_gaps(const struct device_summary *device);

/* The sum of the rises across the gaps between cycles, or 0 if the device's levels do not show them. */
int64_t step_history_growth_between_cycles(const struct step_history *history,
                                           const struct step_levels *levels,
                                           const struct device_summary *device);

/* The growth of each chosen step that counts, from the end of the one chosen before it, so that what lies
 * between them counts too. What lies between cycles does not. If `is_chosen` is NULL, all are. */
struct growth step_history_growth_from_end_to_end(const struct step_history *history,
                                                  const struct step_levels *levels, const bool *is_chosen,
                                                  const bool *counts);

/* Leaves the history empty. */
void step_history_free(struct step_history *history);

#endif
