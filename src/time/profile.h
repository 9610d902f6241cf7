/* profile.h - the measures by which runs are compared: time, GPU time and memory, of the run and of its
 * phases. It sweeps the GPU's work and its launches once, and with phases also the memory events. Memory
 * follows the number of steps, and of the spans that are chosen as phases. Times are nanoseconds, and sizes
 * bytes. */
#ifndef TRACEPEAK_TIME_PROFILE_H
#define TRACEPEAK_TIME_PROFILE_H

#include "base/alloc.h"
#include "memory/summary.h"
#include "model/trace.h"
#include "model/window.h"
#include "time/launches.h"

#include <stdbool.h>
#include <stdint.h>

/* A part is the whole run, or a phase: all spans of one name. A phase's span lasts as it does on the host. A
 * step ends when its span and the GPU work that it launched have both ended, and starts no earlier than the
 * step before ends. */
struct profile_part {
    int64_t time;     /* of the median span by length, the shorter of two; UNKNOWN if no trace was measured */
    int64_t gpu_busy; /* how long any of the GPU work that this span launched ran; UNKNOWN without GPU work */
    /* These two lists have an item for each device of the summary, and are NULL for the whole run. */
    int64_t *peaks; /* the highest level in any of the spans */
    int64_t *rises; /* the most that the level rose in one span, above that span's start */
};

/* A profile owns its phases' names and lists, and is empty when zeroed. */
struct profile {
    struct profile_part whole;
    ARRAY(struct profile_part) phases; /* in order of first appearance */
    struct names phase_names;          /* by their places */
    bool per_step;                     /* `whole` is the median step; else it is all the work in the window */
    int64_t shortest_step;             /* if `per_step` */
    int64_t longest_step;
    size_t device_count; /* the length of each phase's lists */
    struct launch_counts launches;
};

/* Fills `profile`. `summary` is that of the same trace and window. The phases are the host spans that start
 * in the window and match the shell pattern; with a NULL `pattern` there are none. Call trace_check before
 * the result is used, and profile_free after, also if it returns false for too many phases. */
bool profile_measure(struct trace *trace, struct window window, const struct summary *summary,
                     const char *pattern, struct profile *profile, struct error *error);

/* The phase of that name, or NULL. */
const struct profile_part *profile_find_phase(const struct profile *profile, const char *name);

/* Frees what the profile owns, but not the struct itself. */
void profile_free(struct profile *profile);

#endif
