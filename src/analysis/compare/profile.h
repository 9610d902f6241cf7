/* profile.h - the measures by which runs are compared: time, GPU time and memory, of the run and of its
 * phases. One sweep over the GPU's work; with phases, also over the host's spans and the memory events.
 * Memory follows the number of steps, and of the spans that are chosen as phases. Times are nanoseconds, and
 * sizes bytes. */
#ifndef TRACEPEAK_ANALYSIS_COMPARE_PROFILE_H
#define TRACEPEAK_ANALYSIS_COMPARE_PROFILE_H

#include "analysis/memory/summary.h"
#include "analysis/window.h"
#include "base/alloc.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

/* A whole run, or a phase: all spans of one name. */
struct stretch {
    char *name;       /* NULL for the whole run */
    int64_t time;     /* of the median span by length, the shorter of two; UNKNOWN if no trace was measured */
    int64_t gpu_busy; /* the part of that span in which any GPU work ran; UNKNOWN without GPU work */
    /* Each has an item for each device of the summary, and is NULL for the whole run. */
    int64_t *peaks; /* the highest level in any of the spans */
    int64_t *rises; /* the most that the level rose in one span, above that span's start */
};

/* Owns its phases' names and lists. Empty when zeroed. */
struct profile {
    struct stretch whole;
    ARRAY(struct stretch) phases; /* in order of first appearance */
    bool per_step;                /* `whole` is the median step; else it is all the work in the window */
    size_t device_count;          /* the length of each phase's lists */
};

/* Fills `profile`. `summary` is that of the same trace and window. The phases are the host spans that start
 * in the window and match the shell pattern; with a NULL `pattern` there are none. Call trace_check before
 * the result is used, and profile_free after. */
void profile_measure(struct trace *trace, struct window window, const struct summary *summary,
                     const char *pattern, struct profile *profile);

/* Frees what the profile owns, but not the struct itself. */
void profile_free(struct profile *profile);

#endif
