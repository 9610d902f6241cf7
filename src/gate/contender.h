/* contender.h - one side of a comparison: a job of one worker or several, as it was read or as it was saved.
 * It has each device at its highest in any worker, since that is what must fit. */
#ifndef TRACEPEAK_GATE_CONTENDER_H
#define TRACEPEAK_GATE_CONTENDER_H

#include "gate/limits.h"
#include "jobs/experiment_result.h"
#include "time/profile.h"

/* All is borrowed. */
struct contender_worker {
    const char *name;     /* NULL for a file that stands by itself */
    int64_t rank;         /* UNKNOWN if it has none */
    int64_t world_size;   /* likewise */
    int64_t cycle_count;  /* UNKNOWN if it was saved without */
    int64_t chosen_cycle; /* the one that --cycle has taken from several; UNKNOWN if none is left out */
    unsigned lacks;       /* see model/lacks.h */
    bool uses_accelerator;
    const char *source; /* the file that messages name */
    const struct summary *summary;
    const struct profile *profile; /* NULL for a saved one */
    const struct run_result *run;  /* likewise */
};

/* One device of one worker. Both are NULL for none. */
struct worker_device {
    const struct contender_worker *worker;
    const struct device_summary *device;
};

/* The devices that the workers have in one slot; see summary.h. */
struct contender_slot {
    size_t slot;
    struct worker_device highest;      /* by the limits' subject */
    struct worker_device next_highest; /* likewise, in the step after the recorded ones */
    size_t worker_count;               /* of those that have it */
    int64_t failures;                  /* of all those */
    struct worker_device failing;      /* the first with any */
};

struct contender {
    const char *label; /* borrowed */
    size_t folder;     /* the place of its operand; 0 for a saved summary, which stands first */
    bool complete;
    bool has_reruns;  /* it was saved from a folder that held several recordings */
    bool lacks_files; /* some worker or cycle could not be read */
    ARRAY(struct contender_worker) workers;
    ARRAY(struct summary *) owned; /* the summaries of saved workers */

    /* Set by contender_settle. */
    ARRAY(struct contender_slot) slots; /* in the order of a summary's devices */
    const struct profile *profile;      /* of the worker that peaks highest; NULL for a saved summary */
};

typedef ARRAY(struct contender) contender_list;

/* What a row of the comparison shows of one side. Each is UNKNOWN where the side does not have it. */
struct contender_measures {
    int64_t peak;
    int64_t rise;
    int64_t time;
    int64_t gpu_busy;
};

/* Appends a settled contender for each operand that has a run to show. The runs need their summaries. */
void contenders_add_runs(contender_list *contenders, const struct experiment_result *result,
                         const struct limits *limits);

/* Call it once the contender has all its workers, which must not move afterwards. */
void contender_settle(struct contender *contender, const struct limits *limits);

/* Whether it is a folder's or --ranks', and not a file that stands by itself. */
bool contender_is_job(const struct contender *contender);

/* Its first worker of that rank, or NULL. */
const struct contender_worker *contender_find_rank(const struct contender *contender, int64_t rank);

/* Whether the worker is the first of a rank. A process that writes a file for each stage of its work is
 * several workers of one. */
bool contender_stands_for_rank(const struct contender *contender, const struct contender_worker *worker);

/* NULL if no worker has a device there. */
const struct contender_slot *contender_find_slot(const struct contender *contender, size_t slot);

/* Leaves the list empty. */
void contenders_free(contender_list *contenders);

/* The measures of the whole run, with one of the contender's devices. Where a run has no reference or no
 * counterpart there, `contender` or `device` may be NULL. */
struct contender_measures contender_whole(const struct contender *contender,
                                          const struct device_summary *device);

/* The measures of the spans named `phase`: the highest of any worker in that slot, and the times of one.
 * `contender` may be NULL. */
struct contender_measures contender_phase(const struct contender *contender, size_t slot, const char *phase);

/* Adds the name of each phase that any worker has, in order of first appearance. */
void contender_list_phases(const struct contender *contender, struct names *phases);

#endif
